"""The textbook trade-offs, searched by Maegeri's regions and by pymoo's NSGA-II."""

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.indicators.hv import HV
from pymoo.optimize import minimize
from pymoo.problems import get_problem

import maegeri
from maegeri.optimization.front import MOST_POINTS
from maegeri.search.fronts import Standings, spread_out, unbeaten
from maegeri.search.islands import advance, evolve, start_region, start_run
from tests.support.samples import HOLD, thigh_job

PROBLEMS = ("zdt1", "zdt2", "zdt3", "dtlz2")


def hypervolume_ratio(name, evaluations, seed):
    """Ours over NSGA-II's, of 100 points each, up to 1.1 in each objective. Both get as many evaluations."""
    problem = get_problem(name)
    volume = HV(ref_point=np.full(problem.n_obj, 1.1))
    ours, used = _front(problem, evaluations, seed)
    return volume(ours) / volume(minimize(problem, NSGA2(MOST_POINTS), ("n_eval", used), seed=seed).F)


def _front(problem, evaluations, seed):
    """With the regions and migration that a job of so many real genes and objectives gets by default."""
    objectives = {f"f{k}": [HOLD] for k in range(problem.n_obj)}
    encoding = {"kind": "linear", "points": problem.n_var}
    plan = thigh_job(objective=[], objectives=objectives, encoding=encoding, seed=seed)
    job = maegeri.load_job(plan | {"stop": {"evaluations": evaluations}})

    def standings(genomes):
        return Standings(problem.evaluate(genomes), np.zeros(len(genomes))).table()

    run = start_run(job, 0)
    islands = [(strategy, start_region(job, 0, place)) for place, strategy in enumerate(job.strategies)]
    while not run.stopped_by:
        for _ in range(job.migration.interval):
            evolve(islands, job.space, standings)
        advance(job, run, [region for _, region in islands], 0)
    members = [member for strategy, region in islands for member in strategy.emigrants(region, strategy.size)]
    found = Standings.of(np.array([member.standing for member in members]))
    front = found.objectives[unbeaten(found)]
    return front[spread_out(front, MOST_POINTS)], run.tally(job, 0).evaluations
