# Bring the hand to a point at chest height and hold it there, with little effort.
name: Reach
model: models/arm.yaml
duration: 0.8
encoding: {kind: spline, points: 7}
objective:
  - {kind: reach, point: hand, target: [0.48, -0.10, 0], window: [0.6, 0.8], weight: 10}
  - {kind: effort, power: 2}
stop: {evaluations: 40000}
seed: 1
