"""Postures through shared memory, for a 3D program on this machine. See docs/reference/live-postures.md."""
