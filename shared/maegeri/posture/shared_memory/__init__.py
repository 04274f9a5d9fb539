"""Postures through shared memory, for a 3D program on the same machine. docs/posture.md has the layout."""
