"""Rebuilds headings, paragraphs and tables from text that is only placed on a page.

PDFs and recognised pictures both come here as a `pieces.Page`. `pages.blocks_of` is the way in.
"""
