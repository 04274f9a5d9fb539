"""A search in the queue: how it is planned, computed and stored."""
