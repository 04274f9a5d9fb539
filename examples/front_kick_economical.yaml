# A kick with graded muscles that trades speed against effort.
name: Front kick, economical
model: leg9
overrides:
  muscles: {all: {units: 4}}  # two slow and two fast motor units each, so that excitation can be graded
duration: 0.6
encoding: {kind: spline, points: 9}
objective:
  - {kind: strike, point: ball, target: [0.90, -0.40, 0], radius: 0.05, goal: speed}
  - {kind: expression, formula: "max(knee + 80, 0)", reduce: minimum, weight: 0.2}  # fold the knee first
  - {kind: effort, power: 2, weight: 2}
  - {kind: joint_limits, weight: 0.2}
regions: 4
stop: {evaluations: 150000}
seed: 1
