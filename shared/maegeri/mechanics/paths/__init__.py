"""The length of a muscle's path, and how pulling on it loads the skeleton. All in SI units."""

from collections.abc import Sequence
from dataclasses import dataclass

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.loads import AppliedWrench
from maegeri.mechanics.paths.formulas import function_path, function_path_speed, polynomial_path
from maegeri.mechanics.paths.route import Route
from maegeri.mechanics.pose import Pose, Slopes, rate_of
from maegeri.model.paths import AnyPath, FunctionPath, PointPath


@dataclass(frozen=True)
class PathLine:
    """A path at one pose, as a line of action. Its `slopes` are minus its moment arms."""

    pose: Pose
    path: AnyPath
    length: Scalar
    slopes: Slopes
    route: Route | None = None  # a path that is a formula has none

    def speed(self, speeds: Sequence[Scalar]) -> Scalar:
        """How fast the path lengthens at the free coordinates' `speeds`."""
        if isinstance(self.path, FunctionPath) and (self.path.speed or self.pose.tree.balls):
            return function_path_speed(self.pose, self.path, speeds)
        unpulled = self.route.unpulled_slopes() if self.route else {}
        return rate_of(self.slopes, speeds) + rate_of(unpulled, speeds)

    def wrenches(self, force: Scalar) -> list[AppliedWrench]:
        return self.route.wrenches(force) if self.route else []


def measure_path(pose: Pose, path: AnyPath) -> PathLine:
    if isinstance(path, PointPath):
        route = Route(pose, path)
        return PathLine(pose, path, *route.measure(), route)
    if isinstance(path, FunctionPath):
        return PathLine(pose, path, *function_path(pose, path))
    return PathLine(pose, path, *polynomial_path(pose, path))
