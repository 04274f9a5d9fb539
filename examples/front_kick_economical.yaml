# A kick with graded muscles that trades speed against effort.
name: Front kick, economical
model: leg9
overrides:
  muscles: {all: {units: 4}}  # two slow and two fast motor units each, so that excitation can be graded
duration: 0.6
encoding: {kind: spline, points: 7}
objective:
  - {kind: strike, point: ball, target: [0.90, -0.40, 0], radius: 0.05, goal: speed}
  - {kind: effort, power: 2, weight: 5}
  - {kind: joint_limits, weight: 0.2}
regions: 4
stop: {evaluations: 100000}
seed: 1
