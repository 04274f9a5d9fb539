"""Scaling: a generic model's segments, masses and markers, fitted to one subject."""
