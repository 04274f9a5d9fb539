# The static thigh with pulses half as long.
# Wong (2007) reached an objective of 0.0180 on this task, in a night.
name: Static thigh, 80 pulses
model: thigh
duration: 1.0
encoding: {kind: pulses, frequency: 80, levels: 2}
objective:
  - {kind: hold, coordinate: hip, target: 10, window: [0.75, 1.0]}
regions: 4
stop: {evaluations: 500000}
seed: 1
