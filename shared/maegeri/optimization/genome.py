"""What a genome's genes stand for: the feed-forward signals first, and then the searched parameters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.trace import Array
from maegeri.optimization.encodings import Decoder
from maegeri.optimization.parameters import substituted
from maegeri.optimization.task import Task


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
