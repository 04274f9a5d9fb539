# Reach across the body and around a post.
model: human
effectors:
  - {marker: fingertip_r, target: [0.5, 1.25, -0.2]}
obstacles:
  - {kind: capsule, ends: [[0.32, 0.7, 0.0], [0.32, 1.9, 0.0]], radius: 0.05}
