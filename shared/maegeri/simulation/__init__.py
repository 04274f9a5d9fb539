"""The mechanics through time: the grid, the steppers, the channels and their recording."""
