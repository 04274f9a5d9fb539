# Excitations that reproduce a measured movement. docs/how-to/tracking.md says how to make results/arm.mot.
name: Tracked arm
model: ../models/arm.yaml
duration: 0.8
encoding: {kind: spline, points: 7}
objective:
  - {kind: track, motion: ../../results/arm.mot}
  - {kind: effort, power: 2, weight: 2}
stop: {evaluations: 60000}
seed: 1
