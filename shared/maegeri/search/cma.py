"""CMA-ES with active covariance updates. Equation numbers are those of Hansen's CMA-ES tutorial.

The covariance's Cholesky factor L stands in for the tutorial's BD and C^½. Unlike eigenvectors, it is cheap
to compute with the same bits on every processor.
"""

import math
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from maegeri.documents import Count, Document, Number, Text
from maegeri.search.algebra import cholesky, lengths, product, solve_lower
from maegeri.search.folding import Array, directions, fold, unfold
from maegeri.search.inheritance import NEW, Lineage
from maegeri.search.population import MAX_REGION_SIZE
from maegeri.search.region import Genomes, Objectives, Region, Solution, Space

MAX_CMA_GENES = 1000  # the covariance has the square of this many entries
# Spreads at which the distribution has collapsed: in every direction, and in one against the widest.
_POINT, _FLAT = 1e-13, 1e-7


class _Rates(NamedTuple):
    weights: Array  # by rank; negative in the worse half
    mu_eff: float
    c_sigma: float
    d_sigma: float
    c_c: float
    c_1: float
    c_mu: float


@lru_cache(maxsize=64)
def _rates(n: int, size: int) -> _Rates:
    """The defaults of equations 49 to 58."""
    raw = np.array([math.log((size + 1) / 2 / rank) for rank in range(1, size + 1)])
    good, bad = raw[: size // 2], raw[size // 2 :]
    mu_eff, mu_eff_bad = good.sum() ** 2 / (good**2).sum(), bad.sum() ** 2 / (bad**2).sum()
    c_sigma = (mu_eff + 2) / (n + mu_eff + 5)
    d_sigma = 1 + 2 * max(0, math.sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma
    c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n)
    c_1 = 2 / ((n + 1.3) ** 2 + mu_eff)
    c_mu = min(1 - c_1, 2 * (0.25 + mu_eff - 2 + 1 / mu_eff) / ((n + 2) ** 2 + mu_eff))
    negative = min(1 + c_1 / c_mu, 1 + 2 * mu_eff_bad / (mu_eff + 2), (1 - c_1 - c_mu) / (n * c_mu))
    weights = np.concatenate([good / good.sum(), negative * bad / -bad.sum()])
    return _Rates(weights, mu_eff, c_sigma, d_sigma, c_c, c_1, c_mu)


@dataclass
class _Distribution:
    """The normal distribution of unfolded genomes. Each field is an array in the region's memory."""

    mean: Array
    sigma: Array
    covariance: Array
    factor: Array  # L, lower triangular, with LLᵀ the covariance as of the last decomposition
    p_sigma: Array
    p_c: Array
    updates: Array

    @staticmethod
    def around(mean: Array, sigma: float, scales: Array) -> "_Distribution":
        n = len(mean)
        return _Distribution(
            mean,
            np.array(sigma),
            np.diag(scales**2),
            np.diag(scales),
            np.zeros(n),
            np.zeros(n),
            np.array(0),
        )

    @staticmethod
    def of(region: Region) -> "_Distribution":
        return _Distribution(*(region.memory[field.name] for field in fields(_Distribution)))

    def has_collapsed(self) -> bool:
        widest = math.sqrt(self.covariance.diagonal().max())
        return bool(self.sigma * widest <= _POINT or self.factor.diagonal().min() <= _FLAT * widest)


class Cma(Document):
    """A region that is searched by CMA-ES, which samples from a normal distribution that it adapts.

    It needs real genes, and takes up to 1,000 of them.
    """

    strategy: Literal["cma"] = "cma"
    """`cma` selects this strategy."""

    size: Annotated[Count, Field(ge=4, le=MAX_REGION_SIZE)] = 32
    """The number of candidates that it samples and scores in each generation."""

    step: Annotated[Number, Field(gt=0, le=1)] = 0.3
    """The distribution's first standard deviation, where a gene runs from 0 to 1. For searched numbers, 0.3
    stands for their spreads as written.
    """

    aim: Text | None = None
    """In a trade-off, the name of the one objective that this region minimises. Leave it out in any other
    job.
    """

    def ask(self, region: Region, space: Space) -> Genomes:
        if not len(region.objectives) and len(region.genomes):
            region.memory["migrants"] = region.genomes[:1]  # inherited, and yet to be scored
        if not self.has_distribution(region):
            inherited = not len(region.objectives) and len(region.genomes)
            centre = region.genomes[0] if inherited else space.draw(region.rng, 1, spread=0)[0]
            region.memory |= vars(_Distribution.around(unfold(centre, centre), self.step, space.scales))
        shape = _Distribution.of(region)
        whitened = region.rng.standard_normal((self.size, space.size))  # 38
        steps = product(whitened, shape.factor.T)  # 39
        candidates = fold(shape.mean + shape.sigma * steps)  # 40

        migrants = region.memory.pop("migrants", np.empty(0))[: self.size // 4]
        if count := len(migrants):
            candidates[:count] = migrants
            steps[:count], whitened[:count] = _steps_towards(migrants, shape)
        region.memory |= {"steps": steps, "whitened": whitened, "injected": np.array(count)}
        return candidates

    def tell(self, region: Region, candidates: Genomes, objectives: Objectives) -> None:
        order, shape, memory = objectives.argsort(kind="stable"), _Distribution.of(region), region.memory
        is_migrant = order < memory["injected"]
        _update(shape, memory["steps"][order], memory["whitened"][order], is_migrant)
        # Once it has collapsed, only a new start can find anything more.
        region.memory = {} if shape.has_collapsed() else vars(shape)

        # The population is only there to be shown and to emigrate, so it keeps the best so far.
        candidates, objectives = candidates[order], objectives[order]
        if region.best.objective < objectives[0]:
            candidates = np.concatenate([[region.best.genome], candidates[:-1]])
            objectives = np.concatenate([[region.best.objective], objectives[:-1]])
        region.settle(candidates, objectives)
        region.generation += 1

    def centre(self, region: Region) -> Genomes:
        """The genome at the mean of the distribution that `ask` has drawn from."""
        return fold(_Distribution.of(region).mean)

    @staticmethod
    def has_distribution(region: Region) -> bool:
        return "mean" in region.memory

    @staticmethod
    def distribution_of(region: Region) -> dict[str, Array]:
        """Without whatever else its memory holds, such as scores that another job would not share."""
        return vars(_Distribution.of(region))

    def inherited(self, earlier: Region, centre: Array, lineage: Lineage, space: Space) -> dict[str, Array]:
        """The memory of a region that goes on from one with other genes, around the genome `centre`.

        Copied genes keep their covariance, and resampled ones their variance. New ones start afresh.
        """
        old, sources = _Distribution.of(earlier), lineage.sources
        slopes = lineage.slopes * directions(old.mean)[sources]
        carried = old.covariance[np.ix_(sources, sources)] * np.outer(slopes, slopes)
        is_fresh = (sources == NEW) | (slopes == 0)
        variances = np.where(is_fresh, np.square(self.step * space.scales / old.sigma), carried.diagonal())
        covariance = np.where(np.outer(lineage.is_copy, lineage.is_copy), carried, 0.0)
        np.fill_diagonal(covariance, variances)

        shape = _Distribution.around(unfold(centre, centre), float(old.sigma), np.sqrt(variances))
        shape.covariance, shape.factor = covariance, cholesky(covariance)
        # A search that has closed in on a point is too narrow to stand beside the new genes.
        return {} if shape.has_collapsed() else vars(shape)

    def emigrants(self, region: Region, count: int) -> list[Solution]:
        return region.leaders(count)

    def receive(self, region: Region, migrants: list[Solution]) -> list[bool]:
        """Takes distinct migrants that beat its own best, so never one twice, into the next generation."""
        better = {
            m.objective: index for index, m in enumerate(migrants) if m.objective < region.best.objective
        }
        chosen = [better[objective] for objective in sorted(better)][: self.size // 4]
        if chosen:
            region.memory["migrants"] = np.array([migrants[index].genome for index in chosen])
        return [index in chosen for index in range(len(migrants))]


def _steps_towards(migrants: Genomes, shape: _Distribution) -> tuple[Array, Array]:
    """A migrant is scored as it is, but counts as a step y no longer than a sample's. Gives y and L⁻¹y."""
    n = len(shape.mean)
    steps = (unfold(migrants, shape.mean) - shape.mean) / shape.sigma
    whitened = solve_lower(shape.factor, steps)
    longest = math.sqrt(n) + 2 * n / (n + 2)
    shortening = longest / np.maximum(lengths(whitened), longest)[:, None]
    return shortening * steps, shortening * whitened


def _update(shape: _Distribution, steps: Array, whitened: Array, is_migrant: np.ndarray) -> None:
    """Moves the distribution after a generation. Its `steps` y and their L⁻¹y, (size, n), are best first."""
    size, n = steps.shape
    weights, mu_eff, c_sigma, d_sigma, c_c, c_1, c_mu = _rates(n, size)
    # The distribution did not draw a migrant, so a bad one says nothing about where it should shrink.
    weights = np.where(is_migrant, np.maximum(weights, 0), weights)
    shape.updates = shape.updates + 1

    y_w = product(np.maximum(weights, 0), steps)  # 41
    z_w = product(np.maximum(weights, 0), whitened)
    shape.mean = shape.mean + shape.sigma * y_w  # 42
    shape.p_sigma = (1 - c_sigma) * shape.p_sigma + math.sqrt(c_sigma * (2 - c_sigma) * mu_eff) * z_w  # 43
    path = float(lengths(shape.p_sigma)) / (math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2)))
    h_sigma = path / math.sqrt(1 - (1 - c_sigma) ** (2 * int(shape.updates))) < 1.4 + 2 / (n + 1)
    shape.p_c = (1 - c_c) * shape.p_c + h_sigma * math.sqrt(c_c * (2 - c_c) * mu_eff) * y_w  # 45

    active = np.where(weights >= 0, weights, weights * n / (lengths(whitened) ** 2 + 1e-30))  # 46
    kept = 1 + c_1 * (1 - h_sigma) * c_c * (2 - c_c) - c_1 - c_mu * weights.sum()
    rank_one = c_1 * np.outer(shape.p_c, shape.p_c)
    rank_mu = product(c_mu * active * steps.T, steps)
    shape.covariance = kept * shape.covariance + rank_one + rank_mu  # 47
    if shape.updates % max(1, int(0.5 / (n * (c_1 + c_mu)))) == 0:  # it changes slowly, and this is costly
        shape.factor = cholesky(shape.covariance)
    # Wider than the unit cube, it would only sample the same genomes folded over.
    sigma = shape.sigma * math.exp(min(1.0, c_sigma / d_sigma * (path - 1)))  # 44
    shape.sigma = np.array(min(float(sigma), 1 / math.sqrt(shape.covariance.diagonal().mean())))
