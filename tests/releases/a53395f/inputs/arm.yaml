# A right arm that moves in the sagittal plane, with round figures for an adult. It shows paths through
# points, wrapping and Hill-type muscles; it is not a validated model.
name: arm
description: A planar arm with six Hill-type muscles.
coordinates:
  - {name: shoulder, default: 0, range: [-50, 150]}
  - {name: elbow, default: 15, range: [0, 145]}
bodies:
  - name: upper_arm
    joint: {rotations: [{axis: z, coordinate: shoulder}]}
    mass: 2.0
    center_of_mass: [0, -0.14, 0]
    inertia: [0.016, 0.003, 0.016]
  - name: forearm
    parent: upper_arm
    joint: {location: [0, -0.3, 0], rotations: [{axis: z, coordinate: elbow}]}
    mass: 1.6
    center_of_mass: [0, -0.17, 0]
    inertia: [0.02, 0.002, 0.02]
markers:
  - {name: acromion, body: ground, location: [0, 0.04, 0]}
  - {name: epicondyle, body: upper_arm, location: [0, -0.3, 0.03]}
  - {name: hand, body: forearm, location: [0, -0.34, 0]}
limits:
  - {name: shoulder_limit, coordinate: shoulder, range: [-50, 150], stiffness: [1, 1], damping: 0.02, transition: 5}
  - {name: elbow_limit, coordinate: elbow, range: [0, 145], stiffness: [1, 1], damping: 0.02, transition: 5}
surfaces:
  - {name: shoulder_front, body: ground, shape: cylinder, radius: 0.025, length: 0.1, side: x}
  - {name: shoulder_back, body: ground, shape: cylinder, radius: 0.025, length: 0.1, side: -x}
  - {name: elbow_back, body: upper_arm, shape: cylinder, location: [0, -0.3, 0], radius: 0.02, length: 0.1, side: -x}
muscles:
  - name: deltoid_front
    kind: millard
    max_force: 1100
    optimal_fiber_length: 0.13
    tendon_slack_length: 0.04
    path:
      points: [{body: ground, location: [0.035, 0.035, 0]}, {body: upper_arm, location: [0.01, -0.14, 0]}]
      wraps: [{surface: shoulder_front}]
  - name: deltoid_back
    kind: millard
    max_force: 900
    optimal_fiber_length: 0.15
    tendon_slack_length: 0.04
    path:
      points: [{body: ground, location: [-0.04, 0.02, 0]}, {body: upper_arm, location: [-0.01, -0.14, 0]}]
      wraps: [{surface: shoulder_back}]
  - name: biceps
    kind: millard
    max_force: 700
    optimal_fiber_length: 0.15
    tendon_slack_length: 0.21
    path:
      points:
        - {body: ground, location: [0.025, 0.02, 0]}
        - {body: upper_arm, location: [0.025, -0.2, 0]}
        - {body: forearm, location: [0.01, -0.045, 0]}
  - name: brachialis
    kind: millard
    max_force: 900
    optimal_fiber_length: 0.09
    tendon_slack_length: 0.05
    path:
      points: [{body: upper_arm, location: [0.015, -0.18, 0]}, {body: forearm, location: [0.008, -0.028, 0]}]
  - name: triceps_long
    kind: millard
    max_force: 700
    optimal_fiber_length: 0.15
    tendon_slack_length: 0.19
    path:
      points:
        - {body: ground, location: [-0.025, -0.02, 0]}
        - {body: upper_arm, location: [-0.022, -0.2, 0]}
        - {body: forearm, location: [-0.02, -0.02, 0]}
      wraps: [{surface: elbow_back, between: [2, 3]}]
  - name: triceps_short
    kind: millard
    max_force: 1100
    optimal_fiber_length: 0.12
    tendon_slack_length: 0.12
    path:
      points: [{body: upper_arm, location: [-0.015, -0.1, 0]}, {body: forearm, location: [-0.02, -0.02, 0]}]
      wraps: [{surface: elbow_back}]
