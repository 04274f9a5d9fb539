"""This checkout, the release, MuJoCo and OpenSim in turns. It draws the README's chart anew.

make .tools/myo-sim/installed
python -m benchmarks.comparison
"""

import statistics
from collections import defaultdict

from benchmarks.chart import bar_chart
from benchmarks.measuring import ROOT, peer_figures, show
from benchmarks.opensim_models import gentle_genomes, job_for, opensim_seconds
from benchmarks.sides import both_sides

_OURS, _RELEASE, _MUJOCO, _OPENSIM = "Maegeri", "Its last release", "MuJoCo (myolegs)", "OpenSim"
_COLOURS = {_OURS: "#0072b2", _RELEASE: "#8fc3e3", _MUJOCO: "#e69f00", _OPENSIM: "#8c8c8c"}
_WHOLE_BODY = "Rajagopal2016"
_MODELS = {"arm26": "6 muscles", "gait2392": "92 muscles", _WHOLE_BODY: "80 muscles"}
_LEGS = {
    "ms_per_simulated_second": "without contact",
    "ms_per_simulated_second_as_shipped": "as shipped",
    "ms_per_simulated_second_at_1_ms": "with contact and steps of 1 ms",
}
_DURATION = 0.5  # s
_CANDIDATES = 128
_ROUNDS = 5
_TURNS = 9  # of this checkout and the release, in each round


def _rounds(name: str) -> dict[str, list[float]]:
    """By simulator: milliseconds of one core for a simulated second."""
    job = job_for(name, _DURATION)
    genomes = gentle_genomes(job, _CANDIDATES)
    times = defaultdict(list)
    with both_sides() as (released, ours):
        for side in (released, ours):
            side(job=job, genomes=genomes.tolist())
        for genome in genomes[:_ROUNDS]:
            turns = [(ours()["seconds"], released()["seconds"]) for _ in range(_TURNS)]
            for label, seconds in zip((_OURS, _RELEASE), zip(*turns, strict=True), strict=True):
                times[label].append(1000 * statistics.median(seconds) / (_CANDIDATES * _DURATION))
            if name == _WHOLE_BODY:
                legs = peer_figures("-m", "benchmarks.peers.mujoco_legs")
                for key, variant in _LEGS.items():
                    times[f"{_MUJOCO} {variant}"].append(legs[key])
            times[_OPENSIM].append(1000 * opensim_seconds(name, _DURATION, genome) / _DURATION)
    return times


def main() -> None:
    groups = {}
    for name, muscles in _MODELS.items():
        times = _rounds(name)
        for label, own in times.items():
            show(f"{name}, {label}: milliseconds per simulated second", own, ",.2f")
            show("  times ours", [a / b for a, b in zip(own, times[_OURS], strict=True)], ",.1f")
        times[_MUJOCO] = times[f"{_MUJOCO} without contact"]  # as ours is
        groups[f"{name}, {muscles}"] = {key: statistics.median(times[key]) for key in _COLOURS if times[key]}
    title = "Milliseconds of one core for a simulated second"
    (ROOT / "docs" / "images" / "speed.svg").write_text(bar_chart(title, groups, _COLOURS))


if __name__ == "__main__":
    main()
