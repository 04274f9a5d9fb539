"""A model's polynomials and splines as functions that can be traced."""

from collections.abc import Callable, Sequence

from maegeri.compiler.functions import polynomial, where
from maegeri.compiler.trace import Scalar
from maegeri.model.skeleton import Curve

Function = Callable[[Scalar], Scalar]


def curve_function(curve: Curve, input_factor: float, output_factor: float) -> Function:
    """The curve in SI units. The factors turn its input and output, as written, into those."""
    if curve.spline:
        return natural_spline([(x * input_factor, y * output_factor) for x, y in curve.spline])
    scaled = [c * output_factor / input_factor**k for k, c in enumerate(curve.polynomial or [0.0, 1.0])]
    return lambda x: polynomial(scaled, x)


def natural_spline(points: Sequence[tuple[float, float]]) -> Function:
    """The natural cubic spline through `points`, continued in a straight line beyond both ends."""
    from scipy.interpolate import CubicSpline

    knots, values = zip(*points, strict=True)
    spline = CubicSpline(knots, values, bc_type="natural")
    # Each piece is its origin, then its coefficients from the constant up.
    first, last = ([knots[end], values[end], float(spline(knots[end], 1)), 0.0, 0.0] for end in (0, -1))
    pieces = [[knot, *map(float, spline.c[::-1, index])] for index, knot in enumerate(knots[:-1])] + [last]

    def evaluate(x: Scalar) -> Scalar:
        # Lanes cannot branch, so each selects its piece's numbers and all share one polynomial.
        chosen: list[Scalar] = list(first)
        for piece in pieces:
            reached = x >= piece[0]
            chosen = [where(reached, new, old) for new, old in zip(piece, chosen, strict=True)]
        return polynomial(chosen[1:], x - chosen[0])

    return evaluate
