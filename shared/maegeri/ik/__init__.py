"""Inverse kinematics: the poses of a model that fit recorded markers."""
