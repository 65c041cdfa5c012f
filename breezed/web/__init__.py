"""The web: search backends, and fetching and reading pages."""
