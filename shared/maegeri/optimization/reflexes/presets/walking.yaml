# Walking in the plane, with nine muscles a leg and two states: stance and swing. The design and delays
# follow SCONE's gait tutorial (T. Geijtenbeek). The means are where searches of examples/gait.yaml led from
# that tutorial's gains, so they have never seen a normal curve.
name: walking
thresholds:
  load: {mean: 0.1637, spread: 0.007, bounds: [0.001, 1]}
reflexes:
  # At the ankle, each muscle answers its own length and force, and is inhibited by its antagonists.
  - name: tib_ant_stretch
    target: tib_ant
    sensor: tib_ant.length
    rectify: false
    delay: 0.035
    gain: {mean: 0.6415, spread: 0.012, bounds: [-10, 10]}
    offset: {mean: 0.481, spread: 0.007, bounds: [0, 2]}
  - name: tib_ant_force
    target: tib_ant
    sensor: tib_ant.force
    rectify: false
    delay: 0.035
    gain: {mean: 0.439, spread: 0.0084, bounds: [-10, 10]}
  - name: tib_ant_against_soleus
    target: tib_ant
    sensor: soleus.force
    rectify: false
    delay: 0.035
    gain: {mean: -0.9649, spread: 0.016, bounds: [-10, 10]}
  - name: tib_ant_against_gastroc
    target: tib_ant
    sensor: gastroc.force
    rectify: false
    delay: 0.035
    gain: {mean: -0.8865, spread: 0.013, bounds: [-10, 10]}
  - name: soleus_stretch
    target: soleus
    sensor: soleus.length
    rectify: false
    delay: 0.035
    gain: {mean: 0.3539, spread: 0.012, bounds: [-10, 10]}
    offset: {mean: 0.8556, spread: 0.0068, bounds: [0, 2]}
  - name: soleus_force
    target: soleus
    sensor: soleus.force
    rectify: false
    delay: 0.035
    gain: {mean: 1.136, spread: 0.015, bounds: [-10, 10]}
  - name: soleus_against_tib_ant
    target: soleus
    sensor: tib_ant.force
    rectify: false
    delay: 0.035
    gain: {mean: -0.7814, spread: 0.012, bounds: [-10, 10]}
  - name: gastroc_stretch
    target: gastroc
    sensor: gastroc.length
    rectify: false
    delay: 0.035
    gain: {mean: 0.6106, spread: 0.0077, bounds: [-10, 10]}
    offset: {mean: 0.8544, spread: 0.0068, bounds: [0, 2]}
  - name: gastroc_force
    target: gastroc
    sensor: gastroc.force
    rectify: false
    delay: 0.035
    gain: {mean: 0.8255, spread: 0.014, bounds: [-10, 10]}
  - name: gastroc_against_tib_ant
    target: gastroc
    sensor: tib_ant.force
    rectify: false
    delay: 0.035
    gain: {mean: -0.5484, spread: 0.012, bounds: [-10, 10]}
  # In stance, stretch reflexes make springs of the knee and the hip.
  - name: stance_vasti_stretch
    target: vasti
    sensor: vasti.length
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 2.145, spread: 0.031, bounds: [-10, 10]}
    offset: {mean: 0.6118, spread: 0.0052, bounds: [0, 2]}
  - name: stance_vasti_force
    target: vasti
    sensor: vasti.force
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 0.5954, spread: 0.015, bounds: [-10, 10]}
  - name: stance_iliopsoas_stretch
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 2.098, spread: 0.038, bounds: [-10, 10]}
    offset: {mean: 0.9296, spread: 0.0064, bounds: [0, 2]}
  - name: stance_rect_fem_stretch
    target: rect_fem
    sensor: rect_fem.length
    rectify: false
    delay: 0.015
    phases: [stance]
    gain: {mean: -0.05906, spread: 0.007, bounds: [-10, 10]}
    offset: {mean: 0.3935, spread: 0.007, bounds: [0, 2]}
  - name: stance_hamstrings_stretch
    target: hamstrings
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [stance]
    gain: {mean: 1.077, spread: 0.013, bounds: [-10, 10]}
    offset: {mean: 0.7567, spread: 0.0066, bounds: [0, 2]}
  - name: stance_bifemsh_force
    target: bifemsh
    sensor: bifemsh.force
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 0.2769, spread: 0.007, bounds: [-10, 10]}
  - name: stance_glut_max_stretch
    target: glut_max
    sensor: glut_max.length
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 0.3666, spread: 0.0091, bounds: [-10, 10]}
    offset: {mean: 0.9892, spread: 0.007, bounds: [0, 2]}
  # The hip of the standing leg keeps the trunk upright.
  - name: stance_hamstrings_lean
    target: hamstrings
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.02644, spread: 0.00035, bounds: [-0.2, 0.2]}
    offset: -6
  - name: stance_hamstrings_lean_rate
    target: hamstrings
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.002719, spread: 0.000077, bounds: [-0.2, 0.2]}
  - name: stance_glut_max_lean
    target: glut_max
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.01792, spread: 0.00036, bounds: [-0.2, 0.2]}
    offset: -6
  - name: stance_glut_max_lean_rate
    target: glut_max
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.0003716, spread: 0.00007, bounds: [-0.2, 0.2]}
  - name: stance_rect_fem_lean
    target: rect_fem
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.01171, spread: 0.00038, bounds: [-0.2, 0.2]}
    offset: -6
  - name: stance_iliopsoas_lean
    target: iliopsoas
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.005533, spread: 0.00037, bounds: [-0.2, 0.2]}
    offset: -6
  - name: stance_iliopsoas_lean_rate
    target: iliopsoas
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.0008318, spread: 0.00007, bounds: [-0.2, 0.2]}
  # In swing, the hip flexors throw the leg forward, further if the trunk leans, and the extensors catch it.
  - name: swing_iliopsoas_stretch
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [lift_off, swing, landing]
    gain: {mean: 1.176, spread: 0.017, bounds: [-10, 10]}
    offset: {mean: 0.6152, spread: 0.007, bounds: [0, 2]}
  - name: swing_iliopsoas_lean
    target: iliopsoas
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.03712, spread: 0.00036, bounds: [-0.2, 0.2]}
    offset: -6
  - name: swing_iliopsoas_lean_rate
    target: iliopsoas
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.003173, spread: 0.000077, bounds: [-0.2, 0.2]}
  - name: swing_iliopsoas_against_hamstrings
    target: iliopsoas
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: -1.937, spread: 0.051, bounds: [-10, 10]}
    offset: {mean: 0.6544, spread: 0.007, bounds: [0, 2]}
  - name: swing_rect_fem_stretch
    target: rect_fem
    sensor: rect_fem.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: 0.4524, spread: 0.0091, bounds: [-10, 10]}
    offset: {mean: 1.114, spread: 0.0069, bounds: [0, 2]}
  - name: swing_hamstrings_stretch
    target: hamstrings
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: 0.3462, spread: 0.007, bounds: [-10, 10]}
    offset: {mean: 1.066, spread: 0.007, bounds: [0, 2]}
  - name: swing_hamstrings_force
    target: hamstrings
    sensor: hamstrings.force
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: -0.1847, spread: 0.018, bounds: [-10, 10]}
  - name: swing_bifemsh_force
    target: bifemsh
    sensor: bifemsh.force
    rectify: false
    delay: 0.02
    phases: [lift_off, swing, landing]
    gain: {mean: 0.1479, spread: 0.007, bounds: [-10, 10]}
  - name: swing_glut_max_stretch
    target: glut_max
    sensor: glut_max.length
    rectify: false
    delay: 0.01
    phases: [lift_off, swing, landing]
    gain: {mean: 0.693, spread: 0.016, bounds: [-10, 10]}
    offset: {mean: 0.7811, spread: 0.0066, bounds: [0, 2]}
