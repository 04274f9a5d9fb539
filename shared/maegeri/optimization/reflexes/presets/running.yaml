# Running in the plane at about 3 m/s, for the nine muscles a leg of `walker2d`. With no other foot on the
# ground to relieve it, a leg leaves its stance once its foot is far enough behind. The means are where
# searches like that of examples/running.yaml led.
name: running
thresholds:
  load: {mean: 0.0381, spread: 0.0091, bounds: [0.001, 1]}
  late_stance: {mean: -0.1859, spread: 0.017, bounds: [-0.8, 0.8]}
  lift_off: {mean: -0.2588, spread: 0.016, bounds: [-0.8, 0.8]}
  landing: {mean: 0.08354, spread: 0.018, bounds: [-0.8, 0.8]}
reflexes:
  # The foot is lifted unless the calf is at work.
  - name: tib_ant_stretch
    target: tib_ant
    sensor: tib_ant.length
    rectify: false
    delay: 0.035
    gain: {mean: 0.4205, spread: 0.091, bounds: [-10, 10]}
    offset: 0.9
    constant: {mean: 0.6602, spread: 0.027, bounds: [-1, 1]}
  - name: tib_ant_against_soleus
    target: tib_ant
    sensor: soleus.force
    rectify: false
    delay: 0.035
    gain: {mean: -2.045, spread: 0.091, bounds: [-10, 10]}
  # In stance, force and stretch reflexes make a spring of the leg.
  - name: stance_soleus_force
    target: soleus
    sensor: soleus.force
    rectify: false
    delay: 0.035
    phases: [stance]
    gain: {mean: 1.66, spread: 0.084, bounds: [-10, 10]}
    constant: {mean: 0.284, spread: 0.025, bounds: [-1, 1]}
  - name: stance_soleus_stretch
    target: soleus
    sensor: soleus.length
    rectify: false
    delay: 0.035
    phases: [stance]
    gain: {mean: 0.8746, spread: 0.084, bounds: [-10, 10]}
    offset: 0.9
  - name: stance_soleus_speed
    target: soleus
    sensor: com.forward_speed
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.3558, spread: 0.043, bounds: [-10, 10]}
    offset: 3
  - name: stance_gastroc_force
    target: gastroc
    sensor: gastroc.force
    rectify: false
    delay: 0.035
    phases: [stance]
    gain: {mean: 1.562, spread: 0.089, bounds: [-10, 10]}
    constant: {mean: 0.3974, spread: 0.027, bounds: [-1, 1]}
  - name: stance_vasti_force
    target: vasti
    sensor: vasti.force
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 0.135, spread: 0.082, bounds: [-10, 10]}
    constant: {mean: 0.1943, spread: 0.026, bounds: [-1, 1]}
  - name: stance_vasti_stretch
    target: vasti
    sensor: vasti.length
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 3.554, spread: 0.13, bounds: [-10, 10]}
    offset: 0.75
  - name: stance_vasti_stretch_rate
    target: vasti
    sensor: vasti.speed
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 0.1113, spread: 0.012, bounds: [-10, 10]}
  - name: late_vasti
    target: vasti
    phases: [late_stance]
    constant: {mean: -0.3079, spread: 0.027, bounds: [-1, 1]}
  # The hip of the standing leg keeps the trunk upright.
  - name: stance_rect_fem_lean
    target: rect_fem
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.02558, spread: 0.0026, bounds: [-0.2, 0.2]}
    offset: -8
    constant: {mean: -0.08693, spread: 0.026, bounds: [-1, 1]}
  - name: stance_hamstrings_lean
    target: hamstrings
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.007207, spread: 0.0026, bounds: [-0.2, 0.2]}
    offset: -8
    constant: {mean: 0.6546, spread: 0.025, bounds: [-1, 1]}
  - name: stance_hamstrings_lean_rate
    target: hamstrings
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.007147, spread: 0.00034, bounds: [-0.2, 0.2]}
  - name: stance_hamstrings_stretch
    target: hamstrings
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [stance]
    gain: {mean: 2.497, spread: 0.092, bounds: [-10, 10]}
    offset: 1
  - name: stance_glut_max_lean
    target: glut_max
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.04034, spread: 0.0026, bounds: [-0.2, 0.2]}
    offset: -8
    constant: {mean: 0.329, spread: 0.028, bounds: [-1, 1]}
  - name: stance_glut_max_lean_rate
    target: glut_max
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.006266, spread: 0.00036, bounds: [-0.2, 0.2]}
  - name: stance_glut_max_stretch
    target: glut_max
    sensor: glut_max.length
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 1.416, spread: 0.082, bounds: [-10, 10]}
    offset: 0.75
  - name: stance_iliopsoas_stretch
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 2.571, spread: 0.091, bounds: [-10, 10]}
    offset: 1
    constant: {mean: 0.8502, spread: 0.026, bounds: [-1, 1]}
  - name: stance_iliopsoas_lean
    target: iliopsoas
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.042, spread: 0.0025, bounds: [-0.2, 0.2]}
    offset: -8
  # In swing, the leg folds and is thrown forward, and the hip extensors catch it.
  - name: swing_iliopsoas_stretch
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [lift_off, swing]
    gain: {mean: 3.767, spread: 0.18, bounds: [-10, 10]}
    offset: 0.9
    constant: {mean: 0.9999, spread: 0.027, bounds: [-1, 1]}
  - name: swing_iliopsoas_lean
    target: iliopsoas
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.04048, spread: 0.0026, bounds: [-0.2, 0.2]}
    offset: -8
  - name: swing_iliopsoas_lean_rate
    target: iliopsoas
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.002527, spread: 0.00035, bounds: [-0.2, 0.2]}
  - name: swing_iliopsoas_speed
    target: iliopsoas
    sensor: com.forward_speed
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: 0.4148, spread: 0.047, bounds: [-10, 10]}
    offset: 3
  - name: swing_iliopsoas_against_hamstrings
    target: iliopsoas
    sensor: hamstrings.length
    rectify: true
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: -4.291, spread: 0.17, bounds: [-10, 10]}
    offset: 0.8
  - name: swing_rect_fem_stretch
    target: rect_fem
    sensor: rect_fem.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing]
    gain: {mean: -0.327, spread: 0.084, bounds: [-10, 10]}
    offset: 1.1
    constant: {mean: 0.2866, spread: 0.024, bounds: [-1, 1]}
  - name: swing_bifemsh
    target: bifemsh
    sensor: bifemsh.length
    rectify: false
    delay: 0.02
    phases: [lift_off, swing]
    gain: {mean: 1.567, spread: 0.09, bounds: [-10, 10]}
    offset: 1
    constant: {mean: 0.5242, spread: 0.026, bounds: [-1, 1]}
  - name: swing_hamstrings_stretch
    target: hamstrings
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: 3.195, spread: 0.083, bounds: [-10, 10]}
    offset: 0.9
    constant: {mean: -0.2777, spread: 0.023, bounds: [-1, 1]}
  - name: swing_hamstrings_stretch_rate
    target: hamstrings
    sensor: hamstrings.speed
    rectify: true
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: 0.02359, spread: 0.012, bounds: [-10, 10]}
  - name: swing_glut_max_stretch
    target: glut_max
    sensor: glut_max.length
    rectify: false
    delay: 0.01
    phases: [lift_off, swing, landing]
    gain: {mean: 1.304, spread: 0.17, bounds: [-10, 10]}
    offset: 0.85
    constant: {mean: -0.04418, spread: 0.026, bounds: [-1, 1]}
  # Before it lands, the leg is drawn back and its extensors are made ready.
  - name: landing_iliopsoas
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [landing]
    gain: {mean: -2.027, spread: 0.17, bounds: [-10, 10]}
    offset: 0.8
    constant: {mean: 0.4616, spread: 0.027, bounds: [-1, 1]}
  - name: landing_vasti
    target: vasti
    sensor: vasti.length
    rectify: false
    delay: 0.02
    phases: [landing]
    gain: {mean: 1.388, spread: 0.083, bounds: [-10, 10]}
    offset: 0.75
    constant: {mean: 0.1784, spread: 0.025, bounds: [-1, 1]}
  - name: landing_hamstrings
    target: hamstrings
    phases: [landing]
    constant: {mean: 0.2142, spread: 0.025, bounds: [-1, 1]}
  - name: landing_glut_max
    target: glut_max
    phases: [landing]
    constant: {mean: 0.1925, spread: 0.026, bounds: [-1, 1]}
  - name: landing_soleus
    target: soleus
    phases: [landing]
    constant: {mean: -0.02264, spread: 0.026, bounds: [-1, 1]}
  - name: landing_gastroc
    target: gastroc
    phases: [landing]
    constant: {mean: -0.1865, spread: 0.026, bounds: [-1, 1]}
