"""A trial's markers, matched to a model's and weighted."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import Fault, InputError, listed, unknown
from maegeri.formats.markers import upright
from maegeri.formats.markers.trial import METRES, Trial
from maegeri.formats.table import loose_name
from maegeri.ik.options import Options, Weights
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.model.skeleton import GROUND, Marker

_PLAUSIBLE_SIZE = 4.0  # times the model's, or a quarter of it
_FEWEST_AMONG_UNLABELLED = 6  # markers, enough for two segments
_REMEDY = (
    "Use a model whose markers are named like the recording's, or rename them. To go on with so few, give "
    "`--allow-few-markers`, or `allow_few_markers` in Python or a job."
)
_UNLABELLED = re.compile(r"(?:.*:)?(?:\*|point)\d+")  # as Vicon, and our own readers, name such points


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


def targets_of(tree: Tree, trial: Trial, options: Options) -> Targets:
    model, warnings, trial = tree.model, list(trial.warnings), trial.markers_only()
    if not model.markers:
        raise InputError("The model has no markers.")
    names = [marker.name for marker in model.markers]
    recorded = _recorded(names, trial, options.subject)
    columns = _match(names, trial, recorded, warnings)
    weights = _marker_weights(tree, options.weights, columns, warnings)
    markers = [marker for marker in model.markers if marker.name in columns and weights[marker.name] > 0]
    if not markers:
        raise InputError(
            f"{trial.name} has no data for any weighted marker of the model. It has {listed(trial.labels)}; "
            f"the model has {listed([marker.name for marker in model.markers])}."
        )
    wanted = [name for name, weight in weights.items() if weight > 0]
    if shortfall := _shortfall(trial.name, recorded, wanted, {m.name: columns[m.name] for m in markers}):
        if not options.allow_few_markers:
            raise InputError(f"{shortfall} {_REMEDY}")
        warnings.insert(0, f"{shortfall} A small error then says little about the pose.")
    positions = upright(trial, options.up).positions[:, [columns[marker.name] for marker in markers]]
    _check_size(tree, markers, positions, trial)
    used = np.array([weights[marker.name] for marker in markers])
    return Targets(
        tree, markers, trial.times, positions, used, *_pulls(tree, options.weights, warnings), warnings
    )


def _recorded(names: list[str], trial: Trial, subject: str | None) -> dict[int, str]:
    """The subject's markers that have data: each one's column, and its label without the subject's prefix."""
    samples = (~np.isnan(trial.positions[..., 0])).sum(axis=0)
    prefix = _subject_prefix(names, trial, subject)
    return {
        column: label.removeprefix(prefix)
        for column, label in enumerate(trial.labels)
        if samples[column] and (label.startswith(prefix) or ":" not in label)
    }


def _shortfall(source: str, recorded: dict[int, str], wanted: list[str], used: dict[str, int]) -> str | None:
    """The counts, if most markers of both sides find no match. Either side may well be part of the other."""
    columns = set(used.values())
    spare = [label for column, label in recorded.items() if column not in columns]
    if len(used) >= _FEWEST_AMONG_UNLABELLED:
        spare = [label for label in spare if not _UNLABELLED.fullmatch(label)]
    absent = [name for name in wanted if name not in used]
    if len(used) >= min(len(spare), len(absent)):
        return None
    return (
        f"Only {len(used)} of the {len(used) + len(spare)} markers in {source} can be used, and only "
        f"{len(used)} of the {len(wanted)} that the model and its weights ask for. The recording also has "
        f"{listed(spare)}. There is no match for {listed(absent)}."
    )


def _match(names: list[str], trial: Trial, recorded: dict[int, str], warnings: list[str]) -> dict[str, int]:
    """The trial's column for each name that is among the `recorded`."""
    samples = (~np.isnan(trial.positions[..., 0])).sum(axis=0)
    exact, loose = defaultdict(list), defaultdict(list)
    for column, label in recorded.items():
        exact[label].append(column)
        loose[_bare(label)].append(column)
    columns = {}
    for name in names:
        if found := exact.get(name) or loose.get(_bare(name)):
            columns[name] = max(found, key=samples.__getitem__)
            if len(found) > 1:
                warnings.append(
                    f"{trial.name} has {len(found)} markers named {name}; the most complete is used."
                )
    return columns


