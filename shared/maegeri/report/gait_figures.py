"""Curves over the gait cycle."""

from collections.abc import Mapping

from maegeri.compiler.trace import Array
from maegeri.formats.motion import Motion
from maegeri.gait.strides import CYCLE, ground_force, over_cycle, strides
from maegeri.mechanics.whole_body import SIDES, floor_contacts
from maegeri.model.model import Model
from maegeri.report.plots import Figure, curve, plot, thinned


def ground_force_figures(model: Model, motion: Motion) -> list[Figure]:
    """Against time, for a model that can touch the floor."""
    feet = {
        name: side for name, side in zip(("right", "left"), SIDES, strict=True) if floor_contacts(model, side)
    }
    if not floor_contacts(model) or not any(model.gravity):
        return []
    times, sides = thinned(motion["time"]), feet or {"all": ""}
    curves = [curve(name, times, thinned(ground_force(model, motion, side))) for name, side in sides.items()]
    return [plot("Vertical ground force", "time (s)", "body weights", curves)]


def cycle_figures(model: Model, motion: Motion) -> list[Figure]:
    """The right leg's means over its strides, if it took any."""
    side = SIDES[0]
    if not any(model.gravity) or not (own := strides(model, motion, side)):
        return []
    toe_off = 100 * sum((s.toe_off - s.strike) / (s.next_strike - s.strike) for s in own) / len(own)

    def figure(title: str, unit: str, channels: Mapping[str, Array]) -> Figure:
        curves = [
            curve(n, CYCLE.tolist(), thinned(over_cycle(v, own).mean(axis=0))) for n, v in channels.items()
        ]
        made = plot(
            f"{title} over the gait cycle",
            f"% from right heel strike; mean of {len(own)} strides",
            unit,
            curves,
        )
        line = {"color": "#64748b", "width": 1, "dash": "dash"}
        made["layout"]["shapes"] = [
            {"type": "line", "x0": toe_off, "x1": toe_off, "yref": "paper", "y0": 0, "y1": 1, "line": line}
            | {"label": {"text": "toe-off", "textposition": "end", "textangle": 0, "yanchor": "bottom"}}
        ]
        return made

    angles = [
        name for name in model.coordinate_names if name in model.angles() and not name.endswith(SIDES[1])
    ]
    forces = {
        name: ground_force(model, motion, side, axis) for name, axis in (("vertical", "y"), ("forward", "x"))
    }
    activations = {name: motion[f"{name}/activation"] for name in model.muscle_names if name.endswith(side)}
    return [
        figure("Joint angles", "degrees", {name: motion[name] for name in angles}),
        figure("Ground force", "body weights", forces),
        figure("Activation", "fraction of full", activations),
    ]
