"""Telling someone who waits at a terminal or in a notebook how a long call is getting on."""
