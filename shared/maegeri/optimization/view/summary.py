"""What a solution did, in the sentence that its result opens with."""

from collections.abc import Mapping

from maegeri.formats.motion import Motion
from maegeri.optimization.task import Task
from maegeri.optimization.terms.hold import Hold
from maegeri.optimization.terms.reach import Reach
from maegeri.optimization.terms.strike import Strike
from maegeri.optimization.terms.term import Term
from maegeri.optimization.view.measures import unit_held, with_unit
from maegeri.optimization.view.numbers import shown
from maegeri.simulation.endings import Outcome

_MOST_DEEDS = 2  # more would not be read


def what_happened(task: Task, motion: Motion, verified: float | None, measures: Mapping[str, float]) -> str:
    """`verified` is the objective at `fine` accuracy, or None if the movement diverged."""
    if verified is None:
        return "The simulation diverged, so there is no movement to rely on."
    if motion.outcome == Outcome.FELL:
        return f"The body fell after {motion['time'][-1]:.3g} of the {task.duration:g} s."
    deeds = []
    for place, term in enumerate(task.terms):
        # A measure that several terms report has its term's place after its name.
        own = {name.removesuffix(f"[{place}]"): value for name, value in measures.items()}
        deeds.append(_deed(task, term, own))
    told = list(filter(None, deeds))[:_MOST_DEEDS]
    return " ".join(told) or f"The best movement scores {shown(verified)}, and lower is better."


def _deed(task: Task, term: Term, measures: Mapping[str, float]) -> str:
    """Empty for a term that only makes a movement cheaper or gentler."""
    match term, dict(measures):
        case Strike(), {"contact": 1, "contact_time": time, "contact_speed": speed}:
            return f"The strike hit its target after {time:.3g} s, at {speed:.3g} m/s."
        case Strike(), {"closest_distance": distance}:
            return f"The strike missed its target by {_length(distance - term.radius)}."
        case Reach(), {"distance": distance}:
            return f"The reach with {term.point_name} came within {_length(distance)} of its target."
        case Hold(), {"rms_error": error}:
            unit = unit_held(term, task)
            miss = with_unit(float(f"{error:.2g}"), unit)
            return (
                f"The {term.coordinate} was {miss} (RMS) from its target of {with_unit(term.target, unit)}."
            )
        case Term(kind="gait"), {"distance": distance, "speed": speed, **others}:
            cost = others.get("cost_of_transport")
            spent = f", for {cost:.2f} J/kg/m" if cost else ""
            return f"The body covered {distance:.1f} m at {speed:.2f} m/s{spent}."
        case Term(kind="jump"), {"jump_height": height}:
            return f"The centre of mass rose by {_length(height)}."
        case Term(kind="balance"), {"time_upright": seconds, "sway": sway}:
            return f"The body stayed up for {seconds:.3g} s, and swayed by up to {_length(sway)}."
        case Term(kind="track"), {"marker_error": error}:
            return f"The markers were {_length(error)} (RMS) from the recording."
        case Term(kind="track"), {"angle_error": error}:
            return f"The angles were {error:.2g}° (RMS) from the recording."
    return ""


def _length(metres: float) -> str:
    return f"{1000 * metres:.1f} mm" if abs(metres) < 0.01 else f"{100 * metres:.1f} cm"
