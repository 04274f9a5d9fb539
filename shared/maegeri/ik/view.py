"""The report of inverse kinematics."""

import html
import math

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.formats.motion import Motion
from maegeri.ik.fitting import IkFindings
from maegeri.model.model import Model
from maegeri.report.plots import Figure, channel_plots, curve, plot
from maegeri.report.scene import Scene
from maegeri.report.staging import marker_scene
from maegeri.report.view import Table, View

_MOST_ROWS, _MOST_COLUMNS = 30, 600


def ik_view(findings: IkFindings, model: Model, motion: Motion, measured: Array) -> View:
    """The largest error means one thing throughout: from a marker as it was recorded, in any frame."""
    names = list(findings.markers)
    placed = np.stack(
        [np.column_stack([motion[f"marker/{n}/{axis}"] for axis in "xyz"]) for n in names], axis=1
    )
    distances = np.linalg.norm(measured - placed, axis=2)
    largest = dict(zip(names, np.fmax.reduce(distances, axis=0).tolist(), strict=True))
    frame, worst = np.unravel_index(np.nanargmax(distances), distances.shape)
    summary = (
        f"The model follows the markers to {_mm(findings.rms_error)} mm (RMS). The largest error is "
        f"{_mm(distances[frame, worst])} mm, of {names[worst]} at {motion['time'][frame]:.2f} s."
    )
    facts = {
        "Mean RMS error": _mm(findings.rms_error) + " mm",
        "Largest error": _mm(distances[frame, worst]) + " mm",
    }
    facts |= {"Frames": f"{findings.frames:,}", "Markers": str(len(findings.markers))}
    if second := findings.second_pass:
        facts["Before the second pass"] = _mm(second.rms_before) + " mm"
        facts["Its largest change"] = f"{second.largest_change:.2f}°"
    return View(
        title=findings.trial,
        about=f"{findings.model} · method {findings.method}",
        summary=summary,
        facts=facts,
        warnings=findings.warnings,
        movement="Fitted movement",
        legend="Measured markers are orange, and the model's blue.",
        scene=fit_scene(findings, model, motion, measured),
        motion_figures=[
            *(each.figure for each in channel_plots(model, motion)),
            _errors(findings, distances),
        ],
        other_figures=[_error_map(motion["time"], names, distances)],
        tables=_tables(findings, largest),
    )


def fit_scene(findings: IkFindings, model: Model, motion: Motion, measured: Array) -> Scene:
    return marker_scene(model, motion, list(findings.markers), measured)


def _errors(findings: IkFindings, distances: Array) -> Figure:
    errors = findings.errors
    lines = [
        curve(name, _peaks(np.array(errors.time)), _peaks(1000 * np.array(values, float)))
        for name, values in (("RMS", errors.rms), ("largest", np.fmax.reduce(distances, axis=1)))
    ]
    return plot("Marker error", "time (s)", "millimetres", lines)


def _error_map(times: Array, names: list[str], distances: Array) -> Figure:
    strips = {
        "type": "heatmap",
        "x": _peaks(times),
        "y": [html.escape(name) for name in names],
        "z": [_peaks(1000 * column) for column in distances.T],
        "zmin": 0,
        "colorscale": [[0, "#e0f2fe"], [1, "#c2410c"]],
        "colorbar": {"thickness": 10, "title": {"text": "mm"}},
        "hovertemplate": "%{y}: %{z} mm at %{x} s<extra></extra>",
    }
    figure = plot("Each marker's error (a gap is left blank)", "time (s)", "", [strips])
    figure["layout"]["height"] = 120 + 16 * len(names)
    figure["layout"]["margin"] |= {"l": 130, "r": 70}
    figure["layout"]["yaxis"] |= {"type": "category", "autorange": "reversed", "showgrid": False}
    return figure


def _peaks(values: Array) -> list[float | None]:
    """Thinned by keeping the largest of each stretch, so that a single bad frame still shows."""
    peaks = np.fmax.reduceat(values, np.arange(0, len(values), len(values) // _MOST_COLUMNS + 1))
    return [None if math.isnan(value) else float(f"{value:.6g}") for value in peaks.tolist()]


def _tables(findings: IkFindings, largest: dict[str, float]) -> list[Table]:
    skin = [
        [s.marker, s.coordinate, f"{s.correlation:.2f}", _mm(s.amplitude)]
        for s in findings.skin
        if s.is_clear
    ]
    joints = [
        [
            f"{d.parent} to {d.segment}",
            f"{d.angle:.1f} ({d.max_angle:.1f})",
            f"{_mm(d.gap)} ({_mm(d.max_gap)})",
            _spans(d.frames),
        ]
        for d in findings.disagreements
    ]
    markers = [
        [name, f"{m.weight:.3g}", _mm(m.rms), _mm(largest[name]), _offset(m.offset), str(m.missing)]
        for name, m in sorted(findings.markers.items(), key=lambda item: -item[1].rms)
    ]
    parts = [
        (
            "Unobservable coordinates",
            ["Coordinate", "Frames"],
            [[name, _spans(frames)] for name, frames in findings.unobservable.items()],
            "The markers present do not fix these, so their values there are not measurements.",
        ),
        (
            "Sudden jumps",
            ["Coordinate", "Time (s)", "Change"],
            [
                [jump.coordinate, f"{jump.time:.3f}", f"{jump.change:.3g}"]
                for jump in findings.jumps[:_MOST_ROWS]
            ],
            f"{len(findings.jumps)} in all.",
        ),
        (
            "Skin movement",
            ["Marker", "Moves with", "Correlation", "Travel (mm)"],
            skin,
            "A residual that follows a nearby angle. The fit spreads part of it to the neighbouring markers.",
        ),
        (
            "Free segments against the linked model",
            ["Joint", "Turn (°)", "Gap (mm)", "Large in frames"],
            joints,
            "RMS (and peak) of what the joint's constraint hides: a wrong model, skin movement, or laxity.",
        ),
        (
            "Markers",
            ["Marker", "Weight", "RMS (mm)", "Largest (mm)", "Mean x, y, z", "Gaps"],
            markers,
            "The RMS and the mean leave out frames that no pose fits, and follow any correction for the "
            "skin. The mean is in the segment's frame.",
        ),
    ]
    return [Table(*part) for part in parts if part[2]]


def _mm(metres: float) -> str:
    return f"{1000 * metres:.1f}"


def _offset(metres: list[float]) -> str:
    return ", ".join(map(_mm, metres))


def _spans(stretches: list[list[int]]) -> str:
    shown = [str(first) if first == last else f"{first}–{last}" for first, last in stretches[:6]]
    return ", ".join(shown + ["…"] * (len(stretches) > 6))
