"""Fitting a job that is written in the usual names of a biped to a user's own model."""
