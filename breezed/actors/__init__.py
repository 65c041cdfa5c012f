"""The daemon's actors. Each file has its messages at the top, then one loop."""
