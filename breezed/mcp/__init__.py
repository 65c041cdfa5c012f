"""The Model Context Protocol: the user's servers as tools, and breezed as a server."""
