"""A session's IPython kernel."""
