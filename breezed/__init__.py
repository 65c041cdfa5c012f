"""A private answer engine.

Nothing in this package is a public Python API: see `breezed_protocol` for that.
"""

__version__ = "0.3.0"
