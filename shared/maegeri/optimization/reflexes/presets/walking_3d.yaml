# Walking in three dimensions, for the eleven muscles a leg of `walker3d`: the reflexes of `walking`, and
# those that balance sideways. The means are where searches like that of examples/gait_3d.yaml led.
name: walking_3d
thresholds:
  load: {mean: 0.07519, spread: 0.014, bounds: [0.001, 1]}
reflexes:
  # At the ankle, each muscle answers its own length and force, and is inhibited by its antagonists.
  - name: tib_ant_stretch
    target: tib_ant
    sensor: tib_ant.length
    rectify: false
    delay: 0.035
    gain: {mean: 0.6675, spread: 0.025, bounds: [-10, 10]}
    offset: {mean: 0.3696, spread: 0.014, bounds: [0, 2]}
  - name: tib_ant_force
    target: tib_ant
    sensor: tib_ant.force
    rectify: false
    delay: 0.035
    gain: {mean: 0.3399, spread: 0.018, bounds: [-10, 10]}
  - name: tib_ant_against_soleus
    target: tib_ant
    sensor: soleus.force
    rectify: false
    delay: 0.035
    gain: {mean: -0.7708, spread: 0.034, bounds: [-10, 10]}
  - name: tib_ant_against_gastroc
    target: tib_ant
    sensor: gastroc.force
    rectify: false
    delay: 0.035
    gain: {mean: -0.9977, spread: 0.03, bounds: [-10, 10]}
  - name: soleus_stretch
    target: soleus
    sensor: soleus.length
    rectify: false
    delay: 0.035
    gain: {mean: 0.4743, spread: 0.025, bounds: [-10, 10]}
    offset: {mean: 0.8539, spread: 0.013, bounds: [0, 2]}
  - name: soleus_force
    target: soleus
    sensor: soleus.force
    rectify: false
    delay: 0.035
    gain: {mean: 1.239, spread: 0.03, bounds: [-10, 10]}
  - name: soleus_against_tib_ant
    target: soleus
    sensor: tib_ant.force
    rectify: false
    delay: 0.035
    gain: {mean: -0.8189, spread: 0.027, bounds: [-10, 10]}
  - name: gastroc_stretch
    target: gastroc
    sensor: gastroc.length
    rectify: false
    delay: 0.035
    gain: {mean: 0.8853, spread: 0.017, bounds: [-10, 10]}
    offset: {mean: 0.8887, spread: 0.012, bounds: [0, 2]}
  - name: gastroc_force
    target: gastroc
    sensor: gastroc.force
    rectify: false
    delay: 0.035
    gain: {mean: 0.9302, spread: 0.029, bounds: [-10, 10]}
  - name: gastroc_against_tib_ant
    target: gastroc
    sensor: tib_ant.force
    rectify: false
    delay: 0.035
    gain: {mean: -0.7091, spread: 0.027, bounds: [-10, 10]}
  # In stance, stretch reflexes make springs of the knee and the hip.
  - name: stance_vasti_stretch
    target: vasti
    sensor: vasti.length
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 2.135, spread: 0.06, bounds: [-10, 10]}
    offset: {mean: 0.615, spread: 0.0065, bounds: [0, 2]}
  - name: stance_vasti_force
    target: vasti
    sensor: vasti.force
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 0.5434, spread: 0.031, bounds: [-10, 10]}
  - name: stance_iliopsoas_stretch
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 2.262, spread: 0.079, bounds: [-10, 10]}
    offset: {mean: 0.9138, spread: 0.011, bounds: [0, 2]}
  - name: stance_rect_fem_stretch
    target: rect_fem
    sensor: rect_fem.length
    rectify: false
    delay: 0.015
    phases: [stance]
    gain: {mean: -0.2816, spread: 0.014, bounds: [-10, 10]}
    offset: {mean: 0.3767, spread: 0.014, bounds: [0, 2]}
  - name: stance_hamstrings_stretch
    target: hamstrings
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [stance]
    gain: {mean: 1.111, spread: 0.027, bounds: [-10, 10]}
    offset: {mean: 0.8347, spread: 0.012, bounds: [0, 2]}
  - name: stance_bifemsh_force
    target: bifemsh
    sensor: bifemsh.force
    rectify: false
    delay: 0.02
    phases: [stance]
    gain: {mean: 0.2112, spread: 0.014, bounds: [-10, 10]}
  - name: stance_glut_max_stretch
    target: glut_max
    sensor: glut_max.length
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 0.4493, spread: 0.019, bounds: [-10, 10]}
    offset: {mean: 1.157, spread: 0.016, bounds: [0, 2]}
  # The hip of the standing leg keeps the trunk upright.
  - name: stance_hamstrings_lean
    target: hamstrings
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.03301, spread: 0.00077, bounds: [-0.2, 0.2]}
    offset: 2
  - name: stance_hamstrings_lean_rate
    target: hamstrings
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.003407, spread: 0.00016, bounds: [-0.2, 0.2]}
  - name: stance_glut_max_lean
    target: glut_max
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.01346, spread: 0.00082, bounds: [-0.2, 0.2]}
    offset: 2
  - name: stance_glut_max_lean_rate
    target: glut_max
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.001639, spread: 0.00014, bounds: [-0.2, 0.2]}
  - name: stance_rect_fem_lean
    target: rect_fem
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.01202, spread: 0.00079, bounds: [-0.2, 0.2]}
    offset: 2
  - name: stance_iliopsoas_lean
    target: iliopsoas
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.01284, spread: 0.00088, bounds: [-0.2, 0.2]}
    offset: 2
  - name: stance_iliopsoas_lean_rate
    target: iliopsoas
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.0003216, spread: 0.00016, bounds: [-0.2, 0.2]}
  # In swing, the hip flexors throw the leg forward, further if the trunk leans, and the extensors catch it.
  - name: swing_iliopsoas_stretch
    target: iliopsoas
    sensor: iliopsoas.length
    rectify: false
    delay: 0.01
    phases: [lift_off, swing, landing]
    gain: {mean: 1.114, spread: 0.033, bounds: [-10, 10]}
    offset: {mean: 0.6155, spread: 0.014, bounds: [0, 2]}
  - name: swing_iliopsoas_lean
    target: iliopsoas
    sensor: body.pelvis.pitch
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.03751, spread: 0.00081, bounds: [-0.2, 0.2]}
    offset: 2
  - name: swing_iliopsoas_lean_rate
    target: iliopsoas
    sensor: body.pelvis.pitch_rate
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.0006874, spread: 0.00018, bounds: [-0.2, 0.2]}
  - name: swing_iliopsoas_against_hamstrings
    target: iliopsoas
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: -1.545, spread: 0.1, bounds: [-10, 10]}
    offset: {mean: 0.5675, spread: 0.014, bounds: [0, 2]}
  - name: swing_rect_fem_stretch
    target: rect_fem
    sensor: rect_fem.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: 0.5364, spread: 0.017, bounds: [-10, 10]}
    offset: {mean: 1.278, spread: 0.016, bounds: [0, 2]}
  - name: swing_hamstrings_stretch
    target: hamstrings
    sensor: hamstrings.length
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: 0.6012, spread: 0.014, bounds: [-10, 10]}
    offset: {mean: 0.9824, spread: 0.014, bounds: [0, 2]}
  - name: swing_hamstrings_force
    target: hamstrings
    sensor: hamstrings.force
    rectify: false
    delay: 0.015
    phases: [lift_off, swing, landing]
    gain: {mean: -0.3558, spread: 0.042, bounds: [-10, 10]}
  - name: swing_bifemsh_force
    target: bifemsh
    sensor: bifemsh.force
    rectify: false
    delay: 0.02
    phases: [lift_off, swing, landing]
    gain: {mean: 0.341, spread: 0.014, bounds: [-10, 10]}
  - name: swing_glut_max_stretch
    target: glut_max
    sensor: glut_max.length
    rectify: false
    delay: 0.01
    phases: [lift_off, swing, landing]
    gain: {mean: 1.189, spread: 0.036, bounds: [-10, 10]}
    offset: {mean: 0.871, spread: 0.012, bounds: [0, 2]}
  # Without these, a body that is pushed forward takes ever quicker steps until it falls.
  - name: stance_soleus_speed
    target: soleus
    sensor: com.forward_speed
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.1725, spread: 0.087, bounds: [-10, 10]}
    offset: 1.25
  - name: stance_gastroc_speed
    target: gastroc
    sensor: com.forward_speed
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.5478, spread: 0.1, bounds: [-10, 10]}
    offset: 1.25
  - name: stance_hamstrings_speed
    target: hamstrings
    sensor: com.forward_speed
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.03454, spread: 0.1, bounds: [-10, 10]}
    offset: 1.25
  - name: swing_iliopsoas_speed
    target: iliopsoas
    sensor: com.forward_speed
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.2206, spread: 0.11, bounds: [-10, 10]}
    offset: 1.25
  - name: swing_vasti_speed
    target: vasti
    sensor: com.forward_speed
    delay: 0.05
    phases: [landing]
    gain: {mean: -0.2565, spread: 0.075, bounds: [-10, 10]}
    offset: 1.25
    constant: {mean: -0.06837, spread: 0.01, bounds: [-1, 1]}
  - name: swing_hamstrings_speed
    target: hamstrings
    sensor: com.forward_speed
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: 0.07075, spread: 0.074, bounds: [-10, 10]}
    offset: 1.25
  - name: stance_glut_med_force
    target: glut_med
    sensor: glut_med.force
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 0.09279, spread: 0.074, bounds: [-10, 10]}
    constant: {mean: 0.5446, spread: 0.029, bounds: [-1, 1]}
  - name: stance_glut_med_stretch_rate
    target: glut_med
    sensor: glut_med.speed
    rectify: false
    delay: 0.01
    phases: [stance]
    gain: {mean: 0.4256, spread: 0.033, bounds: [-10, 10]}
  - name: stance_glut_med_list
    target: glut_med
    sensor: body.pelvis.roll
    mirror: true
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.03997, spread: 0.0042, bounds: [-0.2, 0.2]}
  - name: stance_glut_med_list_rate
    target: glut_med
    sensor: body.pelvis.roll_rate
    mirror: true
    delay: 0.05
    phases: [stance]
    gain: {mean: -0.0004188, spread: 0.00061, bounds: [-0.2, 0.2]}
  - name: stance_add_mag_list
    target: add_mag
    sensor: body.pelvis.roll
    mirror: true
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.001951, spread: 0.0046, bounds: [-0.2, 0.2]}
    constant: {mean: -0.07889, spread: 0.029, bounds: [-1, 1]}
  - name: stance_add_mag_list_rate
    target: add_mag
    sensor: body.pelvis.roll_rate
    mirror: true
    delay: 0.05
    phases: [stance]
    gain: {mean: 0.004068, spread: 0.0006, bounds: [-0.2, 0.2]}
  # Those of the swinging leg place the foot where it will catch a sideways fall, and steer towards +x.
  - name: swing_glut_med_stance_thigh
    target: glut_med
    sensor: other.body.femur.roll
    mirror: true
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: 0.007799, spread: 0.0014, bounds: [-0.2, 0.2]}
    constant: {mean: 0.004631, spread: 0.014, bounds: [-1, 1]}
  - name: swing_glut_med_stance_thigh_rate
    target: glut_med
    sensor: other.body.femur.roll_rate
    mirror: true
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: 0.0001452, spread: 0.00055, bounds: [-0.2, 0.2]}
  - name: swing_glut_med_own_thigh
    target: glut_med
    sensor: body.femur.roll
    mirror: true
    delay: 0.02
    phases: [lift_off, swing, landing]
    gain: {mean: 0.02867, spread: 0.0031, bounds: [-0.2, 0.2]}
  - name: swing_glut_med_own_thigh_rate
    target: glut_med
    sensor: body.femur.roll_rate
    mirror: true
    delay: 0.02
    phases: [lift_off, swing, landing]
    gain: {mean: 0.002081, spread: 0.00044, bounds: [-0.2, 0.2]}
  - name: swing_glut_med_drift
    target: glut_med
    sensor: com.sideways_speed
    mirror: true
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: 0.5993, spread: 0.088, bounds: [-10, 10]}
  - name: swing_glut_med_heading
    target: glut_med
    sensor: body.pelvis.yaw
    mirror: true
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.001313, spread: 0.0014, bounds: [-0.2, 0.2]}
  - name: swing_add_mag_stance_thigh
    target: add_mag
    sensor: other.body.femur.roll
    mirror: true
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.005779, spread: 0.0016, bounds: [-0.2, 0.2]}
    constant: {mean: 0.004516, spread: 0.014, bounds: [-1, 1]}
  - name: swing_add_mag_stance_thigh_rate
    target: add_mag
    sensor: other.body.femur.roll_rate
    mirror: true
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: 0.0002334, spread: 0.00053, bounds: [-0.2, 0.2]}
  - name: swing_add_mag_own_thigh
    target: add_mag
    sensor: body.femur.roll
    mirror: true
    delay: 0.02
    phases: [lift_off, swing, landing]
    gain: {mean: -0.03303, spread: 0.0031, bounds: [-0.2, 0.2]}
  - name: swing_add_mag_own_thigh_rate
    target: add_mag
    sensor: body.femur.roll_rate
    mirror: true
    delay: 0.02
    phases: [lift_off, swing, landing]
    gain: {mean: -0.001614, spread: 0.00046, bounds: [-0.2, 0.2]}
  - name: swing_add_mag_drift
    target: add_mag
    sensor: com.sideways_speed
    mirror: true
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: -0.9393, spread: 0.09, bounds: [-10, 10]}
  - name: swing_add_mag_heading
    target: add_mag
    sensor: body.pelvis.yaw
    mirror: true
    delay: 0.05
    phases: [lift_off, swing, landing]
    gain: {mean: 0.003109, spread: 0.0014, bounds: [-0.2, 0.2]}
  - name: landing_glut_med
    target: glut_med
    phases: [landing]
    constant: {mean: 0.1128, spread: 0.016, bounds: [-1, 1]}
