"""Jobs of any kind: their life cycle, the coordinator and the workers. It knows no biomechanics."""
