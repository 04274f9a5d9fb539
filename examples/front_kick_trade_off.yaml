# What does a harder kick cost? The answer is a front of kicks, from the gentlest touch to the hardest.
name: Front kick, speed against effort
model: leg9
duration: 0.5
encoding: {kind: pulses, frequency: 40, levels: 2}
objectives:
  speed: [{kind: strike, point: ball, target: [0.90, -0.40, 0], radius: 0.05, goal: speed}]
  effort: [{kind: effort}]
regions: 4
stop: {evaluations: 500000}
seed: 1
