"""The locomotion examples, their stored solutions, and what a gait lab would say of a motion."""

import numpy as np

from maegeri.documents import read_document
from maegeri.optimization.judge import Judge
from tests.support.samples import ROOT


def example(name, **changes):
    return read_document(ROOT / "examples" / f"{name}.yaml") | changes


def geyer_herr(**changes):
    """A walk that needs none of the draws, the fitting and the presets of the examples."""
    return read_document(ROOT / "tests" / "data" / "jobs" / "geyer_herr.yaml") | changes


def stored_genome(name):
    return np.array(read_document(ROOT / "tests" / "data" / "solutions" / f"{name}.json")["genome"])


def at_means(job):
    return job.space.draw(np.random.default_rng(0), 1, spread=0)[0]


def survivors(result, count):
    """How many of `count` starts, nudged by 0.5° and 2 mm of height, go the whole time at `fine` accuracy."""
    judge, rng = Judge(result.job), np.random.default_rng(2024)
    angles = [c.name for c in result.job.model.coordinates if c.free and c.name in result.job.model.angles()]
    nudges = [
        {name: rng.normal(0, 0.5) for name in angles} | {"pelvis_ty": rng.normal(0, 0.002)}
        for _ in range(count)
    ]
    conditions = np.vstack([judge.conditions.nudged(nudge) for nudge in nudges])
    return int(judge.at_fine(np.tile(result.best.genome, (count, 1)), conditions).completed.sum())


def described(model, motion):
    """After the first two seconds. Ranges are (least, most) over all whole steps."""
    weight, times = 9.81 * sum(body.mass for body in model.bodies), motion["time"]
    strikes, stances, knees, peak = [], [], [], 0
    for side in "rl":
        own = [c.name for c in model.contacts if c.body.endswith(side) and c.against.body == "ground"]
        load = sum(motion[f"contact/{name}/force/y"] for name in own) / weight
        peak = max(peak, load.max())
        ons, offs = (times[1:][np.diff(1 * (load > 0.05)) == change] for change in (1, -1))
        for on, following in zip(ons[ons > 2], ons[ons > 2][1:], strict=False):
            off = offs[offs > on][0]
            strikes.append((on, side))
            stances.append((off - on) / (following - on))
            knees.append(-motion[f"knee_angle_{side}"][(times >= off) & (times <= following)].min())
    order = "".join(side for _, side in sorted(strikes))
    return {
        "seconds": times[-1],
        "speed": (motion["pelvis_tx"][-1] - motion["pelvis_tx"][0]) / times[-1],
        "alternating": len(order) > 6 and "rr" not in order and "ll" not in order,
        "stance": (min(stances, default=0), max(stances, default=0)),
        "knee": (min(knees, default=0), max(knees, default=0)),
        "peak": peak,
    }


def is_a_good_walk(gait):
    keeps_going = gait["seconds"] == 10 and gait["speed"] >= 1 and gait["alternating"]
    (least_stance, most_stance), (least_knee, most_knee) = gait["stance"], gait["knee"]
    return (
        keeps_going
        and 0.55 <= least_stance <= most_stance <= 0.68
        and 50 <= least_knee <= most_knee <= 75
        and gait["peak"] < 1.6
    )
