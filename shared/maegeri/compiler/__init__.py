"""Traces plain Python equations and compiles them to SIMD code. Knows no biomechanics."""
