# Standing: a stretch reflex in each muscle, hips that right the trunk, and ankles that resist sway.
# The gains are Maegeri's own starting values.
name: balance
reflexes:
  - name: iliopsoas_stretch
    target: iliopsoas
    sensor: iliopsoas.length
    delay: 0.01
    gain: {mean: 1, spread: 0.2, bounds: [0, 10]}
    offset: {mean: 0.8, spread: 0.05, bounds: [0.3, 1.5]}
    constant: {mean: 0.02, spread: 0.02, bounds: [-1, 1]}
  - name: glut_max_stretch
    target: glut_max
    sensor: glut_max.length
    delay: 0.01
    gain: {mean: 1, spread: 0.2, bounds: [0, 10]}
    offset: {mean: 0.8, spread: 0.05, bounds: [0.3, 1.5]}
    constant: {mean: 0.02, spread: 0.02, bounds: [-1, 1]}
  - name: hamstrings_stretch
    target: hamstrings
    sensor: hamstrings.length
    delay: 0.015
    gain: {mean: 1, spread: 0.2, bounds: [0, 10]}
    offset: {mean: 0.8, spread: 0.05, bounds: [0.3, 1.5]}
    constant: {mean: 0.02, spread: 0.02, bounds: [-1, 1]}
  - name: vasti_stretch
    target: vasti
    sensor: vasti.length
    delay: 0.02
    gain: {mean: 1, spread: 0.2, bounds: [0, 10]}
    offset: {mean: 0.8, spread: 0.05, bounds: [0.3, 1.5]}
    constant: {mean: 0.02, spread: 0.02, bounds: [-1, 1]}
  - name: gastroc_stretch
    target: gastroc
    sensor: gastroc.length
    delay: 0.025
    gain: {mean: 1, spread: 0.2, bounds: [0, 10]}
    offset: {mean: 0.8, spread: 0.05, bounds: [0.3, 1.5]}
    constant: {mean: 0.02, spread: 0.02, bounds: [-1, 1]}
  - name: soleus_stretch
    target: soleus
    sensor: soleus.length
    delay: 0.035
    gain: {mean: 1, spread: 0.2, bounds: [0, 10]}
    offset: {mean: 0.8, spread: 0.05, bounds: [0.3, 1.5]}
    constant: {mean: 0.02, spread: 0.02, bounds: [-1, 1]}
  - name: tib_ant_stretch
    target: tib_ant
    sensor: tib_ant.length
    delay: 0.035
    gain: {mean: 1, spread: 0.2, bounds: [0, 10]}
    offset: {mean: 0.8, spread: 0.05, bounds: [0.3, 1.5]}
    constant: {mean: 0.02, spread: 0.02, bounds: [-1, 1]}
  - name: iliopsoas_lean
    target: iliopsoas
    sensor: pelvis_tilt
    delay: 0.05
    gain: {mean: 0.01, spread: 0.004, bounds: [-0.2, 0.2]}
  - name: iliopsoas_lean_speed
    target: iliopsoas
    sensor: pelvis_tilt.speed
    delay: 0.05
    gain: {mean: 0.002, spread: 0.0005, bounds: [-0.03, 0.03]}
  - name: glut_max_lean
    target: glut_max
    sensor: pelvis_tilt
    delay: 0.05
    gain: {mean: -0.01, spread: 0.004, bounds: [-0.2, 0.2]}
  - name: glut_max_lean_speed
    target: glut_max
    sensor: pelvis_tilt.speed
    delay: 0.05
    gain: {mean: -0.002, spread: 0.0005, bounds: [-0.03, 0.03]}
  - name: hamstrings_lean
    target: hamstrings
    sensor: pelvis_tilt
    delay: 0.05
    gain: {mean: -0.01, spread: 0.004, bounds: [-0.2, 0.2]}
  - name: hamstrings_lean_speed
    target: hamstrings
    sensor: pelvis_tilt.speed
    delay: 0.05
    gain: {mean: -0.002, spread: 0.0005, bounds: [-0.03, 0.03]}
  - name: soleus_sway
    target: soleus
    sensor: com.ahead
    delay: 0.1
    gain: {mean: 1, spread: 0.3, bounds: [-15, 15]}
  - name: soleus_sway_speed
    target: soleus
    sensor: com.speed
    delay: 0.1
    gain: {mean: 0.5, spread: 0.15, bounds: [-8, 8]}
  - name: tib_ant_sway
    target: tib_ant
    sensor: com.ahead
    delay: 0.1
    gain: {mean: -1, spread: 0.3, bounds: [-15, 15]}
  - name: tib_ant_sway_speed
    target: tib_ant
    sensor: com.speed
    delay: 0.1
    gain: {mean: -0.5, spread: 0.15, bounds: [-8, 8]}
