"""A run of the island model: regions evolve alone for an epoch, then meet at a barrier.

Everything here depends only on the plan, the state passed in and the objectives. However the work
is cut up, stored and resumed, the same seed gives the same run.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from maegeri.search.migration import Move
from maegeri.search.plan import Plan
from maegeri.search.region import NO_SOLUTION, Genomes, Objectives, Region, Solution, Space, Strategy
from maegeri.search.stopping import Tally

Evaluate = Callable[[Genomes], Objectives]
Island = tuple[Strategy, Region]
MOST_FINALISTS = 16
_MOST_FINALISTS_GENES = 200_000  # of all together, since they are stored with every barrier


@dataclass
class Run:
    """The state that a run keeps besides its regions'."""

    rng: np.random.Generator
    epoch: int = 0  # barriers passed
    best: Solution = NO_SOLUTION
    best_epoch: int = 0
    attempt_best: float = math.inf  # since the last restart
    attempt_best_epoch: int = 0
    stopped_by: str | None = None
    finalists: list[Solution] = field(
        default_factory=list
    )  # the best that regions have put forward, in order

    def consider(self, solution: Solution) -> None:
        """Equal objectives count as copies of one solution."""
        if solution.objective == math.inf or any(solution.objective == f.objective for f in self.finalists):
            return
        self.finalists.append(solution)
        self.finalists.sort(key=lambda finalist: finalist.objective)
        del self.finalists[min(MOST_FINALISTS, _MOST_FINALISTS_GENES // len(solution.genome)) :]

    def tally(self, plan: Plan, seconds: float) -> Tally:
        generations = self.epoch * plan.migration.interval
        return Tally(
            self.best.objective,
            generations * plan.population,
            generations,
            self.epoch - self.best_epoch,
            seconds,
        )

    def next_barrier(self, plan: Plan) -> int:
        """The generation at which the current epoch ends."""
        return (self.epoch + 1) * plan.migration.interval


class Barrier(NamedTuple):
    """What happened at the end of an epoch."""

    epoch: int
    best: float  # of the run so far
    region_bests: list[float]  # since the last restart, before migration
    moves: list[Move]
    traffic: list[tuple[int, int]]  # each region's arrivals and accepted migrants so far


def start_run(plan: Plan, number: int) -> Run:
    """Run `number` of a plan. Its random numbers do not depend on how many runs there are."""
    return Run(_stream(plan, number, 0))


def start_region(plan: Plan, run: int, place: int) -> Region:
    return Region(_stream(plan, run, 1 + place))


def _stream(plan: Plan, *key: int) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(np.random.SeedSequence(plan.seed, spawn_key=key)))


def evolve(islands: Sequence[Island], space: Space, evaluate: Evaluate) -> None:
    """Takes each region one generation further. Their candidates are scored in one batch."""
    candidates = [strategy.ask(region, space) for strategy, region in islands]
    objectives, start = evaluate(np.concatenate(candidates)), 0
    for (strategy, region), own in zip(islands, candidates, strict=True):
        strategy.tell(region, own, objectives[start : start + len(own)])
        start += len(own)


def advance(plan: Plan, run: Run, regions: list[Region], seconds: float) -> Barrier:
    """Passes the barrier: keeps the best, migrates or restarts, and applies the stop rules.

    Stopping comes last and changes nothing else, so a run that is extended goes on exactly as one
    that never stopped.
    """
    run.epoch += 1
    region_bests = [region.best.objective for region in regions]
    leader = regions[region_bests.index(min(region_bests))].best
    if leader.objective < run.best.objective:
        run.best, run.best_epoch = leader, run.epoch
    if leader.objective < run.attempt_best:
        run.attempt_best, run.attempt_best_epoch = leader.objective, run.epoch
    for region in regions:
        run.consider(region.contender)

    moves = []
    if 0 < plan.restart.after <= run.epoch - run.attempt_best_epoch:
        # The best stays with the run. Put back in a region, it would lead straight to the same dead end.
        for region in regions:
            region.restart()
        run.attempt_best, run.attempt_best_epoch = math.inf, run.epoch
    else:
        moves = plan.migration.migrate(plan.strategies, regions, run.rng)
    run.stopped_by = plan.stop.rule_met(run.tally(plan, seconds))
    traffic = [(region.arrivals, region.accepted) for region in regions]
    return Barrier(run.epoch, run.best.objective, region_bests, moves, traffic)
