"""C3D files: their points, analog channels, force plates and events."""
