"""The forces other than muscles."""
