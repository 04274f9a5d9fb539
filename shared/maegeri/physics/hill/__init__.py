"""Hill-type muscles: one time step, and the curves of each kind."""
