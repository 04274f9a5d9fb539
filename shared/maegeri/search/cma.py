"""CMA-ES with active covariance updates. Equation numbers are those of Hansen's CMA-ES tutorial."""

import math
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from maegeri.documents import Count, Document, Number
from maegeri.search.folding import Array, fold, unfold
from maegeri.search.population import MAX_REGION_SIZE
from maegeri.search.region import Genomes, Objectives, Region, Solution, Space

MAX_CMA_GENES = 1000  # the covariance has the square of this many entries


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
    raw = math.log((size + 1) / 2) - np.log(np.arange(1, size + 1))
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
    axes: Array  # B, the covariance's eigenvectors as of the last decomposition
    spreads: Array  # D, the roots of its eigenvalues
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
            np.eye(n),
            scales,
            np.zeros(n),
            np.zeros(n),
            np.array(0),
        )

    @staticmethod
    def of(region: Region) -> "_Distribution":
        return _Distribution(*(region.memory[field.name] for field in fields(_Distribution)))

    def whitened(self, steps: Array) -> Array:
        """D⁻¹Bᵀy for each row y, whose length is the step's Mahalanobis length."""
        return steps @ self.axes / self.spreads


class Cma(Document):
    """Samples `size` candidates from a normal distribution that it adapts, of spread `step` at first."""

    strategy: Literal["cma"] = "cma"
    size: Annotated[Count, Field(ge=4, le=MAX_REGION_SIZE)] = 32
    step: Annotated[Number, Field(gt=0, le=1)] = 0.3

    def ask(self, region: Region, space: Space) -> Genomes:
        if not len(region.objectives) and len(region.genomes):
            region.memory["migrants"] = region.genomes[:1]  # inherited, and yet to be scored
        if "mean" not in region.memory:
            inherited = not len(region.objectives) and len(region.genomes)
            centre = region.genomes[0] if inherited else space.draw(region.rng, 1, spread=0)[0]
            region.memory |= vars(_Distribution.around(unfold(centre, centre), self.step, space.scales))
        shape, n = _Distribution.of(region), space.size
        steps = (region.rng.standard_normal((self.size, n)) * shape.spreads) @ shape.axes.T  # 38, 39
        candidates = fold(shape.mean + shape.sigma * steps)  # 40

        # A migrant is scored as it is, but counts as a step no longer than a sample's.
        migrants = region.memory.pop("migrants", np.empty((0, n)))[: self.size // 4]
        foreign = (unfold(migrants, shape.mean) - shape.mean) / shape.sigma
        longest = math.sqrt(n) + 2 * n / (n + 2)
        lengths = np.linalg.norm(shape.whitened(foreign), axis=1, keepdims=True)
        candidates[: len(migrants)], steps[: len(migrants)] = (
            migrants,
            foreign * longest / np.maximum(lengths, longest),
        )
        region.memory |= {"steps": steps, "injected": np.array(len(migrants))}
        return candidates

    def tell(self, region: Region, candidates: Genomes, objectives: Objectives) -> None:
        order, shape = objectives.argsort(kind="stable"), _Distribution.of(region)
        _update(shape, region.memory["steps"][order], is_migrant=order < region.memory["injected"])
        # Once it has collapsed to a point, only a new start can find anything more.
        spreads = shape.sigma * shape.spreads
        region.memory = vars(shape) if spreads.max() > 1e-13 and spreads.min() > 1e-7 * spreads.max() else {}

        # The population is only there to be shown and to emigrate, so it keeps the best so far.
        candidates, objectives = candidates[order], objectives[order]
        if region.best.objective < objectives[0]:
            candidates = np.concatenate([[region.best.genome], candidates[:-1]])
            objectives = np.concatenate([[region.best.objective], objectives[:-1]])
        region.settle(candidates, objectives)
        region.generation += 1

    def receive(self, region: Region, migrants: list[Solution]) -> list[bool]:
        """Takes distinct migrants that beat its own best, so never one twice, into the next generation."""
        better = {
            m.objective: index for index, m in enumerate(migrants) if m.objective < region.best.objective
        }
        chosen = [better[objective] for objective in sorted(better)][: self.size // 4]
        if chosen:
            region.memory["migrants"] = np.array([migrants[index].genome for index in chosen])
        return [index in chosen for index in range(len(migrants))]


def _update(shape: _Distribution, steps: Array, is_migrant: np.ndarray) -> None:
    """Moves the distribution after one generation, whose `steps` (size, n) are sorted from the best."""
    size, n = steps.shape
    weights, mu_eff, c_sigma, d_sigma, c_c, c_1, c_mu = _rates(n, size)
    # The distribution did not draw a migrant, so a bad one says nothing about where it should shrink.
    weights = np.where(is_migrant, np.maximum(weights, 0), weights)
    shape.updates = shape.updates + 1

    y_w = np.maximum(weights, 0) @ steps  # 41
    shape.mean = shape.mean + shape.sigma * y_w  # 42
    isotropic = shape.axes @ shape.whitened(y_w)
    shape.p_sigma = (1 - c_sigma) * shape.p_sigma + math.sqrt(
        c_sigma * (2 - c_sigma) * mu_eff
    ) * isotropic  # 43
    path = float(np.linalg.norm(shape.p_sigma)) / (math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2)))
    h_sigma = path / math.sqrt(1 - (1 - c_sigma) ** (2 * int(shape.updates))) < 1.4 + 2 / (n + 1)
    shape.p_c = (1 - c_c) * shape.p_c + h_sigma * math.sqrt(c_c * (2 - c_c) * mu_eff) * y_w  # 45

    lengths = (shape.whitened(steps) ** 2).sum(axis=1) + 1e-30
    active = np.where(weights >= 0, weights, weights * n / lengths)  # 46
    kept = 1 + c_1 * (1 - h_sigma) * c_c * (2 - c_c) - c_1 - c_mu * weights.sum()
    shape.covariance = (
        kept * shape.covariance + c_1 * np.outer(shape.p_c, shape.p_c) + (c_mu * active * steps.T) @ steps
    )  # 47
    if shape.updates % max(1, int(0.5 / (n * (c_1 + c_mu)))) == 0:  # it changes slowly, and this is costly
        variances, shape.axes = np.linalg.eigh(shape.covariance)
        shape.axes, shape.spreads = np.ascontiguousarray(shape.axes), np.sqrt(np.maximum(variances, 1e-300))
    # Wider than the unit cube, it would only sample the same genomes folded over.
    sigma = shape.sigma * math.exp(min(1.0, c_sigma / d_sigma * (path - 1)))  # 44
    shape.sigma = np.array(min(float(sigma), 1 / math.sqrt(shape.covariance.diagonal().mean())))
