"""ezc3d, in a process of its own.

It shares SWIG's table of types with OpenSim, which refuses lists of strings once ezc3d has used one.
"""

import multiprocessing

import numpy as np


def write(path, points, labels, rate, unit):
    """`points` is (frames, labels, 3)."""
    _apart(_write, path, points, labels, rate, unit)


def point_parameters(path):
    return _apart(_point_parameters, path)


def platforms(paths):
    """For each file, its plates' `force`, `center_of_pressure` and `Tz`, each (samples, 3) in its units."""
    return _apart(_platforms_of_each, paths)


def _apart(function, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def _write(path, points, labels, rate, unit):
    import ezc3d

    file = ezc3d.c3d()
    for name, value in {"RATE": [rate], "LABELS": labels, "UNITS": [unit]}.items():
        file["parameters"]["POINT"][name]["value"] = value
    by_axis = points.transpose(2, 1, 0)
    file["data"]["points"] = np.vstack([by_axis, np.ones_like(by_axis[:1])])
    file.write(str(path))


def _point_parameters(path):
    import ezc3d

    group = ezc3d.c3d(str(path))["parameters"]["POINT"]
    return {name: parameter["value"] for name, parameter in group.items() if "value" in parameter}


def _platforms(path):
    import ezc3d

    read = ezc3d.c3d(str(path), extract_forceplat_data=True)["data"]["platform"]
    return [{key: np.array(plate[key]).T for key in ("force", "center_of_pressure", "Tz")} for plate in read]


def _platforms_of_each(paths):
    return list(map(_platforms, paths))
