# A high, close target, which only a bent knee can reach. Distance alone leads a search into swinging a
# straight leg past it, so a second term charges for every degree by which the knee never bends to 90.
name: Front kick, high
model: leg9
duration: 0.5
encoding: {kind: pulses, frequency: 40, levels: 2}
objective:
  - {kind: strike, point: ball, target: [0.85, -0.10, 0], radius: 0.05, goal: time}
  - {kind: expression, formula: "max(knee + 90, 0)", reduce: minimum, weight: 5}
regions: 4
stop: {evaluations: 300000}
seed: 1
