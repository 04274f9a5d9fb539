# Walk straight ahead for ten seconds in three dimensions, cheaply and gently.
# `model` can be your own: `biped` fits the job to it.
name: Gait in three dimensions
model: walker3d
biped: true
duration: 10
on_floor: true
initial:
  pelvis_tilt: {mean: -3.08, spread: 0.3}
  pelvis_list: {mean: 7.03, spread: 0.5}
  pelvis_rotation: {mean: 4.13, spread: 0.5}
  hip_flexion_r: {mean: 15.8, spread: 0.6}
  knee_angle_r: {mean: -14.2, spread: 0.6}
  ankle_angle_r: {mean: 10.9, spread: 0.6}
  hip_adduction_r: {mean: -2.1, spread: 0.5}
  hip_flexion_l: {mean: 8.96, spread: 0.6}
  knee_angle_l: {mean: -55.8, spread: 0.6}
  ankle_angle_l: {mean: -25.8, spread: 0.6}
  hip_adduction_l: {mean: 3.48, spread: 0.5}
  pelvis_tilt/speed: {mean: -11.3, spread: 3}
  pelvis_tx/speed: {mean: 1.14, spread: 0.012}
  pelvis_ty/speed: {mean: 0.287, spread: 0.012}
  pelvis_tz/speed: {mean: -0.122, spread: 0.03}
  hip_flexion_r/speed: {mean: -116, spread: 3}
  knee_angle_r/speed: {mean: -12.7, spread: 3}
  ankle_angle_r/speed: {mean: 20.8, spread: 3}
  hip_flexion_l/speed: {mean: 205, spread: 3}
  knee_angle_l/speed: {mean: -191, spread: 3}
  ankle_angle_l/speed: {mean: 76, spread: 3}
encoding: {kind: reflexes, controllers: [walking_3d]}
objective:
  - {kind: gait, speed: 1.15, max_speed: 1.5, weight: 100, straight_within: 5}
  - {kind: cost_of_transport, weight: 0.1}
  - {kind: effort, power: 3, weight: 1}
  - {kind: ground_force, above: 1.2, reduce: mean, weight: 100, window: [0.2, 10]}
  - {kind: ground_force, above: 1.3, weight: 2, window: [0.2, 10]}
  - {kind: joint_limits, weight: 0.01}
# A search for a cheap gait drifts to the very edge of falling. These make it keep its distance.
disturbances:
  pushes: [{body: torso, force: [0, 0, 0], start: 1, every: 2.7}]
draws:
  per_candidate: 2
  start: true
  pushes: {force: [20, 0, 10], delay: 1.5}
# Finalists are scored at `fine`, so the search itself can afford long steps.
accuracy: fast
regions: [{strategy: cma, size: 48}]
migration: {interval: 20}
stop: {generations: 500}
