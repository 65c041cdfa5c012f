"""Living as a service: logs, traces, systemd, the listening socket and who may connect to it."""
