"""The length of a muscle's path, and how pulling on it loads the coordinates. All in SI units."""

from maegeri.compiler.trace import Scalar
from maegeri.model.paths import AnyPath, FunctionPath, PointPath
from maegeri.physics.paths.formulas import function_path, polynomial_path
from maegeri.physics.paths.route import Route
from maegeri.physics.pose import Pose, Slopes


def measure_path(pose: Pose, path: AnyPath) -> tuple[Scalar, Slopes]:
    """The path's length, and minus its moment arm about each free coordinate that it crosses."""
    if isinstance(path, PointPath):
        return Route(pose, path).measure()
    return function_path(pose, path) if isinstance(path, FunctionPath) else polynomial_path(pose, path)
