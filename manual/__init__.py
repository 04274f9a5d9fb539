"""Builds the manual's site. `mkdocs.yml` names `hooks.py`, which fills in the reference from the code."""
