"""OpenSim's polynomials of several variables, term by term."""

import math
from collections.abc import Iterator

from maegeri.formats.osim.components import Data

Terms = dict[tuple[int, ...], float]
"""Each coefficient, by the powers of the variables."""
_MOST_VARIABLES, _HIGHEST_ORDER = 16, 13


def is_implied(speed: Data, path: Data) -> bool:
    """Whether a path's function of speed is just minus its moment arms times the coordinates' speeds."""
    count = len(path["coordinates"])
    given, implied = _terms(speed, 2 * count), Terms()
    for place, arm in enumerate(path["moment_arms"] or [None] * count):
        if (terms := _terms(arm or path["length"], count)) is None:
            return False
        of_its_speed = tuple(int(other == place) for other in range(count))
        slope = {powers: -value for powers, value in terms.items()} if arm else _derivative(terms, place)
        implied |= {powers + of_its_speed: value for powers, value in slope.items()}
    return given is not None and all(
        math.isclose(given.get(powers, 0), implied.get(powers, 0), rel_tol=1e-9, abs_tol=1e-14)
        for powers in given.keys() | implied.keys()
    )


def _terms(function: Data, variables: int) -> Terms | None:
    """None unless it is a whole polynomial in so many variables."""
    order, coefficients = int(function.get("order", -1)), function.get("coefficients", ())
    if not 0 <= order <= _HIGHEST_ORDER or variables > _MOST_VARIABLES:
        return None
    if len(coefficients) != math.comb(variables + order, variables):
        return None
    return dict(zip(powers_in_order(variables, order), coefficients, strict=True))


def powers_in_order(variables: int, order: int) -> Iterator[tuple[int, ...]]:
    """In OpenSim's order, in which the last variable's power rises fastest."""
    if not variables:
        yield ()
        return
    for power in range(order + 1):
        yield from ((power, *rest) for rest in powers_in_order(variables - 1, order - power))


def _derivative(terms: Terms, place: int) -> Terms:
    return {
        (*powers[:place], powers[place] - 1, *powers[place + 1 :]): powers[place] * value
        for powers, value in terms.items()
        if powers[place]
    }
