# Stand for thirty seconds while the trunk is pushed forwards and backwards in turn.
name: Balance
model: walker
duration: 30
initial:
  pelvis_tilt: -3
  pelvis_ty: 0.946
  hip_flexion_r: 5
  hip_flexion_l: 5
  knee_angle_r: -6
  knee_angle_l: -6
  ankle_angle_r: 4
  ankle_angle_l: 4
disturbances:
  pushes:
    - {body: torso, force: [100, 0, 0], start: 3, duration: 0.1, every: 8}
    - {body: torso, force: [-100, 0, 0], start: 7, duration: 0.1, every: 8}
encoding: {kind: reflexes, controllers: [balance]}
objective:
  - {kind: balance, weight: 100}
  - {kind: effort, weight: 0.1}
  - {kind: joint_limits, weight: 0.002}
  - {kind: expression, formula: "abs(pelvis_tilt)", reduce: mean, weight: 0.05}
regions: 2
migration: {interval: 10}
stop: {generations: 100}
