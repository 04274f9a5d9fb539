"""Job descriptions, the coordinator, slices of work and results."""
