# A sprint from rest on a stationary bicycle, which is built here from parts added to the walker.
# The search finds the excitations, and the height of the saddle.
name: Pedalling
model: walker
add:
  coordinates:
    - {name: crank, default: -60}
  bodies:
    - name: crank
      joint: {location: [0.2, 0.4, 0], rotations: [{axis: z, coordinate: crank}]}
      mass: 1
      inertia: [0.01, 0.01, 1.5]  # with the flywheel
  constraints:  # the ball of each foot stays on its pedal
    - name: pedal_r
      kind: point
      first: {body: crank, location: [0, 0.17, 0.0835]}
      second: {body: foot_r, location: [0.13, -0.06, 0]}
    - name: pedal_l
      kind: point
      first: {body: crank, location: [0, -0.17, -0.0835]}
      second: {body: foot_l, location: [0.13, -0.06, 0]}
  forces:
    - {name: brake, kind: coordinate_spring, coordinate: crank, damping: 0.12}
overrides:
  coordinates:
    pelvis_tilt: {locked: true, default: -15}
    pelvis_tx: {locked: true}
    pelvis_ty: {locked: true, default: {mean: 1.1, spread: 0.02, bounds: [1.0, 1.15]}}
    hip_flexion: {default: 60}  # of both legs, near enough for the loops to close with the knees forward
    knee_angle: {default: -70}
soft_limits: true
initial: {crank: -60}
duration: 1.5
encoding: {kind: linear, points: 12}
objective:
  - {kind: expression, formula: crank, reduce: final}
  - {kind: effort, weight: 10}
regions: [{strategy: cma, size: 48}, {strategy: cma, size: 48}]
migration: {interval: 20}
stop: {generations: 600}
