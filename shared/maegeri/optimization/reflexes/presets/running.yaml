# Running in the plane at about 3 m/s, for the nine muscles a leg of `walker2d`. With no other foot on the
# ground to relieve it, a leg leaves its stance once its foot is far enough behind. The means are where
# searches like that of examples/running.yaml led.
name: running
thresholds:
  load: {mean: 0.02189, spread: 0.0091, bounds: [0.001, 1]}
  late_stance: {mean: -0.1353, spread: 0.017, bounds: [-0.8, 0.8]}
  lift_off: {mean: -0.2397, spread: 0.016, bounds: [-0.8, 0.8]}
  landing: {mean: 0.06059, spread: 0.018, bounds: [-0.8, 0.8]}
reflexes:
  # The foot is lifted unless the calf is at work.
  - name: tib_ant_stretch
    target: tib_ant
    sensor: tib_ant.length
    rectify: false
    delay: 0.035
    gain: {mean: 0.5092, spread: 0.091, bounds: [-10, 10]}
    offset: 0.9
    constant: {mean: 0.7301, spread: 0.027, bounds: [-1, 1]}
  - name: tib_ant_against_soleus
    target: tib_ant
    sensor: soleus.force
    rectify: false
    delay: 0.035
    gain: {mean: -2.525, spread: 0.091, bounds: [-10, 10]}
  # In stance, force and stretch reflexes make a spring of the leg.
  - name: stance_soleus_force
    target: soleus
    sensor: soleus.force
    rectify: false
    delay: 0.035
    phases: [stance]
    gain: {mean: 1.26, spread: 0.084, bounds: [-10, 10]}
    constant: {mean: 0.3743, spread: 0.025, bounds: [-1, 1]}
  - name: stance_soleus_stretch
    target: soleus
    sensor: soleus.length
    rectify: false
    delay: 0.035
    phases: [stance]
    gain: {mean: 0.7031, spread: 0.084, bounds: [-10, 10]}
    offset: 0.9
  - name: stance_soleus_speed
    target: soleus
    sensor: com.forward_speed
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.1605, spread: 0.043, bounds: [-10, 10]}
    offset: 3
  - name: stance_gastroc_force
    target: gastroc
    sensor: gastroc.force
    rectify: false
    delay: 0.035
    phases: [stance]
    gain: {mean: 1.085, spread: 0.089, bounds: [-10, 10]}
    constant: {mean: 0.4198, spread: 0.027, bounds: [-1, 1]}
  - name: stance_vasti_force
    target: vasti
    sensor: vasti.force
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 0.1366, spread: 0.082, bounds: [-10, 10]}
    constant: {mean: 0.2649, spread: 0.026, bounds: [-1, 1]}
  - name: stance_vasti_stretch
    target: vasti
    sensor: vasti.length
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 3.689, spread: 0.13, bounds: [-10, 10]}
    offset: 0.75
  - name: stance_vasti_stretch_rate
    target: vasti
    sensor: vasti.speed
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 0.1448, spread: 0.012, bounds: [-10, 10]}
  - name: late_vasti
    target: vasti
    phases: [late_stance]
    constant: {mean: -0.4914, spread: 0.027, bounds: [-1, 1]}
  # The hip of the standing leg keeps the trunk upright.
  - name: stance_rect_fem_lean
    target: rect_fem
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.0248, spread: 0.0026, bounds: [-0.2, 0.2]}
    offset: -8
    constant: {mean: -0.08814, spread: 0.026, bounds: [-1, 1]}
  - name: stance_hamstrings_lean
    target: hamstrings
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.002006, spread: 0.0026, bounds: [-0.2, 0.2]}
    offset: -8
    constant: {mean: 0.9285, spread: 0.025, bounds: [-1, 1]}
  - name: stance_hamstrings_lean_rate
    target: hamstrings
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.009288, spread: 0.00034, bounds: [-0.2, 0.2]}
  - name: stance_hamstrings_stretch
    target: hamstrings
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [stance]
    gain: {mean: 2.763, spread: 0.092, bounds: [-10, 10]}
    offset: 1
  - name: stance_glut_max_lean
    target: glut_max
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.03249, spread: 0.0026, bounds: [-0.2, 0.2]}
    offset: -8
    constant: {mean: 0.5529, spread: 0.028, bounds: [-1, 1]}
  - name: stance_glut_max_lean_rate
    target: glut_max
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.005861, spread: 0.00036, bounds: [-0.2, 0.2]}
  - name: stance_glut_max_stretch
    target: glut_max
    sensor: glut_max.length
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 1.647, spread: 0.082, bounds: [-10, 10]}
    offset: 0.75
  - name: stance_iliopsoas_stretch
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 2.648, spread: 0.091, bounds: [-10, 10]}
    offset: 1
    constant: {mean: 0.7663, spread: 0.026, bounds: [-1, 1]}
  - name: stance_iliopsoas_lean
    target: iliopsoas
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.05721, spread: 0.0025, bounds: [-0.2, 0.2]}
    offset: -8
  # In swing, the leg folds and is thrown forward, and the hip extensors catch it.
  - name: swing_iliopsoas_stretch
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [lift_off, swing]
    gain: {mean: 4.186, spread: 0.18, bounds: [-10, 10]}
    offset: 0.9
    constant: {mean: 0.9873, spread: 0.027, bounds: [-1, 1]}
  - name: swing_iliopsoas_lean
    target: iliopsoas
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.05073, spread: 0.0026, bounds: [-0.2, 0.2]}
    offset: -8
  - name: swing_iliopsoas_lean_rate
    target: iliopsoas
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.004499, spread: 0.00035, bounds: [-0.2, 0.2]}
  - name: swing_iliopsoas_speed
    target: iliopsoas
    sensor: com.forward_speed
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: 0.6158, spread: 0.047, bounds: [-10, 10]}
    offset: 3
  - name: swing_iliopsoas_against_hamstrings
    target: iliopsoas
    sensor: hamstrings.length
    rectify: true
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: -4.344, spread: 0.17, bounds: [-10, 10]}
    offset: 0.8
  - name: swing_rect_fem_stretch
    target: rect_fem
    sensor: rect_fem.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing]
    gain: {mean: 0.2191, spread: 0.084, bounds: [-10, 10]}
    offset: 1.1
    constant: {mean: 0.3064, spread: 0.024, bounds: [-1, 1]}
  - name: swing_bifemsh
    target: bifemsh
    sensor: bifemsh.length
    rectify: false
    delay: 0.02
    phases: [lift_off, swing]
    gain: {mean: 0.9611, spread: 0.09, bounds: [-10, 10]}
    offset: 1
    constant: {mean: 0.5039, spread: 0.026, bounds: [-1, 1]}
  - name: swing_hamstrings_stretch
    target: hamstrings
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: 3.268, spread: 0.083, bounds: [-10, 10]}
    offset: 0.9
    constant: {mean: -0.3215, spread: 0.023, bounds: [-1, 1]}
  - name: swing_hamstrings_stretch_rate
    target: hamstrings
    sensor: hamstrings.speed
    rectify: true
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: 0.04236, spread: 0.012, bounds: [-10, 10]}
  - name: swing_glut_max_stretch
    target: glut_max
    sensor: glut_max.length
    rectify: false
    delay: 0.01
    phases: [lift_off, swing, landing]
    gain: {mean: 2.078, spread: 0.17, bounds: [-10, 10]}
    offset: 0.85
    constant: {mean: -0.09277, spread: 0.026, bounds: [-1, 1]}
  # Before it lands, the leg is drawn back and its extensors are made ready.
  - name: landing_iliopsoas
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [landing]
    gain: {mean: -1.586, spread: 0.17, bounds: [-10, 10]}
    offset: 0.8
    constant: {mean: 0.4307, spread: 0.027, bounds: [-1, 1]}
  - name: landing_vasti
    target: vasti
    sensor: vasti.length
    rectify: false
    delay: 0.02
    phases: [landing]
    gain: {mean: 1.423, spread: 0.083, bounds: [-10, 10]}
    offset: 0.75
    constant: {mean: 0.06232, spread: 0.025, bounds: [-1, 1]}
  - name: landing_hamstrings
    target: hamstrings
    phases: [landing]
    constant: {mean: 0.2707, spread: 0.025, bounds: [-1, 1]}
  - name: landing_glut_max
    target: glut_max
    phases: [landing]
    constant: {mean: 0.1654, spread: 0.026, bounds: [-1, 1]}
  - name: landing_soleus
    target: soleus
    phases: [landing]
    constant: {mean: -0.04235, spread: 0.026, bounds: [-1, 1]}
  - name: landing_gastroc
    target: gastroc
    phases: [landing]
    constant: {mean: -0.2158, spread: 0.026, bounds: [-1, 1]}
