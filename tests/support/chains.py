"""Deep trees: chains of hinges that hang from the ground."""


def chain(hinges, axes="z", stops=False):
    """Links of 5 cm, each turning about the next of the `axes`, and slightly bent so that they swing."""
    limited = {"range": [-7, 7], "stop": {"stiffness": 0.02, "damping": 2e-4}} if stops else {}
    return {
        "name": f"chain of {hinges}",
        "coordinates": [{"name": f"q{k}", "default": 5.0 * (-1) ** k + 1, **limited} for k in range(hinges)],
        "bodies": [
            {
                "name": f"link{k}",
                "parent": f"link{k - 1}" if k else "ground",
                "joint": {
                    "location": [0, -0.05 if k else 0, 0],
                    "rotations": [{"axis": axes[k % len(axes)], "coordinate": f"q{k}"}],
                },
                "mass": 0.2,
                "center_of_mass": [0, -0.025, 0],
                "inertia": [1e-3, 1e-3, 1e-3],
            }
            for k in range(hinges)
        ],
    }


def slow_job(hinges=200):
    """A search that compiles for seconds and then scores for a minute, in which nothing can interrupt it."""
    motor = {"name": "motor", "coordinate": "q0", "gain": 1}
    return {
        "model": chain(hinges, "xyz") | {"actuators": [motor]},
        "duration": 60,
        "accuracy": "fine",
        "encoding": {"kind": "spline", "points": 2},
        "objective": [{"kind": "hold", "coordinate": "q0", "target": 0}],
    }


def slow_simulation(number=0):
    """It compiles for seconds and then runs for a minute. Each number has to be traced anew."""
    model = chain(200, "xyz") | {"gravity": [0, -9 - number / 100, 0]}
    return {"model": model, "duration": 300, "interval": 1, "accuracy": "fine"}
