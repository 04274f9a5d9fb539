"""What acts on the coordinates at one pass, in SI units."""

from maegeri.compiler.trace import Scalar, equals
from maegeri.mechanics.pose import Slopes, add_slopes


class Loads:
    """Moments at the predicted speeds, and the `damping` by which they fall as the speeds exceed those.

    Stiff dampers would make an explicit step unstable, so the skeleton takes that part implicitly.
    """

    def __init__(self) -> None:
        self.moments: Slopes = {}
        self.damping: dict[tuple[int, int], Scalar] = {}  # the lower triangle

    def add(self, slopes: Slopes, force: Scalar, damping: Scalar = 0.0) -> None:
        """A force along a distance with these `slopes`, which falls by `damping` per unit of its rate."""
        add_slopes(self.moments, slopes, force)
        for i, slope in () if equals(damping, 0) else slopes.items():
            weighted = damping * slope
            for j in (j for j in slopes if j <= i):
                self.damping[i, j] = self.damping.get((i, j), 0.0) + weighted * slopes[j]
