"""The static thigh: the simulator against its peers, a whole run against the simulator, and the search.

    python -m benchmarks.thigh [PEER_SCRIPT]

The peer script prints the CPU seconds that each peer takes for one simulated second of the thigh.
By default it is `benchmarks.peers.opensim_mujoco_thigh`.
"""

import json
import sys
from pathlib import Path

import maegeri
from benchmarks.measuring import evaluation_timer, example, peer_figures, show, timed_run

ROUNDS = 7


def against_peers(*peer: str | Path) -> None:
    """`peer` is what Python is given to run."""
    ours, rounds = evaluation_timer(example("static_thigh"), 200_000), []
    for _ in range(3):
        peers = peer_figures(*peer)
        rounds.append((ours(), peers))
    show("Problem.evaluate, microseconds", [1e6 * seconds for seconds, _ in rounds])
    for name in ("mujoco", "opensim"):
        show(
            f"  times the rate of {name}",
            [peers[f"{name}_s_per_sim"] / seconds for seconds, peers in rounds],
            ",.0f",
        )


def whole_run() -> None:
    job = example("static_thigh", stop={"evaluations": 1_000_000})
    ours = evaluation_timer(job, 300_000)
    first = timed_run(job, "--threads", "1")
    print(f"First run of a million evaluations, with no database yet: {first.seconds:.2f} s")
    rounds = [
        (ours(), timed_run(job, "--threads", "1"), timed_run(job, "--threads", "2")) for _ in range(ROUNDS)
    ]
    show("Later runs on one thread, seconds", [one.seconds for _, one, _ in rounds])
    show(
        "  share of the simulator's rate",
        [each * one.result["evaluations"] / one.seconds for each, one, _ in rounds],
    )
    show("  times faster on two threads", [one.seconds / two.seconds for _, one, two in rounds])
    show("  peak megabytes", [run.megabytes for _, *runs in rounds for run in runs], ".0f")
    print("  distinct results:", len({json.dumps(run.result["best"]) for _, *runs in rounds for run in runs}))


def search_quality() -> None:
    for name in ("static_thigh", "static_thigh_80"):
        for evaluations in (200_000, 500_000):
            jobs = [example(name, seed=seed, stop={"evaluations": evaluations}) for seed in range(1, 6)]
            verified = [maegeri.optimize(job).best.verified_objective or float("inf") for job in jobs]
            show(f"{name}, {evaluations:,} evaluations, seeds 1-5, verified objective", verified, ".4f")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        peer_script = Path(sys.argv[1])
        if not peer_script.exists():
            sys.exit(f"There is no peer script at {peer_script}.")
        against_peers(peer_script.resolve())
    else:
        against_peers("-m", "benchmarks.peers.opensim_mujoco_thigh")
    whole_run()
    search_quality()
