# Jump as high as possible from standing, with both legs alike and the trunk upright in the air.
name: High jump
model: walker
duration: 1.3
encoding:
  kind: linear
  points: 11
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
  - {kind: expression, formula: "max(abs(pelvis_tilt) - 15, 0)", reduce: mean, window: [1.0, 1.3], weight: 0.002}
  - {kind: joint_limits, weight: 0.001}
regions: [{strategy: cma, size: 48}, {strategy: cma, size: 48}]
migration: {interval: 20}
stop: {generations: 400}
