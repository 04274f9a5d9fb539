# Jump as high as possible from a squat, with both legs alike and the trunk upright in the air.
name: High jump
model: walker
duration: 1.0
initial:
  pelvis_tilt: -35
  pelvis_ty: 0.678
  hip_flexion_r: 90
  hip_flexion_l: 90
  knee_angle_r: -85
  knee_angle_l: -85
  ankle_angle_r: 30
  ankle_angle_l: 30
encoding:
  kind: linear
  points: 13
  groups:
    - [hamstrings_r, hamstrings_l]
    - [glut_max_r, glut_max_l]
    - [iliopsoas_r, iliopsoas_l]
    - [vasti_r, vasti_l]
    - [gastroc_r, gastroc_l]
    - [soleus_r, soleus_l]
    - [tib_ant_r, tib_ant_l]
objective:
  - {kind: jump}
  - {kind: expression, formula: "max(abs(pelvis_tilt) - 15, 0)", reduce: mean, window: [0.7, 1.0], weight: 0.001}
  - {kind: joint_limits, weight: 0.0003}
regions: [{strategy: cma, size: 48}, {strategy: cma, size: 48}]
migration: {interval: 20}
stop: {generations: 700}
