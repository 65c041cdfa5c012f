"""Finds the main text of a web page: `blocks` flattens the tree, `select` chooses, `page` is the
way in.
"""
