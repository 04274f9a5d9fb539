"""How this installation is set up: environment variables, folders, threads and kinds of job."""
