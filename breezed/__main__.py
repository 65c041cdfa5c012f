"""`python -m breezed`."""

from breezed.cli import main

main()
