"""How the genomes of one task become those of another: numbers by name, and signals by muscle and time."""

from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import InputError
from maegeri.optimization.encodings import Encoding, Pulses
from maegeri.optimization.task import Task
from maegeri.search.inheritance import NEW, Lineage
from maegeri.search.region import Genomes
from maegeri.simulation.waveforms import Held, Waveform, sample

_SAMPLES_IN_A_SLOT = 8
_CORRECTIONS = 20  # of a spline's points; each takes a third or more off the error


class _Signal(NamedTuple):
    muscles: list[str]
    genes: slice
    low: float  # the excitation at a gene of 0
    high: float


class Carrier:
    """Raises `InputError` if the `new` task can take nothing from the `old` one."""

    def __init__(self, old: Task, new: Task) -> None:
        self._old = old
        self._new = new
        size = new.genome_size
        # Unless it is resampled, a new gene is `offset` + `slope` × the old gene `source`.
        self._sources = np.full(size, NEW)
        self._offsets = np.zeros(size)
        self._slopes = np.zeros(size)
        self._resampled: list[tuple[_Signal, _Signal]] = []
        self._match_signals()
        self._match_numbers()
        if (self._sources == NEW).all():
            raise InputError("That job has none of this one's searched numbers or muscles to take over.")

    @property
    def changes_nothing(self) -> bool:
        """Whether every gene keeps its place and its meaning."""
        same_places = np.array_equal(self._sources, np.arange(self._old.genome_size))
        return same_places and not self._resampled and (self._slopes == 1).all() and not self._offsets.any()

    @property
    def lineage(self) -> Lineage:
        is_copy = self._sources != NEW
        for _, signal in self._resampled:
            is_copy[signal.genes] = False
        return Lineage(self._sources, self._slopes, is_copy)

    def genomes(self, genomes: Genomes) -> Genomes:
        """(n, old genes) -> (n, new genes). Whole and real genes become those that excite as much."""
        old_levels, space = self._old.space.levels, self._new.space
        carried = self.fractions(genomes * (1 / (old_levels - 1)) if old_levels else genomes)
        return (carried * (space.levels - 1)).round().astype(space.dtype) if space.levels else carried

    def fractions(self, genes: Array) -> Array:
        """The same for genes that run from 0 to 1."""
        taken = genes[:, self._sources]
        for old, new in self._resampled:
            taken[:, new.genes] = _resampled(genes[:, old.genes], self._old, self._new)
        return np.asarray(np.clip(self._offsets + self._slopes * taken, 0, 1))

    def _match_numbers(self) -> None:
        """A new one starts at its mean."""
        old, new = self._old, self._new
        first_old = old.genome_size - len(old.parameters)
        olds = {p.name: (gene, p.ends) for gene, p in enumerate(old.parameters, start=first_old)}
        for gene, parameter in enumerate(new.parameters, start=new.genome_size - len(new.parameters)):
            if parameter.name in olds:
                self._sources[gene], ends = olds[parameter.name]
                self._rescale(gene, ends, parameter.ends)
            else:
                self._offsets[gene], _ = parameter.seed

    def _match_signals(self) -> None:
        """A new one starts as near to rest as its bounds allow."""
        olds, news = _signals(self._old), _signals(self._new)
        by_muscle = {muscle: signal for signal in olds for muscle in signal.muscles}
        matches = [next((by_muscle[m] for m in signal.muscles if m in by_muscle), None) for signal in news]
        if not any(matches) and len(olds) == len(news):  # another model's names for the same muscles
            matches = list(olds)
        for old, new in zip(matches, news, strict=True):
            if old is None:
                self._rescale(new.genes, (0, 0), (new.low, new.high))
                continue
            self._rescale(new.genes, (old.low, old.high), (new.low, new.high))
            if _have_the_same_times(self._old, self._new):
                self._sources[new.genes] = range(old.genes.start, old.genes.stop)
            else:
                self._sources[new.genes] = old.genes.start + _nearest_genes(self._old, self._new)
                self._resampled.append((old, new))

    def _rescale(self, genes: int | slice, old: tuple[float, float], new: tuple[float, float]) -> None:
        """So that a gene keeps its value, although the values at 0 and 1 go from `old` to `new`."""
        if old == new:
            self._slopes[genes] = 1
        elif width := new[1] - new[0]:
            self._slopes[genes] = (old[1] - old[0]) / width
            self._offsets[genes] = (old[0] - new[0]) / width


def _signals(task: Task) -> list[_Signal]:
    if (encoding := task.signals) is None:
        return []
    count = encoding.genes_per_signal(task.duration)
    bounds = encoding.bounds_of(task.model)
    muscles: dict[int, list[str]] = {}
    for muscle, index in encoding.signal_of_muscles(task.model).items():
        muscles.setdefault(index, []).append(muscle)
    return [_Signal(own, slice(k * count, (k + 1) * count), *bounds[own[0]]) for k, own in muscles.items()]


def _encoding(task: Task) -> Encoding:
    assert task.signals
    return task.signals


def _have_the_same_times(old: Task, new: Task) -> bool:
    """As many control points stretch with the duration, as the movement is likely to."""

    def timing(task: Task) -> tuple[str, float | None, int]:
        encoding = _encoding(task)
        frequency = encoding.frequency if isinstance(encoding, Pulses) else None
        return encoding.kind, frequency, encoding.genes_per_signal(task.duration)

    return timing(old) == timing(new)


def _times(task: Task) -> Array:
    """(genes,): the seconds at which each gene of a signal acts most."""
    encoding = _encoding(task)
    count = encoding.genes_per_signal(task.duration)
    if isinstance(encoding, Pulses):
        return (np.arange(count) + 0.5) / encoding.frequency
    return np.linspace(0, task.duration, count)


def _waveform(task: Task) -> Waveform:
    """A pulse counts by its height, whatever its shape."""
    encoding = _encoding(task)
    if isinstance(encoding, Pulses):
        return Held(np.arange(len(_times(task))) / encoding.frequency)
    return encoding.waveform(task.duration, task.accuracy)


def _nearest_genes(old: Task, new: Task) -> np.ndarray:
    places = np.interp(_times(new), _times(old), np.arange(len(_times(old))))
    return np.asarray(places.round().astype(int))


def _resampled(genes: Array, old: Task, new: Task) -> Array:
    """(n, old genes) -> (n, new genes) of one signal. Beyond the old duration, its last value holds."""
    times = _times(new)
    shifts = np.zeros(1)
    if isinstance(_encoding(old), Pulses) or isinstance(_encoding(new), Pulses):
        # Pulses are taken by their mean over each new gene's share of the time.
        slot = times[1] - times[0] if len(times) > 1 else new.duration
        shifts = slot * ((np.arange(_SAMPLES_IN_A_SLOT) + 0.5) / _SAMPLES_IN_A_SLOT - 0.5)
    samples = [sample(_waveform(old), genes.T, (times + shift).clip(0, old.duration)) for shift in shifts]
    wanted = np.mean(samples, axis=0)
    rows = wanted
    if _encoding(new).kind == "spline":  # which does not pass through its points
        for _ in range(_CORRECTIONS):
            rows = rows + wanted - sample(_waveform(new), rows, times)
    return np.asarray(rows.T)
