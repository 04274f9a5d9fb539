"""Studies: one search under many conditions and seeds, and the comparison of any results."""
