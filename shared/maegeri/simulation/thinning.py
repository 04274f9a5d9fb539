"""How far apart a motion's rows must lie for it to stay within a limit of size."""

import itertools

from maegeri.errors import Fault, InputError
from maegeri.simulation.grid import SAMPLE_INTERVAL
from maegeri.simulation.scenario import Scenario

MAX_RECORDED_VALUES = 50_000_000
MAX_STORED_VALUES = 12_500_000  # of a search's best movement, which is kept in the database and sent whole


def fitting_interval(scenario: Scenario, most_values: int) -> float:
    """The shortest of 1, 2, 5, 10, 20, … ms, in seconds, at which rows × channels stay within the limit."""
    ladder = (digit * 10.0**power * SAMPLE_INTERVAL for power in itertools.count() for digit in (1, 2, 5))
    shortest = _shortest_interval(scenario, most_values)
    return next(interval for interval in ladder if interval >= shortest)


def check_interval(scenario: Scenario, interval: float, most_values: int) -> None:
    if interval < _shortest_interval(scenario, most_values):
        message = (
            f"A row every {interval:g} s would pass the limit of {most_values:,} values. "
            f"An `interval` of {fitting_interval(scenario, most_values):g} would fit."
        )
        raise InputError([Fault("", message)])


def thinning_warning(interval: float) -> list[str]:
    if interval <= SAMPLE_INTERVAL:
        return []
    return [
        f"The motion is so long that it has a row only every {1000 * interval:g} ms, which may miss brief "
        "peaks. It was simulated with the usual steps."
    ]


def _shortest_interval(scenario: Scenario, most_values: int) -> float:
    return scenario.counted_channels * scenario.duration / most_values
