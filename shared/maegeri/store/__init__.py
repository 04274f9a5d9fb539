"""Tables and queries. The database is the truth about every job."""
