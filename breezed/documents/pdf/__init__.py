"""PDF, through PDFium: a page's text, its lines and its form, each with its place."""
