"""Posture prediction: the pose that holds end-effectors on their targets at the least cost to the person."""
