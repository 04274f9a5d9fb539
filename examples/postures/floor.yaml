# Pick something off the floor.
model: human
effectors:
  - {marker: fingertip_r, target: [0.42, 0.04, 0.15]}
look_at: [0.42, 0.04, 0.15]
avoid_collisions: true