def _bare(label: str) -> str:
    return loose_name(label.rpartition(":")[2].strip())


def _subject_prefix(names: list[str], trial: Trial, subject: str | None) -> str:
    """What stands before the model's names in the trial's labels, such as `Anna:` or `S01_`."""
    wanted, matches = set(map(_bare, names)), Counter[str]()
    for label in dict.fromkeys(trial.labels):
        for cut in [0, *(separator.end() for separator in re.finditer(r"[:_. -]", label))]:
            if loose_name(label[cut:]) in wanted:
                matches[label[:cut]] += 1
                break
    subjects = {prefix.rstrip(":_. -"): prefix for prefix, count in matches.most_common() if prefix}
    if subject is not None:
        if subject not in subjects:
            raise InputError([Fault("subject", unknown("subject", subject, subjects))])
        return subjects[subject]
    (best, most), (second, fewer), *_ = [*matches.most_common(2), ("", 0), ("", 0)]
    if best and second and 2 * fewer > most:
        raise InputError(
            f"{trial.name} holds several subjects: {listed(list(subjects))}. Choose one as `subject`."
        )
    return best


def _marker_weights(
    tree: Tree, weights: Weights, columns: dict[str, int], warnings: list[str]
) -> dict[str, float]:
    """Of each of the model's markers, and of any other to which the weights give one."""
    model = tree.model
    bodies = [GROUND, *(body.name for body in model.bodies)]
    for name in weights.segments:
        if name not in bodies:
            raise InputError([Fault(f"weights.segments.{name}", unknown("segment", name, bodies))])
    names = {_bare(m.name): m.name for m in model.markers} | {m.name: m.name for m in model.markers}
    own = {
        names.get(name) or names.get(_bare(name), name): weight for name, weight in weights.markers.items()
    }
    each = {m.name: own.get(m.name, weights.default) * weights.segments.get(m.body, 1) for m in model.markers}
    if strangers := {name: weight for name, weight in own.items() if weight and name not in each}:
        warnings.append(f"The weights name markers that the model lacks: {', '.join(strangers)}.")
    if absent := [name for name, weight in each.items() if weight and name not in columns]:
        warnings.append(f"The trial has no data for these weighted markers: {', '.join(absent)}.")
    return each | strangers


def _pulls(tree: Tree, weights: Weights, warnings: list[str]) -> tuple[Array, Array]:
    free = {coordinate.name: place for place, coordinate in enumerate(tree.free)}
    pulls, values = np.zeros(len(free)), np.array(tree.pose({}))
    for name, pull in weights.coordinates.items():
        if name in free:
            pulls[free[name]] = pull.weight
            if pull.value is not None:
                values[free[name]] = pull.value * tree.si_factors[name]
        elif name not in tree.coordinates:
            warnings.append(f"The weights name a coordinate that the model lacks: {name}.")
    return pulls, values


def _check_size(tree: Tree, markers: list[Marker], positions: Array, trial: Trial) -> None:
    """Compares the distances from each marker to the next with the model's."""
    pose = Pose.default(tree)
    at_rest = [list(pose.point(marker.body, marker.location)) for marker in markers]
    expected = np.linalg.norm(np.diff(np.array(at_rest), axis=0), axis=1)
    measured = np.linalg.norm(np.diff(positions[:: len(positions) // 50 + 1], axis=1), axis=2)
    ratios = measured[:, expected > 0.01] / expected[expected > 0.01]
    if (ratios := ratios[~np.isnan(ratios)]).size and not 1 / _PLAUSIBLE_SIZE < np.median(
        ratios
    ) < _PLAUSIBLE_SIZE:
        ratio = max(float(np.median(ratios)), 1e-12)
        likely = min(METRES, key=lambda unit: abs(np.log(ratio * METRES[unit] / METRES[trial.unit])))
        raise InputError(
            f"The subject in {trial.name} is {ratio:.3g} times the model's size. The file was read in "
            f"{trial.unit}, so its unit is probably wrong: try `--units {likely}`."
        )
