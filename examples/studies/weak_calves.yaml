# How does a walk change as its calves weaken? Each step goes on from the one before, beginning at full strength.
kind: study
name: Calf weakness
job: ../gait.yaml
conditions:
  100%: {}
  80%: {overrides.muscles.soleus.max_force.times: 0.8, overrides.muscles.gastroc.max_force.times: 0.8}
  60%: {overrides.muscles.soleus.max_force.times: 0.6, overrides.muscles.gastroc.max_force.times: 0.6}
  40%: {overrides.muscles.soleus.max_force.times: 0.4, overrides.muscles.gastroc.max_force.times: 0.4}
  20%: {overrides.muscles.soleus.max_force.times: 0.2, overrides.muscles.gastroc.max_force.times: 0.2}
chain: {stop: {generations: 200}}
