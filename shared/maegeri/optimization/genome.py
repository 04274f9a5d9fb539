"""What a genome's genes stand for: the feed-forward signals first, and then the searched parameters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.trace import Array
from maegeri.errors import InputError
from maegeri.optimization.encodings import Decoder
from maegeri.optimization.parameters import substituted
from maegeri.optimization.task import Task
from maegeri.search.region import Space


class Genome:
    """Turns genomes into what each lane of a kernel is given."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._parameters = task.parameters
        self._decode = task.signals and Decoder(task.signals, task.model)
        self._signal_genes = task.genome_size - len(task.parameters)
        self._low, self._high = np.array([parameter.ends for parameter in task.parameters]).reshape(-1, 2).T

    def inputs(self, genomes: NDArray[Any]) -> NDArray[Any]:
        """(n, genes) -> the waveform's tables, (n, rows, inputs)."""
        if self._decode:
            return self._decode(genomes[:, : self._signal_genes])
        return np.zeros((len(genomes), 1, len(self._task.model.inputs)))

    def parameters(self, genome: NDArray[Any]) -> dict[str, float]:
        """One genome's searched numbers, by name."""
        return dict(zip(self._task.parameter_names, self.values(genome[None])[0].tolist(), strict=True))

    def task_with(self, genome: NDArray[Any]) -> Task:
        """The task with the genome's values in place of its searched numbers."""
        return substituted(self._task, self._parameters, self.values(genome[None])[0].tolist())

    def values(self, genomes: NDArray[Any]) -> Array:
        """(n, genes) -> the searched numbers, (n, parameters)."""
        return np.asarray(self._low + (self._high - self._low) * genomes[:, self._signal_genes :])


def checked_genomes(genomes: Any, space: Space) -> NDArray[Any]:
    """A user's, as an array of shape (n, genes)."""
    try:
        array = np.asarray(genomes)
    except ValueError:
        raise InputError(f"Every genome should have {space.size} genes.") from None
    if array.ndim != 2 or array.shape[1] != space.size or array.dtype.kind not in "biuf":
        raise InputError(
            f"Genomes should be numbers of shape (n, {space.size}), not {array.dtype} {array.shape}."
        )
    if space.levels is None:
        genes, wrong, valid = array, ~((array >= 0) & (array <= 1)), "a number from 0 to 1"
    elif array.dtype == np.uint8 and array.max(initial=0) < space.levels:
        return array
    else:
        with np.errstate(invalid="ignore"):
            genes = array.astype(np.uint8)
        wrong, valid = (
            (genes != array) | (genes > space.levels - 1),
            f"a whole number from 0 to {space.levels - 1}",
        )
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        raise InputError(f"genomes[{row}, {column}] is {array[row, column]}; a gene is {valid}.")
    return genes
