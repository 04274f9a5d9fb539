# What does walking cost at each speed? The chain begins at 1.2 m/s, which is nearest to the job as written,
# and each further speed goes on from its neighbour in a short search.
kind: study
name: Cost of walking against speed
job: ../gait.yaml
set:
  objective.0.weight: 800  # each walk keeps to its speed, however much that costs
  initial.pelvis_tx/speed: {mean: 1.1, spread: 0.05, bounds: [0.4, 2]}  # and may start at it
  objective.3: {kind: ground_force, above: 1.2, reduce: mean, weight: 1200}  # a fast walk lands harder
vary:
  objective.0.speed: [0.8, 0.9, 1.0, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6]
chain: {stop: {generations: 60}}
