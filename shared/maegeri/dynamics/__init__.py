"""Inverse dynamics: the joint moments, muscle forces and joint reactions that explain a motion."""
