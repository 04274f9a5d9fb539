"""The factors that a setup gives: by hand, or from the distances between markers."""

from typing import Literal, NamedTuple, cast

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import Fault, InputError, listed, unknown
from maegeri.ik.targets import Targets
from maegeri.mechanics.pose import Pose
from maegeri.model.model import Model
from maegeri.model.sides import side_of, without_side
from maegeri.scaling.setup import ScaleSetup, Size

Source = Literal["given", "marker pairs"]
_LEAST_DISTANCE = 1e-3  # m between the markers of a pair on the model


class Given(NamedTuple):
    factors: Array  # (bodies, 3), NaN along an axis that is not given
    sources: dict[str, Source]  # by body
    warnings: list[str]


def given_sizes(setup: ScaleSetup, recorded: Targets) -> Given:
    """`recorded` is the static trial, on the model as it is before scaling."""
    model = recorded.tree.model
    places = {body.name: place for place, body in enumerate(model.bodies)}
    given = Given(np.full((len(places), 3), np.nan), {}, [])
    for number, size in enumerate(setup.sizes):
        for name in set(size.segments) - places.keys():
            raise InputError([Fault(f"sizes[{number}].segments", unknown("segment", name, places))])
        factor = size.factor or _of_pairs(size, recorded)
        if isinstance(factor, str):
            given.warnings.append(f"{listed(size.segments)} cannot be measured by marker pairs: {factor}")
            continue
        axes = ["xyz".index(axis) for axis in size.axes]
        for name in size.segments:
            given.factors[places[name], axes] = np.broadcast_to(factor, 3)[axes]
            given.sources[name] = "given" if size.factor else "marker pairs"
    if setup.symmetric:
        _mirror(given, model)
    return given._replace(warnings=list(dict.fromkeys(given.warnings)))


def twins_of(model: Model) -> list[int]:
    """For each body, the place of the first that differs from it only in its side. That may be its own."""
    firsts: dict[tuple[str, bool], int] = {}
    keys = [(without_side(body.name), bool(side_of(body.name))) for body in model.bodies]
    return [firsts.setdefault(key, place) for place, key in enumerate(keys)]


def _mirror(given: Given, model: Model) -> None:
    """What is given for one side only holds for the other too."""
    for place, twin in enumerate(twins_of(model)):
        for own, other in ((place, twin), (twin, place)):
            is_open = np.isnan(given.factors[own])
            given.factors[own, is_open] = given.factors[other, is_open]
            if model.bodies[other].name in given.sources:
                given.sources.setdefault(model.bodies[own].name, given.sources[model.bodies[other].name])


def _of_pairs(size: Size, recorded: Targets) -> float | str:
    """The mean ratio of each pair's distance to that in the model's default pose, or why there is none."""
    places = {marker.name: place for place, marker in enumerate(recorded.markers)}
    if absent := sorted({name for pair in size.pairs for name in pair} - places.keys()):
        return f"the model or the trial lacks {listed(absent)}."
    on_model = Pose.default(recorded.tree).markers()
    ratios = []
    for first, second in size.pairs:
        apart = recorded.positions[:, places[first]] - recorded.positions[:, places[second]]
        distances = np.linalg.norm(apart[~np.isnan(apart[:, 0])], axis=1)
        expected = cast(float, (on_model[first] - on_model[second]).norm())
        if expected < _LEAST_DISTANCE or not distances.any():
            return f"{first} and {second} lie at one place, or are never seen together."
        ratios.append(distances.mean() / expected)
    return float(np.mean(ratios))
