"""How finely to cut a run's work. The cut never changes a result, so it follows measured cost."""

import math
from enum import StrEnum

from maegeri.queue.kind import SLICE_SECONDS
from maegeri.search.plan import Plan

BLOCK = 16
"""Candidates that fill the widest vectors of any processor; no share is smaller."""
SMALLEST_PART = 8
"""Those that fill a vector of AVX2. A thread, or a member of a team, gets no fewer."""
_EXCHANGE_SECONDS = 0.005  # for the members of a team to pass on their scores
_LARGEST_TEAM = 16  # each member reads what all others post
_ROUND_SECONDS = 0.03  # through the queue and the database, for one slice
_LONGEST_GENERATION = 2 * SLICE_SECONDS  # a slice can only end between generations
_TAPER = 0.9  # shares shrink from nearly 1 + this times their mean size to nearly 1 − this
_WORTHWHILE = 0.9  # a finer cut must promise this fraction of the time, or less


class Cut(StrEnum):
    """What one slice of a search is."""

    EPOCHS = "epochs"  # all regions of one run, barriers included
    TEAM = "team"  # the same on several workers, each of which scores a part of every generation
    REGION = "region"  # one region, up to its barrier
    SHARE = "share"  # some candidates of one generation, to be scored
    REPLAY = "replay"  # the job's best solution, at fine accuracy


def choose_cut(plan: Plan, cost: float | None, workers: int) -> Cut:
    """The kind of slice with which `workers` pass one epoch soonest, at `cost` seconds per evaluation."""
    if cost is None:
        return Cut.EPOCHS
    interval, count = plan.migration.interval, len(plan.regions)
    all_regions, largest = cost * plan.population, cost * max(region.size for region in plan.regions)

    as_epochs = interval * all_regions if all_regions <= _LONGEST_GENERATION else math.inf
    turns = math.ceil(count / min(workers, count))
    as_regions = max(interval * largest, turns * interval * all_regions / count) + turns * _ROUND_SECONDS
    as_regions = as_regions if largest <= _LONGEST_GENERATION else math.inf
    as_shares = interval * (max(all_regions / workers, cost * BLOCK) + (1 + count / workers) * _ROUND_SECONDS)

    # Like `as_epochs` this is infinite for long generations, since a leader may have to go on alone.
    as_team = as_epochs / team_size(plan, cost, workers) + interval * _EXCHANGE_SECONDS

    if as_team < _WORTHWHILE * min(as_epochs, as_regions, as_shares):
        return Cut.TEAM
    if as_shares < _WORTHWHILE * min(as_epochs, as_regions):
        return Cut.SHARE
    return Cut.REGION if as_regions < _WORTHWHILE * as_epochs else Cut.EPOCHS


def team_size(plan: Plan, cost: float | None, workers: int) -> int:
    """As many as still spend most of their time on scoring."""
    affordable = int((cost or 0.0) * plan.population / (2 * _EXCHANGE_SECONDS))
    return max(1, min(workers, affordable, plan.population // SMALLEST_PART, _LARGEST_TEAM))


def share_bounds(plan: Plan, place: int, candidates: int, cost: float, workers: int) -> list[int]:
    """Where to split the `candidates` of a region: into enough shares for every worker, none of them long."""
    size = plan.regions[place].size
    blocks = math.ceil(candidates / BLOCK)
    rounds = math.ceil(cost * plan.population / (workers * SLICE_SECONDS))
    count = min(blocks, math.ceil(rounds * workers * size / plan.population))
    if rounds == 1:
        return [BLOCK * (blocks * share // count) for share in range(1, count)]
    # All wait for the last share, so with several turns each they get shorter, and the workers end together.
    evenly = (share / count for share in range(1, count))
    ends = {round(blocks * x * (1 + _TAPER * (1 - x))) for x in evenly}
    return [BLOCK * end for end in sorted(ends) if 0 < end < blocks]


def usable_workers(plan: Plan, cost: float | None) -> int:
    """The most workers that one run could keep busy."""
    blocks = sum(math.ceil(region.size / BLOCK) for region in plan.regions)
    members = team_size(plan, cost, _LARGEST_TEAM)
    cut = choose_cut(plan, cost, max(blocks, members))
    if cut is Cut.TEAM:
        return members
    if cut is Cut.SHARE and cost is not None:
        # Beyond this, a worker would spend longer fetching its share than scoring it.
        return max(1, min(blocks, math.ceil(cost * plan.population / _ROUND_SECONDS)))
    return len(plan.regions) if cut is Cut.REGION else 1
