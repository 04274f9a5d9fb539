"""What the report of a search shows."""
