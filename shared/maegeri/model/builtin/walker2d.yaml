# Masses, lengths and muscle properties are the figures of SCONE's H0918v3 (T. Geijtenbeek, Apache-2.0). Each
# path is a cubic that follows that model's muscle lengths within 0.4 mm. The soles are softer than its, and
# the trunk's centre of mass lies 7.5 cm further forward, as it does with the lumbar spine flexed by 13°.
name: walker2d
description: A planar body of 75 kg with 18 muscles and foot contact, for walking and running
coordinates:
  - {name: pelvis_tilt, range: [-90, 90]}
  - {name: pelvis_tx}
  - {name: pelvis_ty, default: 0.94}
  - {name: hip_flexion_r, default: 3, range: [-60, 120]}
  - {name: knee_angle_r, default: -6, range: [-120, 0]}
  - {name: ankle_angle_r, default: 3, range: [-60, 60]}
  - {name: hip_flexion_l, default: 3, range: [-60, 120]}
  - {name: knee_angle_l, default: -6, range: [-120, 0]}
  - {name: ankle_angle_l, default: 3, range: [-60, 60]}
bodies:
  - name: pelvis
    joint:
      translations: [{axis: x, coordinate: pelvis_tx}, {axis: y, coordinate: pelvis_ty}]
      rotations: [{axis: z, coordinate: pelvis_tilt}]
    mass: 11.777
    center_of_mass: [-0.0707, 0, 0]
    inertia: [0.1028, 0.0871, 0.0579]
  - name: torso
    parent: pelvis
    joint: {location: [-0.1007, 0.0815, 0]}
    mass: 34.2366
    center_of_mass: [0.045, 0.32, 0]
    inertia: [1.4745, 0.7555, 1.4314]
  - name: femur_r
    parent: pelvis
    joint: {location: [-0.0707, -0.0661, 0.0835], rotations: [{axis: z, coordinate: hip_flexion_r}]}
    mass: 9.3014
    center_of_mass: [0, -0.17, 0]
    inertia: [0.1339, 0.0351, 0.1412]
  - name: tibia_r
    parent: femur_r
    joint: {location: [0, -0.396, 0], rotations: [{axis: z, coordinate: knee_angle_r}]}
    mass: 3.7075
    center_of_mass: [0, -0.1867, 0]
    inertia: [0.0504, 0.0051, 0.0511]
  - name: foot_r
    parent: tibia_r
    joint: {location: [0, -0.43, 0], rotations: [{axis: z, coordinate: ankle_angle_r}]}
    mass: 1.25
    center_of_mass: [0.0512, -0.012, 0.0079]
    inertia: [0.0014, 0.0039, 0.0041]
  - name: femur_l
    parent: pelvis
    joint: {location: [-0.0707, -0.0661, -0.0835], rotations: [{axis: z, coordinate: hip_flexion_l}]}
    mass: 9.3014
    center_of_mass: [0, -0.17, 0]
    inertia: [0.1339, 0.0351, 0.1412]
  - name: tibia_l
    parent: femur_l
    joint: {location: [0, -0.396, 0], rotations: [{axis: z, coordinate: knee_angle_l}]}
    mass: 3.7075
    center_of_mass: [0, -0.1867, 0]
    inertia: [0.0504, 0.0051, 0.0511]
  - name: foot_l
    parent: tibia_l
    joint: {location: [0, -0.43, 0], rotations: [{axis: z, coordinate: ankle_angle_l}]}
    mass: 1.25
    center_of_mass: [0.0512, -0.012, -0.0079]
    inertia: [0.0014, 0.0039, 0.0041]
