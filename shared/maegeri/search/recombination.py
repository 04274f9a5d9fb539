"""Making children from pairs of parents."""

import math
from functools import lru_cache
from typing import Annotated, ClassVar, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pydantic import Field

from maegeri.documents import Count, Number
from maegeri.search.operator import Operator
from maegeri.search.region import Genomes


class Recombination(Operator):
    """How the genetic algorithm makes two children from each pair of parents.

    The name of a kind alone may stand for it.
    """

    SETTINGS: ClassVar = {"crossover": {"points": 2}, "blend": {"reach": 0.25}, "line": {"reach": 0.25}}

    kind: Literal["discrete", "uniform", "crossover", "blend", "line"] = "crossover"
    """With `crossover` the parents swap the stretches between random cuts, with `uniform` each gene goes to
    one child and the other parent's to its sibling, and with `discrete` each child takes each gene from
    either parent independently. With `blend` each real gene is drawn from between the parents', and with
    `line` one such draw serves all genes.
    """

    points: Annotated[Count, Field(ge=1, le=100)] | None = None
    """For `crossover`, the number of cuts. The default is 2."""

    reach: Annotated[Number, Field(ge=0, le=2)] | None = None
    """For `blend` and `line`, how far beyond either parent a child may lie, as a share of the distance
    between them. The default is 0.25.
    """

    @property
    def needs_real_genes(self) -> bool:
        return self.reach is not None

    def breed(self, parents: Genomes, rng: np.random.Generator) -> Genomes:
        """(2, pairs, genes) -> (2·pairs, genes). The children may overwrite `parents`."""
        _, pairs, genes = parents.shape
        if self.reach is not None:
            along = rng.uniform(-self.reach, 1 + self.reach, (2, pairs, genes if self.kind == "blend" else 1))
            children: Genomes = np.clip(parents[0] + along * (parents[1] - parents[0]), 0, 1)
            return children.reshape(2 * pairs, genes)
        if self.kind == "crossover":
            swapped = _between_cuts(rng, pairs, genes, int(self.setting("points")))
        else:
            swapped = _coin_flips(rng, parents.shape if self.kind == "discrete" else (pairs, genes))
        # Where a gene is swapped, the exclusive or turns each parent's value into the other's.
        bits = parents.view(f"u{parents.itemsize}")
        bits ^= (bits[0] ^ bits[1]) * swapped
        return parents.reshape(2 * pairs, genes)


def _coin_flips(rng: np.random.Generator, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    count = math.prod(shape)
    words = rng.bit_generator.random_raw(count // 64 + 1)
    return np.unpackbits(words.view(np.uint8), count=count).reshape(shape)


def _between_cuts(rng: np.random.Generator, pairs: int, genes: int, points: int) -> NDArray[np.uint8]:
    """(pairs, genes): 1 after an odd number of cuts. Cuts fall independently, so two may coincide."""
    tails = _tails(genes)
    first, *others = (rng.random((points, pairs)) * len(tails)).astype(np.intp)
    swapped: NDArray[np.uint8] = tails[first]
    for cuts in others:
        swapped ^= tails[cuts]
    return swapped


@lru_cache(maxsize=16)
def _tails(genes: int) -> NDArray[np.uint8]:
    """A row for each place between two genes, with 1 behind that place. A view, so its memory is O(genes)."""
    step = np.repeat(np.array([0, 1], np.uint8), genes)
    return sliding_window_view(step, genes)[1 : max(2, genes)]
