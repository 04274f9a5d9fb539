# Segments, forces and fibre lengths from J. C. K. Wong, Modelling Martial Arts Techniques, Utrecht
# University, 2007, halved to one leg. Paths from the VU Amsterdam jumping model.
# Angles are zero with the segments in line, so a standing ankle is at 60 degrees.
name: leg6
description: A planar leg on a fixed hip, with six muscles of one fast motor unit each

coordinates:
  - {name: hip, default: -0.02, range: [-5, 110], stop: {stiffness: 50, damping: 20, per: radian}}
  - {name: knee, default: -0.14, range: [-150, 0], stop: {stiffness: 500, damping: 20, per: radian}}
  - {name: ankle, default: 14.98, range: [15, 85], stop: {stiffness: 500, damping: 20, per: radian}}

bodies:
  - name: thigh
    parent: ground
    joint:
      rotations: [{axis: z, coordinate: hip}]
    mass: 8.472
    center_of_mass: [0, -0.21, 0]
    inertia: [0.209, 0, 0.209]
  - name: shank
    parent: thigh
    joint:
      location: [0, -0.485, 0]
      rotations: [{axis: z, coordinate: knee}]
    mass: 3.537
    center_of_mass: [0, -0.198, 0]
    inertia: [0.068, 0, 0.068]
  - name: foot
    parent: shank
    joint:
      location: [0, -0.458, 0]
      rotations: [{axis: z, coordinate: ankle}]
    mass: 1.234
    center_of_mass: [0, -0.045, 0]
    inertia: [0.01, 0, 0.01]

muscles:
  - name: hamstrings
    max_force: 2000
    slow_share: 0.49
    optimal_fiber_length: 0.104
    tendon_length: 0.3848
    path: {length: 0.4098, terms: {hip: [0.077], knee: [0.026]}, per: radian}
  - name: gluteus
    max_force: 2500
    slow_share: 0.55
    optimal_fiber_length: 0.2
    tendon_length: 0.156
    path: {length: 0.2552, terms: {hip: [0.062]}, per: radian}
  - name: rectus_femoris
    max_force: 2250
    slow_share: 0.39
    optimal_fiber_length: 0.081
    tendon_length: 0.3536
    max_relative_fiber_length: 1.2302
    path: {length: 0.418, terms: {hip: [-0.035], knee: [-0.042]}, per: radian}
  - name: vasti
    max_force: 6750
    slow_share: 0.5
    optimal_fiber_length: 0.093
    tendon_length: 0.1664
    path: {length: 0.2131, terms: {knee: [-0.042]}, per: radian}
  - name: gastrocnemius
    max_force: 2000
    slow_share: 0.54
    optimal_fiber_length: 0.055
    tendon_length: 0.391
    path: {length: 0.3944, terms: {knee: [0.01855, 0.00146], ankle: [0.06272, -0.00812]}, per: radian}
  - name: soleus
    max_force: 4000
    slow_share: 0.8
    optimal_fiber_length: 0.055
    tendon_length: 0.245
    path: {length: 0.2296, terms: {ankle: [0.06272, -0.00812]}, per: radian}

markers:
  - {name: ball, body: foot, location: [0, -0.165, 0]}
