"""Gait analysis, for simulated and measured walks alike: events, cycles, stride measures and normal bands."""
