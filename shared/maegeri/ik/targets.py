"""A trial's markers, matched to a model's and weighted."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import Fault, InputError, listed, unknown
from maegeri.formats.markers import upright
from maegeri.formats.markers.labels import bare_label, describe_shortfall, match_labels
from maegeri.formats.markers.trial import METRES, Trial
from maegeri.ik.freedoms import default_pose
from maegeri.ik.options import Options, Weights
from maegeri.mechanics.kinematics import Tree
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND, Marker

_PLAUSIBLE_SIZE = 4.0  # times the model's, or a quarter of it; a wrong unit is mostly off by ten or more
_FRAMES_MEASURED = 50  # at most, which is plenty for a median of the subject's size
_LEAST_SPAN = 0.01  # m; markers that are nearer to each other say nothing of the size
_LEAST_RATIO = 1e-12  # keeps the logarithm finite if all the markers coincide
_REMEDY = (
    "Use a model whose markers are named like the recording's, or rename them. To go on with so few, give "
    "`--allow-few-markers`, or `allow_few_markers` in Python or a job."
)


@dataclass(frozen=True, eq=False)
class Targets:
    """What the poses should fit, in SI units and the model's axes."""

    tree: Tree
    markers: list[Marker]
    times: Array
    positions: Array  # (frames, markers, 3), NaN where missing
    weights: Array  # (markers,)
    pulls: Array  # (free,): the weight with which each coordinate is drawn
    pulled_to: Array  # (free,)
    warnings: list[str]

    @cached_property
    def present(self) -> np.ndarray:
        """(frames, markers)."""
        return ~np.isnan(self.positions[..., 0])

    @cached_property
    def places_on(self) -> dict[str, list[int]]:
        """For each body with markers, their places among the `markers`."""
        places: dict[str, list[int]] = {}
        for place, marker in enumerate(self.markers):
            places.setdefault(marker.body, []).append(place)
        return places


def targets_of(tree: Tree, trial: Trial, options: Options) -> Targets:
    """Raises `InputError` if too few markers match, or if the subject's size shows a wrong unit."""
    model = tree.model
    trial = trial.markers_only()
    if not model.markers:
        raise InputError("The model has no markers.")
    names = [marker.name for marker in model.markers]
    matches = match_labels(names, trial, options.subject)
    weights = _marker_weights(model, options.weights)
    wanted = [name for name, weight in weights.items() if weight > 0]
    markers = [marker for marker in model.markers if marker.name in matches.columns and marker.name in wanted]
    used = [marker.name for marker in markers]
    if not used:
        raise InputError(
            f"{trial.name} has no data for any weighted marker of the model. It has {listed(trial.labels)}; "
            f"the model has {listed(names)}."
        )

    warnings = []
    shortfall = describe_shortfall(trial.name, matches, wanted, used)
    if shortfall:
        if not options.allow_few_markers:
            raise InputError(f"{shortfall} {_REMEDY}")
        warnings.append(f"{shortfall} A small error then says little about the pose.")

    positions = upright(trial, options.up).positions.take([matches.columns[name] for name in used], axis=1)
    _check_size(tree, markers, positions, trial)
    pulls = _pulls(tree, options.weights)
    warnings += trial.warnings
    warnings += matches.warnings
    warnings += _unused_weight_warnings(wanted, names, used)
    warnings += pulls.warnings
    return Targets(
        tree=tree,
        markers=markers,
        times=trial.times,
        positions=positions,
        weights=np.array([weights[name] for name in used]),
        pulls=pulls.weights,
        pulled_to=pulls.values,
        warnings=warnings,
    )


def _marker_weights(model: Model, weights: Weights) -> dict[str, float]:
    """Of each of the model's markers, and of any other to which the weights give one."""
    segments = [GROUND, *(body.name for body in model.bodies)]
    for name in weights.segments:
        if name not in segments:
            raise InputError([Fault(f"weights.segments.{name}", unknown("segment", name, segments))])

    model_names = {bare_label(marker.name): marker.name for marker in model.markers}
    model_names |= {marker.name: marker.name for marker in model.markers}
    given = {}
    for name, weight in weights.markers.items():
        model_name = model_names.get(name) or model_names.get(bare_label(name))
        given[model_name or name] = weight

    of_model = {
        marker.name: given.get(marker.name, weights.default) * weights.segments.get(marker.body, 1)
        for marker in model.markers
    }
    of_others = {name: weight for name, weight in given.items() if name not in of_model}
    return of_model | of_others


def _unused_weight_warnings(wanted: list[str], in_model: list[str], used: list[str]) -> list[str]:
    """Of the markers that have a weight and yet play no part."""
    not_in_model = [name for name in wanted if name not in in_model]
    not_in_trial = [name for name in wanted if name in in_model and name not in used]
    warnings = []
    if not_in_model:
        warnings.append(f"The weights name markers that the model lacks: {', '.join(not_in_model)}.")
    if not_in_trial:
        warnings.append(f"The trial has no data for these weighted markers: {', '.join(not_in_trial)}.")
    return warnings


class _Pulls(NamedTuple):
    weights: Array  # (free,)
    values: Array  # (free,), in radians and metres
    warnings: list[str]


def _pulls(tree: Tree, weights: Weights) -> _Pulls:
    """A pull on a locked or coupled coordinate is passed over."""
    places = {coordinate.name: place for place, coordinate in enumerate(tree.free)}
    pulls = _Pulls(weights=np.zeros(len(places)), values=np.array(tree.pose({})), warnings=[])
    for name, pull in weights.coordinates.items():
        if name in places:
            pulls.weights[places[name]] = pull.weight
            if pull.value is not None:
                pulls.values[places[name]] = pull.value * tree.si_factors[name]
        elif name not in tree.coordinates:
            pulls.warnings.append(f"The weights name a coordinate that the model lacks: {name}.")
    return pulls


def _check_size(tree: Tree, markers: list[Marker], positions: Array, trial: Trial) -> None:
    ratio = _size_ratio(tree, markers, positions)
    if ratio is None or 1 / _PLAUSIBLE_SIZE < ratio < _PLAUSIBLE_SIZE:
        return
    # The unit that would bring the ratio nearest to 1.
    likely = min(METRES, key=lambda unit: abs(np.log(ratio * METRES[unit] / METRES[trial.unit])))
    raise InputError(
        f"The subject in {trial.name} is {ratio:.3g} times the model's size. The file was read in "
        f"{trial.unit}, so its unit is probably wrong: try `--units {likely}`."
    )


@lru_cache(maxsize=16)
def _markers_at_rest(tree: Tree) -> dict[str, Array]:
    return {name: np.array(list(point)) for name, point in default_pose(tree).markers().items()}


def _size_ratio(tree: Tree, markers: list[Marker], positions: Array) -> float | None:
    """The subject's size over the model's, by the distance from each marker to the next. None if unknown."""
    at_rest = np.array([_markers_at_rest(tree)[marker.name] for marker in markers])
    expected = np.linalg.norm(np.diff(at_rest, axis=0), axis=1)
    stride = len(positions) // _FRAMES_MEASURED + 1
    measured = np.linalg.norm(np.diff(positions[::stride], axis=1), axis=2)
    far_apart = expected > _LEAST_SPAN
    ratios = measured[:, far_apart] / expected[far_apart]
    ratios = ratios[~np.isnan(ratios)]
    if ratios.size == 0:
        return None
    return max(float(np.median(ratios)), _LEAST_RATIO)
