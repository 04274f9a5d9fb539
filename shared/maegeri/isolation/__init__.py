"""Work in child processes, where it can be stopped whatever it is doing."""
