# Walk for ten seconds, cheaply and gently. Nothing here says what a walk should look like.
# `model` can be your own: `biped` fits the job to it, and holds it in the plane.
name: Gait
model: walker2d
biped: {planar: true, written_for: walker2d}
duration: 10
on_floor: true
initial:
  pelvis_tilt: {mean: -4.1, spread: 0.53}
  hip_flexion_r: {mean: 27.2, spread: 1}
  knee_angle_r: {mean: -29.3, spread: 1.1}
  ankle_angle_r: {mean: 2.06, spread: 1.2}
  hip_flexion_l: {mean: 11.4, spread: 1.1}
  knee_angle_l: {mean: -63.8, spread: 1.2}
  ankle_angle_l: {mean: -18.1, spread: 1.2}
  pelvis_tilt/speed: {mean: -22.5, spread: 4}
  pelvis_tx/speed: {mean: 1.1, spread: 0.021}
  pelvis_ty/speed: {mean: 0.356, spread: 0.024}
  hip_flexion_r/speed: {mean: -66.1, spread: 6.6}
  knee_angle_r/speed: {mean: -35.3, spread: 6.3}
  ankle_angle_r/speed: {mean: 90.1, spread: 6.2}
  hip_flexion_l/speed: {mean: 283, spread: 5.2}
  knee_angle_l/speed: {mean: -308, spread: 6.3}
  ankle_angle_l/speed: {mean: 96.7, spread: 6}
encoding: {kind: reflexes, controllers: [walking]}
objective:
  # It weighs so much that staying up always pays better than saving energy.
  - {kind: gait, speed: 1.25, weight: 150}
  - {kind: cost_of_transport, weight: 0.5}
  - {kind: effort, power: 3, weight: 1}
  - {kind: ground_force, above: 1.1, reduce: mean, weight: 600}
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
stop: {generations: 500}
