"""The small changes by which a solution's robustness is judged."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.trace import Array
from maegeri.mechanics.kinematics import Tree
from maegeri.search.region import Space

_GENOMES, _POSES = 48, 24
GENE_SPREAD = 0.01
ANGLE_SPREAD, DISTANCE_SPREAD = 0.5, 0.002  # degrees; metres


def nearby_genomes(genome: NDArray[Any], space: Space, rng: np.random.Generator) -> NDArray[Any]:
    """Real genes all get normal noise. Of whole ones, a single gene moves by one level."""
    if (levels := space.levels) is None:
        noisy: Array = np.clip(
            genome + rng.normal(0, GENE_SPREAD * space.scales, (_GENOMES, len(genome))), 0, 1
        )
        return noisy
    genomes, rows = np.tile(genome.astype(int), (_GENOMES, 1)), np.arange(_GENOMES)
    genes, steps = rng.integers(len(genome), size=_GENOMES), rng.choice([-1, 1], _GENOMES)
    moved = genomes[rows, genes] + steps
    genomes[rows, genes] = np.where((moved < 0) | (moved >= levels), moved - 2 * steps, moved)
    return genomes


def pose_changes(tree: Tree, rng: np.random.Generator) -> Array:
    """(poses, free coordinates) of normal noise, in radians and metres."""
    angles = tree.model.angles()
    spreads = [np.radians(ANGLE_SPREAD) if c.name in angles else DISTANCE_SPREAD for c in tree.free]
    return rng.normal(0, spreads, (_POSES, len(spreads)))