muscles:
  - name: hamstrings_r
    kind: millard
    max_force: 2594
    optimal_fiber_length: 0.0976
    tendon_slack_length: 0.319
    pennation: 11.6
    path:
      length: 0.4047
      per: radian
      terms:
        hip_flexion_r: [0.0573, 0.0174, -0.0115]
        knee_angle_r: [0.0293, -0.0088, -0.0054]
  - name: bifemsh_r
    kind: millard
    max_force: 804
    optimal_fiber_length: 0.1103
    tendon_slack_length: 0.095
    pennation: 12.3
    path:
      length: 0.2294
      per: radian
      terms:
        knee_angle_r: [0.0235, -0.0138, -0.0058]
  - name: glut_max_r
    kind: millard
    max_force: 1944
    optimal_fiber_length: 0.1569
    tendon_slack_length: 0.111
    pennation: 21.9
    path:
      length: 0.2095
      per: radian
      terms:
        hip_flexion_r: [0.0554, -0.0063, -0.0034]
  - name: iliopsoas_r
    kind: millard
    max_force: 2186
    optimal_fiber_length: 0.1066
    tendon_slack_length: 0.152
    pennation: 14.3
    path:
      length: 0.2646
      per: radian
      terms:
        hip_flexion_r: [-0.0357, -0.0102, 0.0028]
  - name: rect_fem_r
    kind: millard
    max_force: 1169
    optimal_fiber_length: 0.0759
    tendon_slack_length: 0.3449
    pennation: 13.9
    path:
      length: 0.4062
      per: radian
      terms:
        hip_flexion_r: [-0.0412, -0.0158, 0.0065]
        knee_angle_r: [-0.0419, 0.0052, 0.0038]
  - name: vasti_r
    kind: millard
    max_force: 4530
    optimal_fiber_length: 0.0993
    tendon_slack_length: 0.1231
    pennation: 4.5
    path:
      length: 0.1812
      per: radian
      terms:
        knee_angle_r: [-0.0416, 0.0054, 0.0039]
  - name: gastroc_r
    kind: millard
    max_force: 2241
    optimal_fiber_length: 0.051
    tendon_slack_length: 0.384
    pennation: 9.9
    path:
      length: 0.4504
      per: radian
      terms:
        knee_angle_r: [0.0209, -0.0023, -0.0029]
        ankle_angle_r: [0.0431, -0.0062, -0.0068]
  - name: soleus_r
    kind: millard
    max_force: 3549
    optimal_fiber_length: 0.044
    tendon_slack_length: 0.248
    pennation: 28.3
    path:
      length: 0.2906
      per: radian
      terms:
        ankle_angle_r: [0.0418, -0.0078, -0.0062]
  - name: tib_ant_r
    kind: millard
    max_force: 1579
    optimal_fiber_length: 0.0683
    tendon_slack_length: 0.243
    pennation: 9.6
    path:
      length: 0.3038
      per: radian
      terms:
        ankle_angle_r: [-0.0459, -0.0048, 0.0039]
  - name: hamstrings_l
    kind: millard
    max_force: 2594
    optimal_fiber_length: 0.0976
    tendon_slack_length: 0.319
    pennation: 11.6
    path:
      length: 0.4047
      per: radian
      terms:
        hip_flexion_l: [0.0573, 0.0174, -0.0115]
        knee_angle_l: [0.0293, -0.0088, -0.0054]
  - name: bifemsh_l
    kind: millard
    max_force: 804
    optimal_fiber_length: 0.1103
    tendon_slack_length: 0.095
    pennation: 12.3
    path:
      length: 0.2294
      per: radian
      terms:
        knee_angle_l: [0.0235, -0.0138, -0.0058]
  - name: glut_max_l
    kind: millard
    max_force: 1944
    optimal_fiber_length: 0.1569
    tendon_slack_length: 0.111
    pennation: 21.9
    path:
      length: 0.2095
      per: radian
      terms:
        hip_flexion_l: [0.0554, -0.0063, -0.0034]
  - name: iliopsoas_l
    kind: millard
    max_force: 2186
    optimal_fiber_length: 0.1066
    tendon_slack_length: 0.152
    pennation: 14.3
    path:
      length: 0.2646
      per: radian
      terms:
        hip_flexion_l: [-0.0357, -0.0102, 0.0028]
  - name: rect_fem_l
    kind: millard
    max_force: 1169
    optimal_fiber_length: 0.0759
    tendon_slack_length: 0.3449
    pennation: 13.9
    path:
      length: 0.4062
      per: radian
      terms:
        hip_flexion_l: [-0.0412, -0.0158, 0.0065]
        knee_angle_l: [-0.0419, 0.0052, 0.0038]
  - name: vasti_l
    kind: millard
    max_force: 4530
    optimal_fiber_length: 0.0993
    tendon_slack_length: 0.1231
    pennation: 4.5
    path:
      length: 0.1812
      per: radian
      terms:
        knee_angle_l: [-0.0416, 0.0054, 0.0039]
  - name: gastroc_l
    kind: millard
    max_force: 2241
    optimal_fiber_length: 0.051
    tendon_slack_length: 0.384
    pennation: 9.9
    path:
      length: 0.4504
      per: radian
      terms:
        knee_angle_l: [0.0209, -0.0023, -0.0029]
        ankle_angle_l: [0.0431, -0.0062, -0.0068]
  - name: soleus_l
    kind: millard
    max_force: 3549
    optimal_fiber_length: 0.044
    tendon_slack_length: 0.248
    pennation: 28.3
    path:
      length: 0.2906
      per: radian
      terms:
        ankle_angle_l: [0.0418, -0.0078, -0.0062]
  - name: tib_ant_l
    kind: millard
    max_force: 1579
    optimal_fiber_length: 0.0683
    tendon_slack_length: 0.243
    pennation: 9.6
    path:
      length: 0.3038
      per: radian
      terms:
        ankle_angle_l: [-0.0459, -0.0048, 0.0039]
limits:
  - {name: knee_r, coordinate: knee_angle_r, range: [-120, -5], stiffness: [2, 2], damping: 0.5, transition: 2}
  - {name: knee_l, coordinate: knee_angle_l, range: [-120, -5], stiffness: [2, 2], damping: 0.5, transition: 2}
contacts:
  - name: heel_r
    body: foot_r
    location: [-0.034, -0.027, 0]
    radius: 0.03
    stiffness: 2.0e6
    dynamic_friction: 0.6
    viscous_friction: 0.6
    transition_speed: 0.15
  - name: toe_r
    body: foot_r
    location: [0.136, -0.027, 0]
    radius: 0.03
    stiffness: 2.0e6
    dynamic_friction: 0.6
    viscous_friction: 0.6
    transition_speed: 0.15
  - name: heel_l
    body: foot_l
    location: [-0.034, -0.027, 0]
    radius: 0.03
    stiffness: 2.0e6
    dynamic_friction: 0.6
    viscous_friction: 0.6
    transition_speed: 0.15
  - name: toe_l
    body: foot_l
    location: [0.136, -0.027, 0]
    radius: 0.03
    stiffness: 2.0e6
    dynamic_friction: 0.6
    viscous_friction: 0.6
    transition_speed: 0.15
markers:
  - {name: head, body: torso, location: [0, 0.62, 0]}
  - {name: heel_r, body: foot_r, location: [-0.05, -0.05, 0]}
  - {name: toe_r, body: foot_r, location: [0.145, -0.05, 0]}
  - {name: heel_l, body: foot_l, location: [-0.05, -0.05, 0]}
  - {name: toe_l, body: foot_l, location: [0.145, -0.05, 0]}
