# Ten seconds of walking on `walker` under the reflexes of Geyer and Herr, with no draws.
name: Gait
model: walker
duration: 10
initial:
  pelvis_tilt: {mean: -2, spread: 0.5}
  pelvis_ty: {mean: 0.94, spread: 0.002}
  hip_flexion_r: {mean: 9.5, spread: 0.5}
  knee_angle_r: {mean: -5, spread: 0.5}
  ankle_angle_r: {mean: 1, spread: 0.5}
  hip_flexion_l: {mean: 13, spread: 0.5}
  knee_angle_l: {mean: -70, spread: 0.5}
  ankle_angle_l: {mean: -10, spread: 0.5}
  pelvis_tilt/speed: -33
  pelvis_tx/speed: {mean: 1.05, spread: 0.02}
  pelvis_ty/speed: 0.05
  hip_flexion_r/speed: -33
  knee_angle_r/speed: 10
  ankle_angle_r/speed: 57
  hip_flexion_l/speed: 280
  knee_angle_l/speed: -205
  ankle_angle_l/speed: 36
# Without light pushes, the cheapest gait is one at the very edge of falling.
disturbances:
  pushes:
    - {body: torso, force: [60, 0, 0], start: 1.5, every: 3.1}
    - {body: torso, force: [-60, 0, 0], start: 3, every: 3.1}
encoding: {kind: reflexes, controllers: [geyer_herr]}
objective:
  - {kind: gait, speed: 1.1, max_speed: 1.4, weight: 100}
  - {kind: cost_of_transport, weight: 0.1}
  - {kind: ground_force, above: 1.35, weight: 2}
  - {kind: effort, power: 2, weight: 0.1}
  # Keep the swinging knee and hip from bending too far, and the trunk upright.
  - {kind: expression, formula: "max(-knee_angle_r - 70, -knee_angle_l - 70, 0)", reduce: mean, window: [1, 10], weight: 2}
  - {kind: expression, formula: "max(hip_flexion_r - 35, hip_flexion_l - 35, 0)", reduce: mean, weight: 0.1}
  - {kind: expression, formula: "max(abs(pelvis_tilt + 3) - 5, 0)", reduce: mean, weight: 0.05}
  - {kind: joint_limits, weight: 0.005}
regions: 2
migration: {interval: 20}
stop: {generations: 300}
