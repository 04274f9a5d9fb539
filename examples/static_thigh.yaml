# Lift a thigh to 10 degrees and hold it there, with one muscle that is either on or off.
# Wong (2007) reached an objective of 0.0224 on this task, in a night.
name: Static thigh
model: thigh
duration: 1.0
encoding: {kind: pulses, frequency: 40, levels: 2}
objective:
  - {kind: hold, coordinate: hip, target: 10, window: [0.75, 1.0]}
regions: 4
stop: {evaluations: 500000}
seed: 1
