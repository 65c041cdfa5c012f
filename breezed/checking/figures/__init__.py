"""Judges a figure in its place: its row, its column, its unit, its scale and its sign."""
