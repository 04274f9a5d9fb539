# Does an ankle exoskeleton save energy? Both conditions go on from one finished walk and search for as long,
# so that the device gets no credit for further search. First: maegeri run examples/gait.yaml --out results/gait
kind: study
name: Ankle exoskeleton
job: ../gait.yaml
set:
  warm_start: ../../results/gait
  stop.generations: 160
conditions:
  - name: no device
  - name: exoskeleton
    add:
      bodies:
        - {name: cuff_r, parent: tibia_r, mass: 0.7, center_of_mass: [0, -0.3, 0]}
        - {name: cuff_l, parent: tibia_l, mass: 0.7, center_of_mass: [0, -0.3, 0]}
      actuators:  # up to 60 N m of plantarflexion
        - {name: exo_r, coordinate: ankle_angle_r, gain: -60, range: [0, 1], activation_time: 0.03}
        - {name: exo_l, coordinate: ankle_angle_l, gain: -60, range: [0, 1], activation_time: 0.03}
    encoding.controllers.1:  # it pushes off with the soleus
      name: device
      reflexes:
        - name: push_off
          target: exo
          sensor: soleus.force
          phases: [late_stance, lift_off]
          gain: {mean: 0.6, spread: 0.05, bounds: [0.5, 3]}  # left free, the search just turns it off
seeds: [1, 2, 3, 4, 5]
