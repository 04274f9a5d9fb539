"""Refines a static fit on moving trials, whose joints show where they turn."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.ik.multistart import search
from maegeri.ik.solver import Solver
from maegeri.ik.targets import Targets
from maegeri.scaling.equations import Equations, Observations, trust_in
from maegeri.scaling.fitting import Fitted, fit, posed

_MOST_FRAMES = 36
_MOST_SLOPES = 20_000_000  # frames × (3·markers)², which bounds the memory
_FEWEST_FRAMES = 5
_MOSTLY_SEEN = 0.8  # of the markers that its trial ever shows at once
_FIXED_SPREAD = 1e-3
# A frame is left out, as where two markers are swapped, beyond so many times the better frames' RMS error.
_BAD_FACTOR = 3.0
_WORST_ERROR = 0.05  # m


def refined(
    observed: Observations, solver: Solver, static: Fitted, moving: Sequence[Targets]
) -> tuple[Fitted, int]:
    """And the number of moving frames that went into it. `solver` is the one for the static trial."""
    most = min(_MOST_FRAMES, _MOST_SLOPES // (3 * len(observed.targets.markers)) ** 2)
    frames = _chosen_frames(observed.targets, moving, most)
    if len(frames) < _FEWEST_FRAMES:
        return static, 0
    poses = _first_poses(observed, solver, static, frames)
    start = static.estimate._replace(q=np.vstack([static.estimate.q, poses]))
    observed = _settled(observed, static)
    together = _with_frames(observed, frames)
    start = posed(together, static.sizes, start, static.noise.placing)

    misses = Equations(together, static.sizes, start).misses[1:]
    errors = np.sqrt(3 * np.nanmean(misses * misses, axis=(1, 2)))
    fits = errors <= min(_BAD_FACTOR * np.quantile(errors, 0.25), _WORST_ERROR)
    if fits.sum() < _FEWEST_FRAMES:
        return static, 0
    start = start._replace(q=start.q[np.append(True, fits)])
    kept = frames[fits]
    return fit(_with_frames(observed, kept), static.sizes, start, static.noise.placing), len(kept)


def _settled(observed: Observations, static: Fitted) -> Observations:
    """Skin that slides would otherwise drag landmarks far away. A `fixed` marker is not to move at all."""
    trust = trust_in(static.estimate.shifts / (static.noise.placing * observed.spreads))
    spreads = observed.spreads / np.sqrt(np.minimum(trust, 1))[:, None]
    spreads[[marker.fixed for marker in observed.targets.markers]] = _FIXED_SPREAD
    return replace(observed, spreads=spreads, are_settled=True)


def _chosen_frames(static: Targets, moving: Sequence[Targets], most: int) -> Array:
    """(frames, markers, 3) of the static trial's markers, evenly from all frames that show most of theirs."""
    places = {marker.name: place for place, marker in enumerate(static.markers)}
    candidates = [np.empty((0, len(places), 3))]
    for trial in moving:
        own = [k for k, marker in enumerate(trial.markers) if marker.name in places]
        counts = trial.present[:, own].sum(axis=1)
        usable = _evenly(np.flatnonzero(counts > _MOSTLY_SEEN * counts.max()), most)
        positions = np.full((len(usable), len(places), 3), np.nan)
        positions[:, [places[trial.markers[k].name] for k in own]] = trial.positions[usable][:, own]
        candidates.append(positions)
    return _evenly(np.concatenate(candidates), most)


def _evenly(items: np.ndarray, most: int) -> np.ndarray:
    chosen = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return np.asarray(items[chosen])


def _with_frames(observed: Observations, frames: Array) -> Observations:
    positions = np.concatenate([observed.targets.positions, frames])
    times = np.arange(len(positions), dtype=float)
    return replace(observed, targets=replace(observed.targets, times=times, positions=positions))


def _first_poses(observed: Observations, solver: Solver, static: Fitted, frames: Array) -> Array:
    """Rough ones, on the model as it is before scaling, since that is compiled already.

    A subject who is free in space is brought to the model's size for this, about each frame's middle.
    """
    size = float(np.median(static.factors)) if observed.freedoms.root_body else 1.0
    middles = np.nanmean(frames, axis=1, keepdims=True)
    deviations = static.estimate.shifts / static.noise.placing
    targets = replace(
        observed.targets,
        times=np.arange(len(frames), dtype=float),
        positions=middles + (frames - middles) / size,
        weights=trust_in(deviations),
    )
    return search(solver.with_targets(targets), np.arange(len(frames))).q
