# Put a hand on the small of the back.
model: human
effectors:
  - {marker: palm_r, target: [-0.15, 1.05, 0.0]}
avoid_collisions: true
