# The walk of gait.yaml with calves of 40% strength. To go on from the healthy result, add
#   warm_start: ../results/gait
name: Gait with weak calves
model: walker2d
biped: {planar: true}
overrides:
  muscles:
    soleus: {max_force: {times: 0.4}}
    gastroc: {max_force: {times: 0.4}}
duration: 10
on_floor: true
initial:
  pelvis_tilt: {mean: -6.18, spread: 0.34}
  hip_flexion_r: {mean: 27, spread: 0.67}
  knee_angle_r: {mean: -28.4, spread: 0.7}
  ankle_angle_r: {mean: 2.44, spread: 0.7}
  hip_flexion_l: {mean: 15.4, spread: 0.7}
  knee_angle_l: {mean: -63.1, spread: 0.7}
  ankle_angle_l: {mean: -17.4, spread: 0.7}
  pelvis_tilt/speed: {mean: 8.04, spread: 3.1}
  pelvis_tx/speed: {mean: 1.25, spread: 0.014}
  pelvis_ty/speed: {mean: 0.341, spread: 0.015}
  hip_flexion_r/speed: {mean: -128, spread: 3.6}
  knee_angle_r/speed: {mean: -30.5, spread: 3.6}
  ankle_angle_r/speed: {mean: 43.1, spread: 3.5}
  hip_flexion_l/speed: {mean: 212, spread: 3.5}
  knee_angle_l/speed: {mean: -215, spread: 3.6}
  ankle_angle_l/speed: {mean: 60.6, spread: 3.6}
encoding: {kind: reflexes, controllers: [walking]}
objective:
  - {kind: gait, speed: 1.25, max_speed: 1.5, weight: 100}
  - {kind: cost_of_transport, weight: 1}
  - {kind: effort, power: 3, weight: 0.5}
  - {kind: ground_force, above: 1.2, reduce: mean, weight: 150}
  - {kind: joint_limits, weight: 0.01}
# A search for a cheap gait drifts to the very edge of falling. These make it keep its distance.
disturbances:
  pushes: [{body: torso, force: [0, 0, 0], start: 1, every: 2.7}]
draws:
  per_candidate: 2
  start: true
  pushes: {force: [15, 0, 0], delay: 1.5}
# Finalists are scored at `fine`, so the search itself can afford long steps.
accuracy: fast
regions: [{strategy: cma, size: 32}]
migration: {interval: 20}
stop: {generations: 600}
