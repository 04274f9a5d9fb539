"""Running jobs of any kind, on this machine or on a server."""
