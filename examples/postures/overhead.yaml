# Reach for a high shelf, looking at the hand.
model: human
effectors:
  - {marker: palm_r, target: [0.28, 1.92, 0.2]}
look_at: [0.28, 1.92, 0.2]
avoid_collisions: true
