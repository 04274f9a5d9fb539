"""The processes of a cluster: Celery workers, and the coordinator that wakes them."""
