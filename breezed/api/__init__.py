"""The HTTP API. A route is a few lines: decode, send to an actor, encode."""
