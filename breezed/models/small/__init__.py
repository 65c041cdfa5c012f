"""The small encoders that rank, check and embed. `host` runs in the daemon, the rest in a child."""
