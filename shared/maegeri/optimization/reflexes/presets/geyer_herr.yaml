# The walking reflexes of Geyer and Herr (2010). The means are their gains, as SCONE's gait tutorial adapts
# them to a model like `walker`, with those of the trunk's lean converted to degrees.
name: geyer_herr
thresholds:
  load: {mean: 0.1, spread: 0.005, bounds: [0.001, 1]}
reflexes:
  - name: tibialis_stretch
    target: tib_ant
    sensor: tib_ant.length
    delay: 0.02
    gain: {mean: 1.1, spread: 0.055, bounds: [-6, 6]}
    offset: {mean: 0.71, spread: 0.02, bounds: [0, 2]}
  - name: tibialis_inhibition
    target: tib_ant
    sensor: soleus.force
    delay: 0.02
    gain: {mean: -0.3, spread: 0.015, bounds: [-6, 6]}
  - name: soleus_force
    target: soleus
    sensor: soleus.force
    delay: 0.02
    phases: [stance, lift_off]
    gain: {mean: 1.2, spread: 0.06, bounds: [-6, 6]}
  - name: gastrocnemius_force
    target: gastroc
    sensor: gastroc.force
    delay: 0.02
    phases: [stance, lift_off]
    gain: {mean: 1.1, spread: 0.055, bounds: [-6, 6]}
  - name: vasti_force
    target: vasti
    sensor: vasti.force
    delay: 0.01
    phases: [stance]
    gain: {mean: 1.15, spread: 0.057, bounds: [-6, 6]}
    constant: {mean: 0.09, spread: 0.01, bounds: [-1, 1]}
    unless:
      - {sensor: knee_angle, above: {mean: -10, spread: 0.5, bounds: [-40, 0]}}
      - {sensor: knee_angle.speed, above: 0}
  - name: hamstrings_lean
    target: hamstrings
    sensor: pelvis_tilt
    delay: 0.005
    phases: [stance]
    gain: {mean: -0.0333, spread: 0.0017, bounds: [-0.2, 0.2]}
    offset: {mean: -6, spread: 0.5, bounds: [-30, 20]}
    constant: {mean: 0.05, spread: 0.01, bounds: [-1, 1]}
  - name: hamstrings_lean_speed
    target: hamstrings
    sensor: pelvis_tilt.speed
    delay: 0.005
    phases: [stance]
    gain: {mean: -0.0044, spread: 0.00022, bounds: [-0.03, 0.03]}
  - name: gluteus_lean
    target: glut_max
    sensor: pelvis_tilt
    delay: 0.005
    phases: [stance]
    gain: {mean: -0.0333, spread: 0.0017, bounds: [-0.2, 0.2]}
    offset: {mean: -6, spread: 0.5, bounds: [-30, 20]}
    constant: {mean: 0.05, spread: 0.01, bounds: [-1, 1]}
  - name: gluteus_lean_speed
    target: glut_max
    sensor: pelvis_tilt.speed
    delay: 0.005
    phases: [stance]
    gain: {mean: -0.0044, spread: 0.00022, bounds: [-0.03, 0.03]}
  - name: iliopsoas_lean
    target: iliopsoas
    sensor: pelvis_tilt
    delay: 0.005
    phases: [stance]
    gain: {mean: 0.0333, spread: 0.0017, bounds: [-0.2, 0.2]}
    offset: {mean: -6, spread: 0.5, bounds: [-30, 20]}
    constant: {mean: 0.05, spread: 0.01, bounds: [-1, 1]}
  - name: iliopsoas_lean_speed
    target: iliopsoas
    sensor: pelvis_tilt.speed
    delay: 0.005
    phases: [stance]
    gain: {mean: 0.0044, spread: 0.00022, bounds: [-0.03, 0.03]}
  - name: iliopsoas_lift_off
    target: iliopsoas
    phases: [lift_off]
    constant: {mean: 0.25, spread: 0.01, bounds: [-1, 1]}
  - name: gluteus_lift_off
    target: glut_max
    phases: [lift_off]
    constant: {mean: -0.25, spread: 0.01, bounds: [-1, 1]}
  - name: iliopsoas_stretch
    target: iliopsoas
    sensor: iliopsoas.length
    delay: 0.005
    phases: [swing, landing]
    gain: {mean: 0.35, spread: 0.017, bounds: [-6, 6]}
    offset: {mean: 0.6, spread: 0.02, bounds: [0, 2]}
  - name: iliopsoas_swing_lean
    target: iliopsoas
    sensor: pelvis_tilt
    delay: 0.005
    phases: [swing, landing]
    gain: {mean: -0.02, spread: 0.001, bounds: [-0.2, 0.2]}
    offset: {mean: -6, spread: 0.5, bounds: [-30, 20]}
  - name: iliopsoas_inhibition
    target: iliopsoas
    sensor: hamstrings.length
    delay: 0.005
    phases: [swing, landing]
    gain: {mean: -4, spread: 0.2, bounds: [-12, 6]}
    offset: {mean: 0.85, spread: 0.02, bounds: [0, 2]}
  - name: hamstrings_force
    target: hamstrings
    sensor: hamstrings.force
    delay: 0.005
    phases: [swing, landing]
    gain: {mean: 0.65, spread: 0.033, bounds: [-6, 6]}
  - name: gluteus_force
    target: glut_max
    sensor: glut_max.force
    delay: 0.005
    phases: [swing, landing]
    gain: {mean: 0.4, spread: 0.02, bounds: [-6, 6]}
