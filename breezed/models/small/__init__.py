"""The two small encoders that rank and check. `host` runs in the daemon, the rest in a child."""
