# Run for ten seconds at 3 m/s or more, from the moment at which the right foot pushes off.
# Nothing asks for a flight phase. `model` can be your own, as in gait.yaml.
name: Running
model: walker2d
biped: {planar: true, written_for: walker2d}
duration: 10
on_floor: true
initial:
  pelvis_tilt: {mean: -3.652, spread: 0.75}
  hip_flexion_r: {mean: -22.72, spread: 1.6}
  knee_angle_r: {mean: -11.55, spread: 1.6}
  ankle_angle_r: {mean: -32.24, spread: 1.8}
  hip_flexion_l: {mean: 53.59, spread: 1.7}
  knee_angle_l: {mean: -35.25, spread: 2.6}
  ankle_angle_l: {mean: -9.774, spread: 1.8}
  pelvis_tilt/speed: {mean: -46.4, spread: 4.1}
  pelvis_tx/speed: {mean: 3.043, spread: 0.026}
  pelvis_ty/speed: {mean: 0.6524, spread: 0.042}
  hip_flexion_r/speed: {mean: 20.07, spread: 16}
  knee_angle_r/speed: {mean: -140.8, spread: 26}
  ankle_angle_r/speed: {mean: -192.4, spread: 28}
  hip_flexion_l/speed: {mean: 54.38, spread: 16}
  knee_angle_l/speed: {mean: 95.55, spread: 27}
  ankle_angle_l/speed: {mean: 46.06, spread: 17}
encoding: {kind: reflexes, controllers: [running]}
objective:
  # It weighs so much that staying up always pays better than saving energy.
  - {kind: gait, speed: 3.1, max_speed: 3.5, weight: 150}
  - {kind: cost_of_transport, weight: 0.1}
  - {kind: effort, power: 3, weight: 0.2}
  - {kind: ground_force, above: 2.3, reduce: mean, weight: 100}
  - {kind: joint_limits, weight: 0.01}
# A search for a cheap gait drifts to the very edge of falling. These make it keep its distance.
disturbances:
  pushes: [{body: torso, force: [0, 0, 0], start: 1, every: 2.7}]
draws:
  per_candidate: 3
  start: true
  pushes: {force: [20, 0, 0], delay: 1.5}
# Finalists are scored at `fine`, so the search itself can afford long steps.
accuracy: fast
regions: [{strategy: cma, size: 32}]
migration: {interval: 20}
stop: {generations: 400}
