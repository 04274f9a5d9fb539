# Figures from J. C. K. Wong, Modelling Martial Arts Techniques, Utrecht University, 2007.
# As there, masses and forces are those of both legs together.
name: thigh
description: A thigh on a fixed hip, lifted by a rectus femoris with one super-slow motor unit

coordinates:
  - name: hip
    range: [-5, 110]
    stop: {stiffness: 100, damping: 40, per: radian}

bodies:
  - name: thigh
    parent: ground
    joint:
      rotations: [{axis: z, coordinate: hip}]
    mass: 16.944
    center_of_mass: [0, -0.21, 0]
    inertia: [0.418, 0, 0.418]

muscles:
  - name: rectus_femoris
    max_force: 4500
    slow_share: 0.39
    optimal_fiber_length: 0.081
    tendon_length: 0.3536
    max_relative_fiber_length: 1.2302
    path: {length: 0.418, terms: {hip: [-0.035]}, per: radian}
    units: [{type: super-slow}]

markers:
  - {name: knee, body: thigh, location: [0, -0.485, 0]}
