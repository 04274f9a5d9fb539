# How does a walk change as its calves weaken? Each step goes on from the one before, and the first from a finished
# walk. First: maegeri run examples/gait.yaml --out results/gait
kind: study
name: Calf weakness
job: ../gait.yaml
set:
  warm_start: ../../results/gait
  stop.generations: 140
conditions:
  100% strength: {}
  80%: {overrides.muscles.soleus.max_force.times: 0.8, overrides.muscles.gastroc.max_force.times: 0.8}
  60%: {overrides.muscles.soleus.max_force.times: 0.6, overrides.muscles.gastroc.max_force.times: 0.6}
  45%: {overrides.muscles.soleus.max_force.times: 0.45, overrides.muscles.gastroc.max_force.times: 0.45}
  30%: {overrides.muscles.soleus.max_force.times: 0.3, overrides.muscles.gastroc.max_force.times: 0.3}
chain: true
