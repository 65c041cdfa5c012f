"""Configuration: the file, what was saved through the API, and the environment, merged in that
order.
"""
