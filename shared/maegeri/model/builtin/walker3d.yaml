# The hip's other moment arms, and its abductors and adductors, are the figures of SCONE's H1922
# (T. Geijtenbeek, Apache-2.0). `glut_med` also has the strength of gait2392's gluteus minimus and tensor
# fasciae latae. A path is a sum of one polynomial for each angle, so a moment arm does not depend on the other
# angles. The trunk is rigid, a spring holds the hip's rotation, and two spheres share the forefoot's load.
name: walker3d
description: A body of 75 kg with 22 muscles and foot contact, for walking in three dimensions
base: walker2d
coordinates:
  - {name: pelvis_list, range: [-90, 90]}
  - {name: pelvis_rotation}
  - {name: pelvis_tz}
  - {name: hip_adduction_r, range: [-50, 30]}
  - {name: hip_rotation_r, range: [-40, 40]}
  - {name: hip_adduction_l, range: [-50, 30]}
  - {name: hip_rotation_l, range: [-40, 40]}
bodies:
  - name: pelvis
    joint:
      translations:
        - {axis: x, coordinate: pelvis_tx}
        - {axis: y, coordinate: pelvis_ty}
        - {axis: z, coordinate: pelvis_tz}
      rotations:
        - {axis: z, coordinate: pelvis_tilt}
        - {axis: x, coordinate: pelvis_list}
        - {axis: y, coordinate: pelvis_rotation}
  - name: femur_r
    joint:
      rotations:
        - {axis: z, coordinate: hip_flexion_r}
        - {axis: x, coordinate: hip_adduction_r}
        - {axis: y, coordinate: hip_rotation_r}
  - name: femur_l
    joint:
      rotations:
        - {axis: z, coordinate: hip_flexion_l}
        - {axis: -x, coordinate: hip_adduction_l}
        - {axis: -y, coordinate: hip_rotation_l}
muscles:
  - name: hamstrings_r
    path:
      per: radian
      terms:
        hip_adduction_r: [-0.0179, 0.0184]
        hip_rotation_r: [0.0052, 0.0014]
  - name: glut_max_r
    path:
      per: radian
      terms:
        hip_adduction_r: [0.0111, -0.0042]
        hip_rotation_r: [0.0214, 0.0174]
  - name: iliopsoas_r
    path:
      per: radian
      terms:
        hip_adduction_r: [-0.0005, -0.0108]
        hip_rotation_r: [-0.0043, 0.007]
  - name: rect_fem_r
    path:
      per: radian
      terms:
        hip_adduction_r: [0.0123, -0.0158]
        hip_rotation_r: [0.0009, 0.0021]
  - name: glut_med_r
    kind: millard
    max_force: 3156
    optimal_fiber_length: 0.0733
    tendon_slack_length: 0.066
    path:
      length: 0.1312
      per: radian
      terms:
        hip_flexion_r: [0.0223, -0.0028, -0.0026]
        hip_adduction_r: [0.0439, -0.0108]
        hip_rotation_r: [0.0072, -0.0001]
  - name: add_mag_r
    kind: millard
    max_force: 2268
    optimal_fiber_length: 0.087
    tendon_slack_length: 0.06
    pennation: 5
    path:
      length: 0.1154
      per: radian
      terms:
        hip_flexion_r: [0.0015, 0.0261, -0.0045]
        hip_adduction_r: [-0.0755, -0.0071]
        hip_rotation_r: [0.003, -0.0085]
  - name: hamstrings_l
    path:
      per: radian
      terms:
        hip_adduction_l: [-0.0179, 0.0184]
        hip_rotation_l: [0.0052, 0.0014]
  - name: glut_max_l
    path:
      per: radian
      terms:
        hip_adduction_l: [0.0111, -0.0042]
        hip_rotation_l: [0.0214, 0.0174]
  - name: iliopsoas_l
    path:
      per: radian
      terms:
        hip_adduction_l: [-0.0005, -0.0108]
        hip_rotation_l: [-0.0043, 0.007]
  - name: rect_fem_l
    path:
      per: radian
      terms:
        hip_adduction_l: [0.0123, -0.0158]
        hip_rotation_l: [0.0009, 0.0021]
  - name: glut_med_l
    kind: millard
    max_force: 3156
    optimal_fiber_length: 0.0733
    tendon_slack_length: 0.066
    path:
      length: 0.1312
      per: radian
      terms:
        hip_flexion_l: [0.0223, -0.0028, -0.0026]
        hip_adduction_l: [0.0439, -0.0108]
        hip_rotation_l: [0.0072, -0.0001]
  - name: add_mag_l
    kind: millard
    max_force: 2268
    optimal_fiber_length: 0.087
    tendon_slack_length: 0.06
    pennation: 5
    path:
      length: 0.1154
      per: radian
      terms:
        hip_flexion_l: [0.0015, 0.0261, -0.0045]
        hip_adduction_l: [-0.0755, -0.0071]
        hip_rotation_l: [0.003, -0.0085]
limits:
  - name: hip_adduction_r
    coordinate: hip_adduction_r
    range: [-45, 20]
    stiffness: [0.35, 0.35]
    damping: 0.03
  - name: hip_rotation_r
    coordinate: hip_rotation_r
    range: [-0.05, 0.05]
    stiffness: [0.6, 0.6]
    damping: 0.05
  - name: hip_adduction_l
    coordinate: hip_adduction_l
    range: [-45, 20]
    stiffness: [0.35, 0.35]
    damping: 0.03
  - name: hip_rotation_l
    coordinate: hip_rotation_l
    range: [-0.05, 0.05]
    stiffness: [0.6, 0.6]
    damping: 0.05
contacts:
  - {name: toe_r, location: [0.136, -0.027, -0.025], stiffness: 1.0e6}
  - name: little_toe_r
    body: foot_r
    location: [0.125, -0.027, 0.045]
    radius: 0.03
    stiffness: 1.0e6
    dynamic_friction: 0.6
    viscous_friction: 0.6
    transition_speed: 0.15
  - {name: toe_l, location: [0.136, -0.027, 0.025], stiffness: 1.0e6}
  - name: little_toe_l
    body: foot_l
    location: [0.125, -0.027, -0.045]
    radius: 0.03
    stiffness: 1.0e6
    dynamic_friction: 0.6
    viscous_friction: 0.6
    transition_speed: 0.15
