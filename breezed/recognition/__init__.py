"""Reads the text of scans and photos, with two small models in a process of their own."""
