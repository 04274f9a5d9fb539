"""Virtual Muscle and Hill-type muscles: their curves, and the rates of their states."""
