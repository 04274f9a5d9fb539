# Masses, lengths and muscle properties are those of Delp and others (1990), as OpenSim's gait models and
# SCONE's Human0914 (CC BY 3.0) lump them into seven muscles a leg. Each path is a cubic fitted to that
# model's muscle lengths, the knee is a hinge, and each foot is one body.
name: walker
description: A planar body of 75 kg with 14 muscles and foot contact, for jumping, standing and walking
coordinates:
  - {name: pelvis_tilt, range: [-90, 90]}
  - {name: pelvis_tx}
  - {name: pelvis_ty, default: 0.946}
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
    center_of_mass: [-0.03, 0.32, 0]
    inertia: [1.4745, 0.7555, 1.4314]
  - name: femur_r
    parent: pelvis
    joint: {location: [-0.0707, -0.0661, 0.0835], rotations: [{axis: z, coordinate: hip_flexion_r}]}
    mass: 9.3014
    center_of_mass: [0, -0.17, 0]
    inertia: [0.1339, 0.0351, 0.1412]
  - name: tibia_r
    parent: femur_r
    joint: {location: [-0.0045, -0.396, 0], rotations: [{axis: z, coordinate: knee_angle_r}]}
    mass: 3.7075
    center_of_mass: [0, -0.1867, 0]
    inertia: [0.0504, 0.0051, 0.0511]
  - name: foot_r
    parent: tibia_r
    joint: {location: [0, -0.43, 0], rotations: [{axis: z, coordinate: ankle_angle_r}]}
    mass: 1.5666
    center_of_mass: [0.0636, -0.0148, 0]
    inertia: [0.0026, 0.0079, 0.0082]
  - name: femur_l
    parent: pelvis
    joint: {location: [-0.0707, -0.0661, -0.0835], rotations: [{axis: z, coordinate: hip_flexion_l}]}
    mass: 9.3014
    center_of_mass: [0, -0.17, 0]
    inertia: [0.1339, 0.0351, 0.1412]
  - name: tibia_l
    parent: femur_l
    joint: {location: [-0.0045, -0.396, 0], rotations: [{axis: z, coordinate: knee_angle_l}]}
    mass: 3.7075
    center_of_mass: [0, -0.1867, 0]
    inertia: [0.0504, 0.0051, 0.0511]
  - name: foot_l
    parent: tibia_l
    joint: {location: [0, -0.43, 0], rotations: [{axis: z, coordinate: ankle_angle_l}]}
    mass: 1.5666
    center_of_mass: [0.0636, -0.0148, 0]
    inertia: [0.0026, 0.0079, 0.0082]
