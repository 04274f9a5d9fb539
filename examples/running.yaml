# Run for ten seconds at 3 m/s or more, from the moment at which the right foot pushes off.
# Nothing asks for a flight phase. `model` can be your own, as in gait.yaml.
name: Running
model: walker2d
biped: {planar: true}
duration: 10
on_floor: true
initial:
  pelvis_tilt: {mean: -4.34, spread: 1}
  hip_flexion_r: {mean: -27.2, spread: 2}
  knee_angle_r: {mean: -5.69, spread: 2}
  ankle_angle_r: {mean: -27.4, spread: 2}
  hip_flexion_l: {mean: 61.4, spread: 2}
  knee_angle_l: {mean: -35.2, spread: 3}
  ankle_angle_l: {mean: -5.39, spread: 2}
  pelvis_tilt/speed: {mean: -49.5, spread: 5}
  pelvis_tx/speed: {mean: 3, spread: 0.03}
  pelvis_ty/speed: {mean: 0.896, spread: 0.05}
  hip_flexion_r/speed: {mean: 48.3, spread: 20}
  knee_angle_r/speed: {mean: -240, spread: 30}
  ankle_angle_r/speed: {mean: -323, spread: 30}
  hip_flexion_l/speed: {mean: 36.4, spread: 20}
  knee_angle_l/speed: {mean: 79.4, spread: 30}
  ankle_angle_l/speed: {mean: 90.6, spread: 20}
encoding: {kind: reflexes, controllers: [running]}
objective:
  - {kind: gait, speed: 3.05, max_speed: 3.5, weight: 100}
  - {kind: cost_of_transport, weight: 0.1}
  - {kind: effort, power: 3, weight: 0.2}
  - {kind: ground_force, above: 2.5, reduce: mean, weight: 50}
  - {kind: joint_limits, weight: 0.01}
# A search for a cheap gait drifts to the very edge of falling. These make it keep its distance.
disturbances:
  pushes: [{body: torso, force: [0, 0, 0], start: 1, every: 2.7}]
draws:
  start: true
  pushes: {force: [20, 0, 0], delay: 1.5}
# Finalists are scored at `fine`, so the search itself can afford long steps.
accuracy: fast
regions: [{strategy: cma, size: 32}]
migration: {interval: 20}
stop: {generations: 500}
