"""The body at one instant: where it is, what acts on it and how it accelerates. It knows no time step."""
