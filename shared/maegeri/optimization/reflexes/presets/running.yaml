# Running in the plane at about 3 m/s, with nine muscles a leg. With no other foot on the ground to relieve
# it, a leg leaves its stance once its foot is far enough behind. The means are where searches of
# examples/running.yaml led.
name: running
thresholds:
  load: {mean: 0.01866, spread: 0.01, bounds: [0.001, 1]}
  late_stance: {mean: -0.1708, spread: 0.02, bounds: [-0.8, 0.8]}
  lift_off: {mean: -0.2646, spread: 0.02, bounds: [-0.8, 0.8]}
  landing: {mean: 0.1315, spread: 0.02, bounds: [-0.8, 0.8]}
reflexes:
  # The foot is lifted unless the calf is at work.
  - name: tib_ant_stretch
    target: tib_ant
    sensor: tib_ant.length
    rectify: false
    delay: 0.035
    gain: {mean: 0.1493, spread: 0.1, bounds: [-10, 10]}
    offset: 0.9
    constant: {mean: 0.7051, spread: 0.03, bounds: [-1, 1]}
  - name: tib_ant_against_soleus
    target: tib_ant
    sensor: soleus.force
    rectify: false
    delay: 0.035
    gain: {mean: -1.697, spread: 0.1, bounds: [-10, 10]}
  # In stance, force and stretch reflexes make a spring of the leg, and the calf pushes less when it is too fast.
  - name: stance_soleus_force
    target: soleus
    sensor: soleus.force
    rectify: false
    delay: 0.035
    phases: [stance]
    gain: {mean: 1.68, spread: 0.1, bounds: [-10, 10]}
    constant: {mean: 0.2337, spread: 0.03, bounds: [-1, 1]}
  - name: stance_soleus_stretch
    target: soleus
    sensor: soleus.length
    rectify: false
    delay: 0.035
    phases: [stance]
    gain: {mean: 0.7897, spread: 0.1, bounds: [-10, 10]}
    offset: 0.9
  - name: stance_soleus_speed
    target: soleus
    sensor: com.forward_speed
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.3407, spread: 0.05, bounds: [-10, 10]}
    offset: 3
  - name: stance_gastroc_force
    target: gastroc
    sensor: gastroc.force
    rectify: false
    delay: 0.035
    phases: [stance]
    gain: {mean: 1.952, spread: 0.1, bounds: [-10, 10]}
    constant: {mean: 0.4158, spread: 0.03, bounds: [-1, 1]}
  - name: stance_vasti_force
    target: vasti
    sensor: vasti.force
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 0.4334, spread: 0.1, bounds: [-10, 10]}
    constant: {mean: 0.01408, spread: 0.03, bounds: [-1, 1]}
  - name: stance_vasti_stretch
    target: vasti
    sensor: vasti.length
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 3.571, spread: 0.15, bounds: [-10, 10]}
    offset: 0.75
  - name: stance_vasti_stretch_rate
    target: vasti
    sensor: vasti.speed
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 0.1365, spread: 0.015, bounds: [-10, 10]}
  - name: late_vasti
    target: vasti
    phases: [late_stance]
    constant: {mean: -0.139, spread: 0.03, bounds: [-1, 1]}
  # The hip of the standing leg keeps the trunk upright.
  - name: stance_rect_fem_lean
    target: rect_fem
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.03436, spread: 0.003, bounds: [-0.2, 0.2]}
    offset: -8
    constant: {mean: 0.02689, spread: 0.03, bounds: [-1, 1]}
  - name: stance_hamstrings_lean
    target: hamstrings
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.01209, spread: 0.003, bounds: [-0.2, 0.2]}
    offset: -8
    constant: {mean: 0.6262, spread: 0.03, bounds: [-1, 1]}
  - name: stance_hamstrings_lean_rate
    target: hamstrings
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.005979, spread: 0.0004, bounds: [-0.2, 0.2]}
  - name: stance_hamstrings_stretch
    target: hamstrings
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [stance]
    gain: {mean: 2.712, spread: 0.1, bounds: [-10, 10]}
    offset: 1
  - name: stance_glut_max_lean
    target: glut_max
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.03135, spread: 0.003, bounds: [-0.2, 0.2]}
    offset: -8
    constant: {mean: 0.1768, spread: 0.03, bounds: [-1, 1]}
  - name: stance_glut_max_lean_rate
    target: glut_max
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.005034, spread: 0.0004, bounds: [-0.2, 0.2]}
  - name: stance_glut_max_stretch
    target: glut_max
    sensor: glut_max.length
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 1.313, spread: 0.1, bounds: [-10, 10]}
    offset: 0.75
  - name: stance_iliopsoas_stretch
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 2.782, spread: 0.1, bounds: [-10, 10]}
    offset: 1
    constant: {mean: 0.8935, spread: 0.03, bounds: [-1, 1]}
  - name: stance_iliopsoas_lean
    target: iliopsoas
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.04167, spread: 0.003, bounds: [-0.2, 0.2]}
    offset: -8
  # In swing, the leg folds and is thrown forward, and the hip extensors catch it.
  - name: swing_iliopsoas_stretch
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [lift_off, swing]
    gain: {mean: 2.701, spread: 0.2, bounds: [-10, 10]}
    offset: 0.9
    constant: {mean: 0.9985, spread: 0.03, bounds: [-1, 1]}
  - name: swing_iliopsoas_lean
    target: iliopsoas
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.04152, spread: 0.003, bounds: [-0.2, 0.2]}
    offset: -8
  - name: swing_iliopsoas_lean_rate
    target: iliopsoas
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.000517, spread: 0.0004, bounds: [-0.2, 0.2]}
  - name: swing_iliopsoas_speed
    target: iliopsoas
    sensor: com.forward_speed
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: 0.4965, spread: 0.05, bounds: [-10, 10]}
    offset: 3
  - name: swing_iliopsoas_against_hamstrings
    target: iliopsoas
    sensor: hamstrings.length
    rectify: true
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: -3.352, spread: 0.2, bounds: [-10, 10]}
    offset: 0.8
  - name: swing_rect_fem_stretch
    target: rect_fem
    sensor: rect_fem.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing]
    gain: {mean: -0.2849, spread: 0.1, bounds: [-10, 10]}
    offset: 1.1
    constant: {mean: 0.2935, spread: 0.03, bounds: [-1, 1]}
  - name: swing_bifemsh
    target: bifemsh
    sensor: bifemsh.length
    rectify: false
    delay: 0.02
    phases: [lift_off, swing]
    gain: {mean: 1.534, spread: 0.1, bounds: [-10, 10]}
    offset: 1
    constant: {mean: 0.5457, spread: 0.03, bounds: [-1, 1]}
  - name: swing_hamstrings_stretch
    target: hamstrings
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: 2.973, spread: 0.1, bounds: [-10, 10]}
    offset: 0.9
    constant: {mean: -0.2748, spread: 0.03, bounds: [-1, 1]}
  - name: swing_hamstrings_stretch_rate
    target: hamstrings
    sensor: hamstrings.speed
    rectify: true
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: -0.005144, spread: 0.015, bounds: [-10, 10]}
  - name: swing_glut_max_stretch
    target: glut_max
    sensor: glut_max.length
    rectify: false
    delay: 0.01
    phases: [lift_off, swing, landing]
    gain: {mean: 2.052, spread: 0.2, bounds: [-10, 10]}
    offset: 0.85
    constant: {mean: -0.1526, spread: 0.03, bounds: [-1, 1]}
  # Before it lands, the leg is drawn back and its extensors are made ready.
  - name: landing_iliopsoas
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [landing]
    gain: {mean: -1.867, spread: 0.2, bounds: [-10, 10]}
    offset: 0.8
    constant: {mean: 0.2945, spread: 0.03, bounds: [-1, 1]}
  - name: landing_vasti
    target: vasti
    sensor: vasti.length
    rectify: false
    delay: 0.02
    phases: [landing]
    gain: {mean: 1.189, spread: 0.1, bounds: [-10, 10]}
    offset: 0.75
    constant: {mean: 0.2466, spread: 0.03, bounds: [-1, 1]}
  - name: landing_hamstrings
    target: hamstrings
    phases: [landing]
    constant: {mean: 0.2104, spread: 0.03, bounds: [-1, 1]}
  - name: landing_glut_max
    target: glut_max
    phases: [landing]
    constant: {mean: 0.2983, spread: 0.03, bounds: [-1, 1]}
  - name: landing_soleus
    target: soleus
    phases: [landing]
    constant: {mean: -0.05257, spread: 0.03, bounds: [-1, 1]}
  - name: landing_gastroc
    target: gastroc
    phases: [landing]
    constant: {mean: -0.1958, spread: 0.03, bounds: [-1, 1]}
