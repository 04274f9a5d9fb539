"""Measured loads as forces of a model, so that a simulation can apply them."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import InputError, quoted
from maegeri.formats.loads import ExternalLoad, Loads
from maegeri.mechanics.whole_body import floor_contacts
from maegeri.model.curves import MAX_POINTS_IN_TIME
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND

_SLACK = 1e-6  # s, for times that were rounded


def with_loads(model: Model, given: Any, duration: Any) -> Model:
    """`given` is `Loads`, or has those as its `file`, and `from` which of their times the simulation starts.

    The loads take the place of the floor under the bodies that they act on, and under all beyond those.
    """
    options = dict(given) if isinstance(given, Mapping) else {"file": given}
    loads, start = options.pop("file", None), options.pop("from", None)
    if not isinstance(loads, Loads) or options or type(start) not in (int, float, type(None)):
        raise InputError("Name an ExternalLoads file, or give it as `file` with a time in seconds as `from`.")
    loads.check_bodies(model)
    if type(duration) not in (int, float):
        return model  # which is told of at its own key

    loaded = model.with_all_beyond(load.body for load in loads.items if load.body not in (None, GROUND))
    replaced = [c.name for c in model.contacts if c.body in loaded and c.name in floor_contacts(model)]
    document = model.to_dict()
    document["contacts"] = [contact for contact in document["contacts"] if contact["name"] not in replaced]
    forces = [_prescribed(load, loads.source, start, duration) for load in loads.items]
    return Model.parse_stored(document | {"forces": [*document.get("forces", []), *forces]})


def _prescribed(load: ExternalLoad, source: str, start: float | None, duration: float) -> dict[str, Any]:
    if load.body is None:
        raise InputError(
            f"{source} does not say which bodies its forces act on. Name them in an ExternalLoads file, "
            "such as `maegeri convert walk.c3d --out loads.xml` writes."
        )
    if {load.force_in, load.point_in} - {GROUND, load.body}:
        raise InputError(
            f"Give the force {quoted(load.name)} in the ground's frame, or in that of its own body."
        )
    times = load.times - (load.times[0] if start is None else start)
    if not (times[0] <= _SLACK and times[-1] >= duration - _SLACK):
        raise InputError(
            f"{source} runs from {load.times[0]:g} to {load.times[-1]:g} s, which does not cover "
            f"{duration:g} s from {load.times[0] - times[0]:g} s."
        )
    rows = slice(max(np.searchsorted(times, 0) - 1, 0), np.searchsorted(times, duration) + 1)
    if len(times[rows]) > MAX_POINTS_IN_TIME:
        raise InputError(f"A simulation takes at most {MAX_POINTS_IN_TIME:,} rows of {source}.")

    def curves(vectors: Array) -> list[dict[str, Any]]:
        points = [np.column_stack([times[rows], values[rows]]).tolist() for values in vectors.T]
        return [{"spline": own, "interpolation": "linear"} for own in points]

    steady = load.about_origin()
    return {
        "kind": "prescribed",
        "name": "load_" + re.sub(r"\W", "_", load.name)[:90],
        "body": load.body,
        "force": curves(steady.force),
        "torque": curves(steady.torque),
        "point": curves(steady.point) if steady.point.any() else [0, 0, 0],
        "force_in": "ground" if load.force_in == GROUND else "body",
        "point_in": "ground" if load.point_in == GROUND else "body",
    }