muscles:
  - name: hamstrings_r
    kind: millard
    max_force: 2700
    optimal_fiber_length: 0.109
    tendon_slack_length: 0.326
    path:
      length: 0.4202
      terms: {hip_flexion_r: [0.0565, 0.0167, -0.0101], knee_angle_r: [0.0287, -0.0099, -0.0057]}
      per: radian
  - name: glut_max_r
    kind: millard
    max_force: 1944
    optimal_fiber_length: 0.147
    tendon_slack_length: 0.127
    path:
      length: 0.2095
      terms: {hip_flexion_r: [0.0553, -0.0071, -0.0024]}
      per: radian
  - name: iliopsoas_r
    kind: millard
    max_force: 2342
    optimal_fiber_length: 0.1
    tendon_slack_length: 0.16
    pennation: 8
    path:
      length: 0.2609
      terms: {hip_flexion_r: [-0.0386, -0.0083, 0.0044]}
      per: radian
  - name: vasti_r
    kind: millard
    max_force: 5000
    optimal_fiber_length: 0.107
    tendon_slack_length: 0.116
    pennation: 3
    path:
      length: 0.182
      terms: {knee_angle_r: [-0.0474, -0.0022, 0.0017]}
      per: radian
  - name: gastroc_r
    kind: millard
    max_force: 2500
    optimal_fiber_length: 0.09
    tendon_slack_length: 0.36
    pennation: 17
    path:
      length: 0.4507
      terms: {knee_angle_r: [0.023, 0.0014, -0.0006], ankle_angle_r: [0.0481, -0.0062, -0.0076]}
      per: radian
  - name: soleus_r
    kind: millard
    max_force: 5137
    optimal_fiber_length: 0.05
    tendon_slack_length: 0.25
    pennation: 25
    path:
      length: 0.2914
      terms: {ankle_angle_r: [0.0465, -0.0083, -0.0069]}
      per: radian
  - name: tib_ant_r
    kind: millard
    max_force: 3000
    optimal_fiber_length: 0.098
    tendon_slack_length: 0.223
    pennation: 5
    path:
      length: 0.3038
      terms: {ankle_angle_r: [-0.0459, -0.0046, 0.004]}
      per: radian
  - name: hamstrings_l
    kind: millard
    max_force: 2700
    optimal_fiber_length: 0.109
    tendon_slack_length: 0.326
    path:
      length: 0.4202
      terms: {hip_flexion_l: [0.0565, 0.0167, -0.0101], knee_angle_l: [0.0287, -0.0099, -0.0057]}
      per: radian
  - name: glut_max_l
    kind: millard
    max_force: 1944
    optimal_fiber_length: 0.147
    tendon_slack_length: 0.127
    path:
      length: 0.2095
      terms: {hip_flexion_l: [0.0553, -0.0071, -0.0024]}
      per: radian
  - name: iliopsoas_l
    kind: millard
    max_force: 2342
    optimal_fiber_length: 0.1
    tendon_slack_length: 0.16
    pennation: 8
    path:
      length: 0.2609
      terms: {hip_flexion_l: [-0.0386, -0.0083, 0.0044]}
      per: radian
  - name: vasti_l
    kind: millard
    max_force: 5000
    optimal_fiber_length: 0.107
    tendon_slack_length: 0.116
    pennation: 3
    path:
      length: 0.182
      terms: {knee_angle_l: [-0.0474, -0.0022, 0.0017]}
      per: radian
  - name: gastroc_l
    kind: millard
    max_force: 2500
    optimal_fiber_length: 0.09
    tendon_slack_length: 0.36
    pennation: 17
    path:
      length: 0.4507
      terms: {knee_angle_l: [0.023, 0.0014, -0.0006], ankle_angle_l: [0.0481, -0.0062, -0.0076]}
      per: radian
  - name: soleus_l
    kind: millard
    max_force: 5137
    optimal_fiber_length: 0.05
    tendon_slack_length: 0.25
    pennation: 25
    path:
      length: 0.2914
      terms: {ankle_angle_l: [0.0465, -0.0083, -0.0069]}
      per: radian
  - name: tib_ant_l
    kind: millard
    max_force: 3000
    optimal_fiber_length: 0.098
    tendon_slack_length: 0.223
    pennation: 5
    path:
      length: 0.3038
      terms: {ankle_angle_l: [-0.0459, -0.0046, 0.004]}
      per: radian
limits:
  - {name: hip_r, coordinate: hip_flexion_r, range: [-45, 120], stiffness: [2, 2], damping: 0.1, transition: 2}
  - {name: knee_r, coordinate: knee_angle_r, range: [-120, -5], stiffness: [2, 2], damping: 0.2, transition: 2}
  - {name: ankle_r, coordinate: ankle_angle_r, range: [-55, 45], stiffness: [2, 2], damping: 0.05, transition: 2}
  - {name: hip_l, coordinate: hip_flexion_l, range: [-45, 120], stiffness: [2, 2], damping: 0.1, transition: 2}
  - {name: knee_l, coordinate: knee_angle_l, range: [-120, -5], stiffness: [2, 2], damping: 0.2, transition: 2}
  - {name: ankle_l, coordinate: ankle_angle_l, range: [-55, 45], stiffness: [2, 2], damping: 0.05, transition: 2}
contacts:
  - {name: heel_r, body: foot_r, location: [-0.039, -0.023, 0], radius: 0.04, stiffness: 2.0e6, viscous_friction: 0.6}
  - {name: toe_r, body: foot_r, location: [0.17, -0.023, 0], radius: 0.04, stiffness: 2.0e6, viscous_friction: 0.6}
  - {name: heel_l, body: foot_l, location: [-0.039, -0.023, 0], radius: 0.04, stiffness: 2.0e6, viscous_friction: 0.6}
  - {name: toe_l, body: foot_l, location: [0.17, -0.023, 0], radius: 0.04, stiffness: 2.0e6, viscous_friction: 0.6}
markers:
  - {name: head, body: torso, location: [0, 0.62, 0]}
  - {name: heel_r, body: foot_r, location: [-0.05, -0.05, 0]}
  - {name: toe_r, body: foot_r, location: [0.19, -0.05, 0]}
  - {name: heel_l, body: foot_l, location: [-0.05, -0.05, 0]}
  - {name: toe_l, body: foot_l, location: [0.19, -0.05, 0]}
