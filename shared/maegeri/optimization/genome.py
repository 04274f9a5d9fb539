"""What a genome's genes stand for: the feed-forward signals first, and then the searched parameters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.compiler.trace import Array
from maegeri.optimization.encodings import Decoder
from maegeri.optimization.parameters import substituted
from maegeri.optimization.task import Task


class Genome:
    """A lane's input is the waveform's table, followed by the parameters' values row by row."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._parameters, self._channels = task.parameters, len(task.model.inputs)
        self._decode = task.signals and Decoder(task.signals, task.model)
        self._split = task.genome_size - len(task.parameters)
        self._low, self._high = np.array([parameter.ends for parameter in task.parameters]).reshape(-1, 2).T

    def inputs(self, genomes: NDArray[Any]) -> NDArray[Any]:
        """(n, genes) -> (n, rows, channels)."""
        count, extra = len(genomes), len(self._parameters)
        table = (
            self._decode(genomes[:, : self._split]) if self._decode else np.zeros((count, 1, self._channels))
        )
        if not extra:
            return table
        values = np.pad(self.values(genomes), ((0, 0), (0, -extra % self._channels)))
        return np.concatenate([table, values.reshape(count, -1, self._channels)], axis=1)

    def parameters(self, genome: NDArray[Any]) -> dict[str, float]:
        return dict(
            zip((p.name for p in self._parameters), self.values(genome[None])[0].tolist(), strict=True)
        )

    def task_with(self, genome: NDArray[Any]) -> Task:
        """The task with the genome's values in place of its searched numbers."""
        return substituted(self._task, self._parameters, self.values(genome[None])[0].tolist())

    def values(self, genomes: NDArray[Any]) -> Array:
        """(n, parameters)."""
        return np.asarray(self._low + (self._high - self._low) * genomes[:, self._split :])
