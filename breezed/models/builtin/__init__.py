"""The built-in model: `host` runs in the daemon, `child` in a process of its own."""
