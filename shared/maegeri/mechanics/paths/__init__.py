"""The length of a muscle's path, and how pulling on it loads the coordinates. All in SI units."""

from collections.abc import Sequence

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.paths.formulas import function_path, function_path_speed, polynomial_path
from maegeri.mechanics.paths.route import Route
from maegeri.mechanics.pose import Pose, Slopes, rate_of
from maegeri.model.paths import AnyPath, FunctionPath, PointPath


def measure_path(pose: Pose, path: AnyPath) -> tuple[Scalar, Slopes]:
    """The path's length, and minus its moment arm about each free coordinate that it crosses."""
    if isinstance(path, PointPath):
        return Route(pose, path).measure()
    return function_path(pose, path) if isinstance(path, FunctionPath) else polynomial_path(pose, path)


def path_speed(pose: Pose, path: AnyPath, slopes: Slopes, speeds: Sequence[Scalar]) -> Scalar:
    """How fast the path lengthens at the free coordinates' `speeds`. `slopes` are those of `measure_path`."""
    if isinstance(path, FunctionPath) and (path.speed or pose.tree.balls):
        return function_path_speed(pose, path, speeds)
    return rate_of(slopes, speeds)
