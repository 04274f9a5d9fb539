# The mae geri: bring the ball of the foot to a target in front, as early as possible.
name: Front kick
model: leg9
duration: 0.5
encoding: {kind: pulses, frequency: 40, levels: 2}
objective:
  - {kind: strike, point: ball, target: [0.90, -0.40, 0], radius: 0.05, goal: time}
regions: 4
stop: {evaluations: 300000}
seed: 1
