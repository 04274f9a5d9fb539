"""How each part of the mechanics gets from one time of the grid to the next."""
