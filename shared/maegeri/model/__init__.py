"""Bodies, joints, muscles and markers as validated data, and the built-in models."""
