# Walk straight ahead for ten seconds in three dimensions, cheaply and gently.
# `model` can be your own: `biped` fits the job to it.
name: Gait in three dimensions
model: walker3d
biped: {written_for: walker3d}
duration: 10
on_floor: true
initial:
  pelvis_tilt: {mean: -1.37, spread: 0.66}
  pelvis_list: {mean: -2.64, spread: 0.74}
  pelvis_rotation: {mean: 3.21, spread: 0.79}
  hip_flexion_r: {mean: 24.5, spread: 1.2}
  knee_angle_r: {mean: -30.9, spread: 1.4}
  ankle_angle_r: {mean: 2.15, spread: 1.4}
  hip_adduction_r: {mean: 0.826, spread: 0.74}
  hip_flexion_l: {mean: 8.31, spread: 1.4}
  knee_angle_l: {mean: -69.4, spread: 1.6}
  ankle_angle_l: {mean: -27.4, spread: 1.4}
  hip_adduction_l: {mean: 1.43, spread: 0.77}
  pelvis_tilt/speed: {mean: -23.2, spread: 5.1}
  pelvis_tx/speed: {mean: 1.09, spread: 0.026}
  pelvis_ty/speed: {mean: 0.51, spread: 0.031}
  pelvis_tz/speed: {mean: 0.0161, spread: 0.043}
  pelvis_list/speed: {mean: 32.4, spread: 4.7}
  pelvis_rotation/speed: {mean: 5.29, spread: 4.7}
  hip_flexion_r/speed: {mean: -102, spread: 8.2}
  knee_angle_r/speed: {mean: -61.7, spread: 8.2}
  ankle_angle_r/speed: {mean: 8.36, spread: 7.4}
  hip_flexion_l/speed: {mean: 277, spread: 6.8}
  knee_angle_l/speed: {mean: -277, spread: 7.8}
  ankle_angle_l/speed: {mean: 63.7, spread: 7.4}
encoding: {kind: reflexes, controllers: [walking_3d]}
objective:
  # It weighs so much that staying up always pays better than saving energy.
  - {kind: gait, speed: 1.15, max_speed: 1.5, weight: 150, straight_within: 5}
  - {kind: cost_of_transport, weight: 0.5}
  - {kind: effort, power: 3, weight: 1}
  - {kind: ground_force, above: 1.15, reduce: mean, weight: 300}
  - {kind: joint_limits, weight: 0.01}
# A search for a cheap gait drifts to the very edge of falling. These make it keep its distance.
disturbances:
  pushes: [{body: torso, force: [0, 0, 0], start: 1, every: 2.7}]
draws:
  per_candidate: 2
  start: true
  pushes: {force: [20, 0, 15], delay: 1.5}
# Finalists are scored at `fine`, so the search itself can afford long steps.
accuracy: fast
regions: [{strategy: cma, size: 48}]
migration: {interval: 20}
stop: {generations: 600}
