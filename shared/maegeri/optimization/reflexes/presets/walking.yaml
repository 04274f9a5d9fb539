# Walking in the plane, for the nine muscles a leg of `walker2d`. The muscles' own reflexes, the trunk's and
# the delays follow SCONE's gait tutorial (T. Geijtenbeek). The means are where a chain of searches like that of
# examples/gait.yaml led from the tutorial's gains. None of their objectives held a normal curve.
name: walking
thresholds:
  load: {mean: 0.1948, spread: 0.012, bounds: [0.001, 1]}
reflexes:
  # At the ankle, each muscle answers its own length and force, and is inhibited by its antagonists.
  - name: tib_ant_stretch
    target: tib_ant
    sensor: tib_ant.length
    rectify: false
    delay: 0.035
    gain: {mean: 0.5921, spread: 0.019, bounds: [-10, 10]}
    offset: {mean: 0.3423, spread: 0.012, bounds: [0, 2]}
  - name: tib_ant_force
    target: tib_ant
    sensor: tib_ant.force
    rectify: false
    delay: 0.035
    gain: {mean: 0.3364, spread: 0.013, bounds: [-10, 10]}
  - name: tib_ant_against_soleus
    target: tib_ant
    sensor: soleus.force
    rectify: false
    delay: 0.035
    gain: {mean: -0.6923, spread: 0.028, bounds: [-10, 10]}
  - name: tib_ant_against_gastroc
    target: tib_ant
    sensor: gastroc.force
    rectify: false
    delay: 0.035
    gain: {mean: -1.012, spread: 0.022, bounds: [-10, 10]}
  - name: soleus_stretch
    target: soleus
    sensor: soleus.length
    rectify: false
    delay: 0.035
    gain: {mean: 0.409, spread: 0.018, bounds: [-10, 10]}
    offset: {mean: 0.7939, spread: 0.01, bounds: [0, 2]}
  - name: soleus_force
    target: soleus
    sensor: soleus.force
    rectify: false
    delay: 0.035
    gain: {mean: 0.9908, spread: 0.024, bounds: [-10, 10]}
  - name: soleus_against_tib_ant
    target: soleus
    sensor: tib_ant.force
    rectify: false
    delay: 0.035
    gain: {mean: -0.8822, spread: 0.022, bounds: [-10, 10]}
  - name: gastroc_stretch
    target: gastroc
    sensor: gastroc.length
    rectify: false
    delay: 0.035
    gain: {mean: 0.9234, spread: 0.013, bounds: [-10, 10]}
    offset: {mean: 0.9328, spread: 0.01, bounds: [0, 2]}
  - name: gastroc_force
    target: gastroc
    sensor: gastroc.force
    rectify: false
    delay: 0.035
    gain: {mean: 0.6887, spread: 0.022, bounds: [-10, 10]}
  - name: gastroc_against_tib_ant
    target: gastroc
    sensor: tib_ant.force
    rectify: false
    delay: 0.035
    gain: {mean: -0.6401, spread: 0.022, bounds: [-10, 10]}
  # In stance, stretch reflexes make springs of the knee and the hip.
  - name: stance_vasti_stretch
    target: vasti
    sensor: vasti.length
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 1.915, spread: 0.045, bounds: [-10, 10]}
    offset: {mean: 0.6174, spread: 0.0046, bounds: [0, 2]}
  - name: stance_vasti_force
    target: vasti
    sensor: vasti.force
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 0.6339, spread: 0.024, bounds: [-10, 10]}
  - name: stance_iliopsoas_stretch
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 2.514, spread: 0.063, bounds: [-10, 10]}
    offset: {mean: 0.9499, spread: 0.0086, bounds: [0, 2]}
  - name: stance_rect_fem_stretch
    target: rect_fem
    sensor: rect_fem.length
    rectify: false
    delay: 0.015
    phases: [stance]
    gain: {mean: -0.2748, spread: 0.012, bounds: [-10, 10]}
    offset: {mean: 0.3235, spread: 0.012, bounds: [0, 2]}
  - name: stance_hamstrings_stretch
    target: hamstrings
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [stance]
    gain: {mean: 1.092, spread: 0.021, bounds: [-10, 10]}
    offset: {mean: 0.7554, spread: 0.0099, bounds: [0, 2]}
  - name: stance_bifemsh_force
    target: bifemsh
    sensor: bifemsh.force
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 0.2266, spread: 0.011, bounds: [-10, 10]}
  - name: stance_glut_max_stretch
    target: glut_max
    sensor: glut_max.length
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 0.3459, spread: 0.014, bounds: [-10, 10]}
    offset: {mean: 1.09, spread: 0.012, bounds: [0, 2]}
  # The hip of the standing leg keeps the trunk upright.
  - name: stance_hamstrings_lean
    target: hamstrings
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.02747, spread: 0.0006, bounds: [-0.2, 0.2]}
    offset: 2
  - name: stance_hamstrings_lean_rate
    target: hamstrings
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.003411, spread: 0.00013, bounds: [-0.2, 0.2]}
  - name: stance_glut_max_lean
    target: glut_max
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.01853, spread: 0.00063, bounds: [-0.2, 0.2]}
    offset: 2
  - name: stance_glut_max_lean_rate
    target: glut_max
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.0008911, spread: 0.00012, bounds: [-0.2, 0.2]}
  - name: stance_rect_fem_lean
    target: rect_fem
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.01056, spread: 0.00064, bounds: [-0.2, 0.2]}
    offset: 2
  - name: stance_iliopsoas_lean
    target: iliopsoas
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.009692, spread: 0.00071, bounds: [-0.2, 0.2]}
    offset: 2
  - name: stance_iliopsoas_lean_rate
    target: iliopsoas
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.0008892, spread: 0.00012, bounds: [-0.2, 0.2]}
  # In swing, the hip flexors throw the leg forward, further if the trunk leans, and the extensors catch it.
  - name: swing_iliopsoas_stretch
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [lift_off, swing, landing]
    gain: {mean: 1.051, spread: 0.026, bounds: [-10, 10]}
    offset: {mean: 0.4829, spread: 0.012, bounds: [0, 2]}
  - name: swing_iliopsoas_lean
    target: iliopsoas
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.03967, spread: 0.00063, bounds: [-0.2, 0.2]}
    offset: 2
  - name: swing_iliopsoas_lean_rate
    target: iliopsoas
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.0004853, spread: 0.00014, bounds: [-0.2, 0.2]}
  - name: swing_iliopsoas_against_hamstrings
    target: iliopsoas
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: -2.177, spread: 0.083, bounds: [-10, 10]}
    offset: {mean: 0.5135, spread: 0.011, bounds: [0, 2]}
  - name: swing_rect_fem_stretch
    target: rect_fem
    sensor: rect_fem.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: 0.4198, spread: 0.015, bounds: [-10, 10]}
    offset: {mean: 1.201, spread: 0.012, bounds: [0, 2]}
  - name: swing_hamstrings_stretch
    target: hamstrings
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: 0.6743, spread: 0.012, bounds: [-10, 10]}
    offset: {mean: 0.9957, spread: 0.012, bounds: [0, 2]}
  - name: swing_hamstrings_force
    target: hamstrings
    sensor: hamstrings.force
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: 0.02191, spread: 0.033, bounds: [-10, 10]}
  - name: swing_bifemsh_force
    target: bifemsh
    sensor: bifemsh.force
    rectify: false
    delay: 0.02
    phases: [lift_off, swing, landing]
    gain: {mean: 0.2187, spread: 0.012, bounds: [-10, 10]}
  - name: swing_glut_max_stretch
    target: glut_max
    sensor: glut_max.length
    rectify: false
    delay: 0.01
    phases: [lift_off, swing, landing]
    gain: {mean: 1.101, spread: 0.028, bounds: [-10, 10]}
    offset: {mean: 0.8042, spread: 0.0089, bounds: [0, 2]}
  # Without these, a body that is pushed forward takes ever quicker steps until it falls.
  - name: stance_soleus_speed
    target: soleus
    sensor: com.forward_speed
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.1662, spread: 0.071, bounds: [-10, 10]}
    offset: 1.25
  - name: stance_gastroc_speed
    target: gastroc
    sensor: com.forward_speed
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.4776, spread: 0.084, bounds: [-10, 10]}
    offset: 1.25
  - name: stance_hamstrings_speed
    target: hamstrings
    sensor: com.forward_speed
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.0007069, spread: 0.087, bounds: [-10, 10]}
    offset: 1.25
  - name: swing_iliopsoas_speed
    target: iliopsoas
    sensor: com.forward_speed
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.2245, spread: 0.088, bounds: [-10, 10]}
    offset: 1.25
  - name: swing_vasti_speed
    target: vasti
    sensor: com.forward_speed
    delay: 0.05
    phases: [landing]
    gain: {mean: -0.7233, spread: 0.058, bounds: [-10, 10]}
    offset: 1.25
    constant: {mean: -0.1039, spread: 0.0081, bounds: [-1, 1]}
  - name: swing_hamstrings_speed
    target: hamstrings
    sensor: com.forward_speed
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: 0.2575, spread: 0.058, bounds: [-10, 10]}
    offset: 1.25
