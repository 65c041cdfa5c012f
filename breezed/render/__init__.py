"""The one place where model text becomes HTML."""
