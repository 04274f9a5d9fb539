"""How a genome describes the muscles' excitations."""

import math
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from maegeri.documents import Count, Document, Number
from maegeri.model.model import Accuracy
from maegeri.physics.waveforms import Held, Triangles, Waveform

# A unit is recruited part of the way up a triangle, so a pulse needs many steps. With multiples of
# ten, a one-unit muscle's threshold of 0.8 falls on an edge.
_TRIANGLE_PIECES: dict[Accuracy, int] = {"fast": 20, "standard": 40, "fine": 160}


class Pulses(Document):
    """One gene for each muscle and slot of 1/`frequency` seconds. Gene k excites by k/(`levels` − 1)."""

    kind: Literal["pulses"] = "pulses"
    frequency: Annotated[Number, Field(ge=1e-3, le=10_000)]
    levels: Annotated[Count, Field(ge=2, le=256)] = 2
    shape: Literal["constant", "triangular"] = "constant"

    def genes_per_muscle(self, duration: float) -> int:
        """The last slot is cut short if the duration is not a whole number of them."""
        return max(1, math.ceil(duration * self.frequency - 1e-6))

    def waveform(self, duration: float, accuracy: Accuracy) -> Waveform:
        starts = np.arange(self.genes_per_muscle(duration)) / self.frequency
        if self.shape == "triangular":
            return Triangles(starts, 1 / self.frequency, _TRIANGLE_PIECES[accuracy])
        return Held(starts)

    def decode(self, genomes: NDArray[Any], muscles: int) -> NDArray[Any]:
        """(n, genes) -> the waveform's tables (n, rows, muscles)."""
        tables = genomes.reshape(len(genomes), muscles, genomes.shape[1] // muscles).transpose(0, 2, 1)
        return tables if self.levels == 2 else tables.astype(float) / (self.levels - 1)


Encoding = Pulses
