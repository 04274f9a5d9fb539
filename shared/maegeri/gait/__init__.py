"""Events and cycles of a walk."""
