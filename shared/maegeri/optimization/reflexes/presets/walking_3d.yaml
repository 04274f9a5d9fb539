# Walking in three dimensions, with eleven muscles a leg: the reflexes of `walking`, and those that balance
# sideways. The standing leg's follow SCONE's H1922 example (T. Geijtenbeek). The means are where searches of
# examples/gait_3d.yaml led.
name: walking_3d
thresholds:
  load: {mean: 0.2337, spread: 0.006, bounds: [0.001, 1]}
reflexes:
  # At the ankle, each muscle answers its own length and force, and is inhibited by its antagonists.
  - name: tib_ant_stretch
    target: tib_ant
    sensor: tib_ant.length
    rectify: false
    delay: 0.035
    gain: {mean: 1.037, spread: 0.019, bounds: [-10, 10]}
    offset: {mean: 0.3726, spread: 0.012, bounds: [0, 2]}
  - name: tib_ant_force
    target: tib_ant
    sensor: tib_ant.force
    rectify: false
    delay: 0.035
    gain: {mean: 0.4478, spread: 0.015, bounds: [-10, 10]}
  - name: tib_ant_against_soleus
    target: tib_ant
    sensor: soleus.force
    rectify: false
    delay: 0.035
    gain: {mean: -1.475, spread: 0.028, bounds: [-10, 10]}
  - name: tib_ant_against_gastroc
    target: tib_ant
    sensor: gastroc.force
    rectify: false
    delay: 0.035
    gain: {mean: -0.748, spread: 0.021, bounds: [-10, 10]}
  - name: soleus_stretch
    target: soleus
    sensor: soleus.length
    rectify: false
    delay: 0.035
    gain: {mean: 0.7153, spread: 0.021, bounds: [-10, 10]}
    offset: {mean: 0.6537, spread: 0.012, bounds: [0, 2]}
  - name: soleus_force
    target: soleus
    sensor: soleus.force
    rectify: false
    delay: 0.035
    gain: {mean: 0.4258, spread: 0.026, bounds: [-10, 10]}
  - name: soleus_against_tib_ant
    target: soleus
    sensor: tib_ant.force
    rectify: false
    delay: 0.035
    gain: {mean: -1.079, spread: 0.02, bounds: [-10, 10]}
  - name: gastroc_stretch
    target: gastroc
    sensor: gastroc.length
    rectify: false
    delay: 0.035
    gain: {mean: 0.3421, spread: 0.014, bounds: [-10, 10]}
    offset: {mean: 0.7469, spread: 0.012, bounds: [0, 2]}
  - name: gastroc_force
    target: gastroc
    sensor: gastroc.force
    rectify: false
    delay: 0.035
    gain: {mean: 1.222, spread: 0.025, bounds: [-10, 10]}
  - name: gastroc_against_tib_ant
    target: gastroc
    sensor: tib_ant.force
    rectify: false
    delay: 0.035
    gain: {mean: -0.6248, spread: 0.02, bounds: [-10, 10]}
  # In stance, stretch reflexes make springs of the knee and the hip.
  - name: stance_vasti_stretch
    target: vasti
    sensor: vasti.length
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 2.271, spread: 0.052, bounds: [-10, 10]}
    offset: {mean: 0.61, spread: 0.012, bounds: [0, 2]}
  - name: stance_vasti_force
    target: vasti
    sensor: vasti.force
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 0.6092, spread: 0.025, bounds: [-10, 10]}
  - name: stance_iliopsoas_stretch
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 1.833, spread: 0.066, bounds: [-10, 10]}
    offset: {mean: 0.8255, spread: 0.012, bounds: [0, 2]}
  - name: stance_rect_fem_stretch
    target: rect_fem
    sensor: rect_fem.length
    rectify: false
    delay: 0.015
    phases: [stance]
    gain: {mean: 0.2807, spread: 0.012, bounds: [-10, 10]}
    offset: {mean: 0.5828, spread: 0.012, bounds: [0, 2]}
  - name: stance_hamstrings_stretch
    target: hamstrings
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [stance]
    gain: {mean: 0.6375, spread: 0.022, bounds: [-10, 10]}
    offset: {mean: 0.668, spread: 0.012, bounds: [0, 2]}
  - name: stance_bifemsh_force
    target: bifemsh
    sensor: bifemsh.force
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 0.2941, spread: 0.012, bounds: [-10, 10]}
  - name: stance_glut_max_stretch
    target: glut_max
    sensor: glut_max.length
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 0.5698, spread: 0.015, bounds: [-10, 10]}
    offset: {mean: 1.213, spread: 0.012, bounds: [0, 2]}
  # The hip of the standing leg keeps the trunk upright.
  - name: stance_hamstrings_lean
    target: hamstrings
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.02939, spread: 0.0006, bounds: [-0.2, 0.2]}
    offset: -6
  - name: stance_hamstrings_lean_rate
    target: hamstrings
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.004358, spread: 0.00012, bounds: [-0.2, 0.2]}
  - name: stance_glut_max_lean
    target: glut_max
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.0345, spread: 0.0006, bounds: [-0.2, 0.2]}
    offset: -6
  - name: stance_glut_max_lean_rate
    target: glut_max
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.001899, spread: 0.00012, bounds: [-0.2, 0.2]}
  - name: stance_rect_fem_lean
    target: rect_fem
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.03307, spread: 0.0006, bounds: [-0.2, 0.2]}
    offset: -6
  - name: stance_iliopsoas_lean
    target: iliopsoas
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.002288, spread: 0.0006, bounds: [-0.2, 0.2]}
    offset: -6
  - name: stance_iliopsoas_lean_rate
    target: iliopsoas
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.001304, spread: 0.00012, bounds: [-0.2, 0.2]}
  # In swing, the hip flexors throw the leg forward, further if the trunk leans, and the extensors catch it.
  - name: swing_iliopsoas_stretch
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [lift_off, swing, landing]
    gain: {mean: 1.539, spread: 0.03, bounds: [-10, 10]}
    offset: {mean: 0.6654, spread: 0.012, bounds: [0, 2]}
  - name: swing_iliopsoas_lean
    target: iliopsoas
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.03695, spread: 0.0006, bounds: [-0.2, 0.2]}
    offset: -6
  - name: swing_iliopsoas_lean_rate
    target: iliopsoas
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.003404, spread: 0.00012, bounds: [-0.2, 0.2]}
  - name: swing_iliopsoas_against_hamstrings
    target: iliopsoas
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: -1.305, spread: 0.085, bounds: [-10, 10]}
    offset: {mean: 0.7557, spread: 0.012, bounds: [0, 2]}
  - name: swing_rect_fem_stretch
    target: rect_fem
    sensor: rect_fem.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: 0.1822, spread: 0.016, bounds: [-10, 10]}
    offset: {mean: 1.257, spread: 0.012, bounds: [0, 2]}
  - name: swing_hamstrings_stretch
    target: hamstrings
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: 0.3603, spread: 0.012, bounds: [-10, 10]}
    offset: {mean: 1.153, spread: 0.012, bounds: [0, 2]}
  - name: swing_hamstrings_force
    target: hamstrings
    sensor: hamstrings.force
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: 0.2476, spread: 0.03, bounds: [-10, 10]}
  - name: swing_bifemsh_force
    target: bifemsh
    sensor: bifemsh.force
    rectify: false
    delay: 0.02
    phases: [lift_off, swing, landing]
    gain: {mean: 0.1435, spread: 0.012, bounds: [-10, 10]}
  - name: swing_glut_max_stretch
    target: glut_max
    sensor: glut_max.length
    rectify: false
    delay: 0.01
    phases: [lift_off, swing, landing]
    gain: {mean: 1.128, spread: 0.027, bounds: [-10, 10]}
    offset: {mean: 0.8473, spread: 0.012, bounds: [0, 2]}
  # The abductors and adductors of the standing leg keep the pelvis level.
  - name: stance_glut_med_stretch
    target: glut_med
    sensor: glut_med.length
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 2.303, spread: 0.085, bounds: [-10, 10]}
    offset: {mean: 0.6734, spread: 0.02, bounds: [0, 2]}
  - name: stance_glut_med_stretch_rate
    target: glut_med
    sensor: glut_med.speed
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 0.359, spread: 0.02, bounds: [-10, 10]}
  - name: stance_add_mag_stretch
    target: add_mag
    sensor: add_mag.length
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 1.335, spread: 0.065, bounds: [-10, 10]}
    offset: {mean: 0.9339, spread: 0.02, bounds: [0, 2]}
  - name: stance_add_mag_stretch_rate
    target: add_mag
    sensor: add_mag.speed
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 0.1126, spread: 0.01, bounds: [-10, 10]}
  - name: stance_glut_med_list
    target: glut_med
    sensor: body.pelvis.roll
    mirror: true
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.0232, spread: 0.0014, bounds: [-0.2, 0.2]}
  - name: stance_glut_med_list_rate
    target: glut_med
    sensor: body.pelvis.roll_rate
    mirror: true
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.001397, spread: 0.0002, bounds: [-0.2, 0.2]}
  - name: stance_add_mag_list
    target: add_mag
    sensor: body.pelvis.roll
    mirror: true
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.02078, spread: 0.0014, bounds: [-0.2, 0.2]}
  - name: stance_add_mag_list_rate
    target: add_mag
    sensor: body.pelvis.roll_rate
    mirror: true
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.0002361, spread: 0.0002, bounds: [-0.2, 0.2]}
  # Those of the swinging leg place the foot where it will catch a sideways fall, and steer towards +x.
  - name: swing_glut_med_stance_thigh
    target: glut_med
    sensor: other.body.femur.roll
    mirror: true
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: 0.008073, spread: 0.001, bounds: [-0.2, 0.2]}
    constant: {mean: -0.09578, spread: 0.01, bounds: [-1, 1]}
  - name: swing_glut_med_stance_thigh_rate
    target: glut_med
    sensor: other.body.femur.roll_rate
    mirror: true
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: 0.001769, spread: 0.00035, bounds: [-0.2, 0.2]}
  - name: swing_glut_med_adduction
    target: glut_med
    sensor: hip_adduction
    delay: 0.01
    phases: [lift_off, swing, landing]
    gain: {mean: 0.01235, spread: 0.0014, bounds: [-0.2, 0.2]}
  - name: swing_glut_med_adduction_rate
    target: glut_med
    sensor: hip_adduction.speed
    delay: 0.01
    phases: [lift_off, swing, landing]
    gain: {mean: -0.0004517, spread: 0.0002, bounds: [-0.2, 0.2]}
  - name: swing_glut_med_drift
    target: glut_med
    sensor: com.sideways_speed
    mirror: true
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: 0.332, spread: 0.05, bounds: [-10, 10]}
  - name: swing_glut_med_heading
    target: glut_med
    sensor: body.pelvis.yaw
    mirror: true
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.0004107, spread: 0.001, bounds: [-0.2, 0.2]}
  - name: swing_add_mag_stance_thigh
    target: add_mag
    sensor: other.body.femur.roll
    mirror: true
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.01852, spread: 0.001, bounds: [-0.2, 0.2]}
    constant: {mean: -0.09733, spread: 0.01, bounds: [-1, 1]}
  - name: swing_add_mag_stance_thigh_rate
    target: add_mag
    sensor: other.body.femur.roll_rate
    mirror: true
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.004507, spread: 0.00035, bounds: [-0.2, 0.2]}
  - name: swing_add_mag_adduction
    target: add_mag
    sensor: hip_adduction
    delay: 0.01
    phases: [lift_off, swing, landing]
    gain: {mean: -0.005907, spread: 0.0014, bounds: [-0.2, 0.2]}
  - name: swing_add_mag_adduction_rate
    target: add_mag
    sensor: hip_adduction.speed
    delay: 0.01
    phases: [lift_off, swing, landing]
    gain: {mean: -0.00135, spread: 0.0002, bounds: [-0.2, 0.2]}
  - name: swing_add_mag_drift
    target: add_mag
    sensor: com.sideways_speed
    mirror: true
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.2424, spread: 0.05, bounds: [-10, 10]}
  - name: swing_add_mag_heading
    target: add_mag
    sensor: body.pelvis.yaw
    mirror: true
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: 0.001524, spread: 0.001, bounds: [-0.2, 0.2]}
