"""Helper processes. `child` is the daemon's side of one, and `inside` is its own."""
