from breezed.cli import main

main()
