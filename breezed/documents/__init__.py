"""Bytes in, a Document out. Each format is one module, and `formats` is the table of them."""
