# The three added muscles are derived from the gait10dof18musc model (A. Seth, OpenSim): force and
# fibre length are multiplied by the cosine of the pennation angle, and paths are quadratic fits.
name: leg9
description: A planar leg on a fixed hip, with nine muscles of one fast motor unit each
base: leg6

coordinates:
  - {name: hip, default: 0.06}
  - {name: knee, default: -0.52}
  - {name: ankle, default: 22.02}

muscles:
  - name: iliopsoas
    max_force: 2320
    slow_share: 0.5
    optimal_fiber_length: 0.099
    tendon_length: 0.1664
    path: {length: 0.2609, terms: {hip: [-0.048, 0.0056]}, per: radian}
  - name: biceps_femoris_short
    max_force: 740
    slow_share: 0.53
    optimal_fiber_length: 0.159
    tendon_length: 0.0926
    path: {length: 0.2463, terms: {knee: [0.0326, 0.0023]}, per: radian}
  - name: tibialis_anterior
    max_force: 2990
    slow_share: 0.7
    optimal_fiber_length: 0.098
    tendon_length: 0.2319
    path: {length: 0.3443, terms: {ankle: [-0.0319, -0.0065]}, per: radian}
