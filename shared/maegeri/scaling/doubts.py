"""What a user should hear of a scaled model."""

from collections.abc import Container, Mapping
from dataclasses import replace

import numpy as np

from maegeri.errors import listed
from maegeri.ik.fit import Fit
from maegeri.scaling.equations import Observations
from maegeri.scaling.fitting import Fitted, converged
from maegeri.scaling.given import Given, twins_of
from maegeri.scaling.result import SegmentSize
from maegeri.scaling.setup import ScaleSetup
from maegeri.scaling.sizes import Sizes

# Outside these factors, a misplaced marker is likelier than such a segment.
_LEAST_USUAL_FACTOR = 0.6
_MOST_USUAL_FACTOR = 1.5
_FAR = 0.04  # m from its place on the model, beyond which a marker spoils inverse kinematics
_CLEAR_DIFFERENCE = 3.0  # standard errors between the two sides
_LEAST_DIFFERENCE = 0.02  # of their size


def of_factors(segments: Mapping[str, SegmentSize]) -> list[str]:
    unusual = [
        f"{name} ({max(size.factors, key=lambda factor: abs(factor - 1)):.2f})"
        for name, size in segments.items()
        if not _LEAST_USUAL_FACTOR < min(size.factors) <= max(size.factors) < _MOST_USUAL_FACTOR
    ]
    if unusual:
        return [f"Check the markers of these segments, whose factors are unusual: {', '.join(unusual)}."]
    return []


def of_markers(static: Fit, strays: np.ndarray, moved: Container[str]) -> list[str]:
    """Of those that lie far from their places on the scaled model."""
    left: list[str] = []
    fixed: list[str] = []
    placed: list[str] = []
    for marker, distance, is_stray in zip(static.targets.markers, static.distances[0], strays, strict=True):
        named = f"{marker.name} ({100 * distance:.0f} cm)"
        if distance > _FAR and marker.name not in moved:
            (fixed if marker.fixed else left).append(named)
        elif distance > _FAR and is_stray:
            placed.append(named)
    warnings = []
    if left:
        warnings.append(
            "These markers stay far from where they were measured, which will spoil inverse kinematics: "
            f"{listed(left)}. Give `--move-markers` to place them."
        )
    if fixed:
        warnings.append(
            f"These markers are `fixed`, and stay far from where they were measured: {listed(fixed)}."
        )
    if placed:
        warnings.append(
            f"These markers were moved far, and said little of the sizes: {listed(placed)}. That is right "
            "for a cluster, but a bony landmark may be mislabelled."
        )
    return warnings


def of_symmetry(observed: Observations, fitted: Fitted, given: Given, setup: ScaleSetup) -> list[str]:
    """If the markers show clearly that the sides differ, which a symmetric fit hides."""
    model = fitted.sizes.model
    pairs = [(twin, place) for place, twin in enumerate(twins_of(model)) if twin != place]
    if not (setup.symmetric and pairs):
        return []
    sizes = Sizes.of(model, given.factors, setup.model_copy(update={"symmetric": False}))
    sizes = replace(sizes, raised=fitted.sizes.raised)
    start = fitted.estimate._replace(sizes=sizes.nearest(fitted.factors))
    apart = converged(observed, sizes, start, fitted.noise.placing)
    contrasts = np.array([sizes.means[first] - sizes.means[second] for first, second in pairs])
    differences = np.abs(contrasts @ (sizes.basis @ apart.estimate.sizes))
    is_clear = differences > np.maximum(_CLEAR_DIFFERENCE * apart.deviation_of(contrasts), _LEAST_DIFFERENCE)
    named = [
        f"{model.bodies[first].name} and {model.bodies[second].name} by {difference:.0%}"
        for (first, second), difference, shown in zip(pairs, differences, is_clear, strict=True)
        if shown
    ]
    if not named:
        return []
    return [
        f"Both sides are given the same size, but the markers say that they differ: {listed(named)}. If the "
        "subject's do, give `--asymmetric`, or `symmetric: false`."
    ]
