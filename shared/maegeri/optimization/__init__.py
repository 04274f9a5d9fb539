"""Which excitations do a task best? Encodings, objective terms, the search as a job, and its result."""
