"""Jobs, models and reference data that many tests share."""

import json
from pathlib import Path

import numpy as np

import maegeri

ROOT = Path(__file__).parents[2]
GOLDEN = ROOT / "tests" / "data" / "golden"
FAULTS = ROOT / "tests" / "data" / "faults"
INDEX = json.loads((GOLDEN / "index.json").read_text())
FIBER_TYPES = {"SS": "super-slow", "S": "slow", "F": "fast"}
HOLD = {"kind": "hold", "coordinate": "hip", "target": 10, "window": [0.75, 1.0]}


def golden(name):
    return np.genfromtxt(GOLDEN / INDEX[name]["file"], delimiter=",", names=True)


def thigh_job(**changes):
    encoding = {"kind": "pulses", "frequency": 40, "levels": 2}
    return {"model": "thigh", "duration": 1.0, "encoding": encoding, "objective": [HOLD]} | changes


def small_job(**changes):
    """Uneven regions of every kind of operator, which restart several times, in a fraction of a second."""
    regions = [
        {"size": 48, "selection": "roulette", "recombination": "discrete", "elites": 2},
        {"size": 21, "selection": "ranking", "recombination": "uniform"},
        {"size": 32, "selection": "truncation", "mutation": {"mutants": 8, "rate": 0.05}},
    ]
    search = {
        "regions": regions,
        "migration": {"interval": 3},
        "restart": {"after": 2},
        "stop": {"generations": 60},
    }
    return thigh_job(**(search | changes))


def thigh_with(**muscle):
    return {"base": "thigh", "muscles": [{"name": "rectus_femoris", **muscle}]}


def pulse_table(duration, **pulses):
    count = len(next(iter(pulses.values())))
    return {"time": np.arange(count) * duration / count, **pulses}


def golden_model(name):
    if name == "leg9_kick":
        return "leg9"
    if name == "free_fall":
        return maegeri.load_model("thigh").to_dict() | {"muscles": []}
    return thigh_with(
        units=[{"type": FIBER_TYPES[kind], "share": share} for kind, share in INDEX[name]["units"]]
    )


def golden_motion(name, accuracy):
    """Maegeri's answer to the case of a golden file."""
    entry, model = INDEX[name], golden_model(name)
    if name == "free_fall":
        return maegeri.simulate(
            model, entry["duration_s"], initial={"hip": entry["start_deg"]}, accuracy=accuracy
        )
    pulses = dict(zip(entry.get("muscles", ["rectus_femoris"]), np.atleast_2d(entry["pulses"]), strict=True))
    return maegeri.simulate(
        model, entry["duration_s"], pulse_table(entry["duration_s"], **pulses), accuracy=accuracy
    )


STRIKE = {"kind": "strike", "point": "ball", "target": [0.90, -0.40, 0], "radius": 0.05}
GRADED = {"muscles": {"all": {"units": 3}}}


def kick_job(*terms, **changes):
    encoding = {"kind": "pulses", "frequency": 40, "levels": 2}
    return {
        "model": "leg9",
        "duration": 0.5,
        "encoding": encoding,
        "objective": [*terms] or [STRIKE],
    } | changes


def real_job(**changes):
    """A region of each strategy on a graded thigh, which restart and trade migrants."""
    regions = [
        {"strategy": "cma", "size": 20},
        {"strategy": "de", "size": 16},
        {"size": 33, "recombination": "blend"},
    ]
    return small_job(
        **{"overrides": GRADED, "encoding": {"kind": "spline", "points": 8}, "regions": regions} | changes
    )


def drawn_job(**changes):
    """The same under draws of every kind."""
    disturbances = {
        "pushes": [{"body": "thigh", "force": [5, 0, 0], "start": 0.1}],
        "noise": {"base": 0.02, "interval": 0.05},
    }
    draws = {
        "per_candidate": 2,
        "start": {"angle": 3},
        "pushes": {"force": [10, 0, 0], "delay": 0.5},
        "noise": True,
        "model": {"bodies": {"thigh": {"mass": {"times": {"mean": 1, "spread": 0.05}}}}},
    }
    return real_job(**{"disturbances": disturbances, "draws": draws, "stop": {"generations": 15}} | changes)


def trade_off_job(**changes):
    """Holding the thigh up, against the effort of it."""
    objectives = {"error": [HOLD], "effort": [{"kind": "effort"}]}
    return thigh_job(**{"objective": [], "objectives": objectives, "stop": {"generations": 20}} | changes)
