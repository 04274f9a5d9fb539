"""The offline report of a result."""
