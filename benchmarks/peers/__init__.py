"""Other programs, run on the same inputs as Maegeri."""
