"""The paths of muscles and other forces, and the surfaces that they wrap around."""

from maegeri.errors import quoted
from maegeri.formats.osim.components import ZEROS, Components, Data, NotCovered
from maegeri.formats.osim.functions import function_in, is_zero
from maegeri.formats.osim.polynomials import is_implied
from maegeri.formats.osim.skeleton import SkeletonReader
from maegeri.formats.osim.xml import Element
from maegeri.model.paths import MAX_COEFFICIENTS

SHAPES = {
    "WrapCylinder": "cylinder",
    "WrapSphere": "sphere",
    "WrapEllipsoid": "ellipsoid",
    "WrapTorus": "torus",
}
_PATHS = ("GeometryPath", "FunctionBasedPath", "Scholz2015GeometryPath")


def path_element(force: Element) -> Element | None:
    holder = force.child("path") or force
    return next((child for child in holder.children if child.tag in _PATHS or child.name == "path"), None)


class PathReader:
    """Collects the `surfaces` that paths use, and the `unsupported` ones, which are left out of them."""

    def __init__(self, components: Components, skeleton: SkeletonReader) -> None:
        self._components, self._skeleton = components, skeleton
        self._wrap_objects = {c.name: c for c in reversed(components.all) if c.tag.startswith("Wrap")}
        self.surfaces: dict[str, Data] = {}
        self.unsupported: dict[str, Element] = {}

    def path(self, path: Element) -> Data:
        if path.tag == "FunctionBasedPath":
            return self._function_path(path)
        if path.tag != "GeometryPath":
            raise NotCovered(path.tag)
        points = [self._point(point) for point in path.members("PathPointSet")]
        wraps = [self._wrap(wrap, len(points)) for wrap in path.members("PathWrapSet")]
        return {"points": points, "wraps": [wrap for wrap in wraps if wrap], "lines_of_first_pass": True}

    def _point(self, point: Element) -> Data:
        components = self._components
        frame = components.frame_at(point, "parent_frame", "body")
        if point.tag == "MovingPathPoint":
            moves = []
            for axis, direction in zip("xyz", frame.rotation.T.tolist(), strict=True):
                leader = components.path_in(point, f"{axis}_coordinate", f"{axis}_coordinate")
                if function := function_in(point, f"{axis}_location"):
                    amount = self._skeleton.curve(
                        function, [components.coordinate(point, leader)] if leader else []
                    )
                    moves += [] if is_zero(amount) else [{"axis": direction, **amount}]
            return {"body": frame.body, "location": frame.origin.tolist(), "moves": moves}
        fixed: Data = {"body": frame.body, "location": frame.locate(point.numbers("location", ZEROS))}
        if point.tag == "ConditionalPathPoint":
            name = components.coordinate_of(point)
            ends = [end * self._skeleton.units[name] for end in point.numbers("range", (0, 0), infinite=True)]
            return fixed | {"when": {"coordinate": name, "range": [min(max(end, -1e9), 1e9) for end in ends]}}
        if point.tag != "PathPoint":
            raise NotCovered(point.tag)
        return fixed

    def _wrap(self, wrap: Element, points: int) -> Data | None:
        name = wrap.word("wrap_object")
        surface = self._wrap_objects.get(name) or wrap.refuse(f"The model has no wrap object {quoted(name)}.")
        first, last = (int(end) for end in wrap.numbers("range", (-1, -1)))
        first, last = max(first, 1), min(last, points) if last >= 1 else points
        if not surface.switch("active", True) or first >= last:
            return None
        if surface.tag not in SHAPES:
            self.unsupported[name] = surface
            return None
        if name not in self.surfaces:
            self.surfaces[name] = self._surface(surface)
        method = wrap.word("method").lower()
        return {
            "surface": name,
            "between": (first, last),
            "method": method.replace("unassigned", "") or "hybrid",
        }

    def _surface(self, surface: Element) -> Data:
        holder = self._components.owner(self._components.owner(surface))
        frame = self._components.frame(holder)
        frame = frame.offset(
            surface.numbers("translation", ZEROS), surface.numbers("xyz_body_rotation", ZEROS)
        )
        side = surface.word("quadrant").lower().removeprefix("+").replace("unassigned", "") or "all"
        sizes: Data = {"radius": surface.number("radius", 0.05)}
        if surface.tag == "WrapCylinder":
            sizes = {"radius": surface.number("radius", 1), "length": surface.number("length", 1)}
        elif surface.tag == "WrapEllipsoid":
            sizes = {"radii": surface.numbers("dimensions", (0.05, 0.05, 0.05))}
        elif surface.tag == "WrapTorus":
            sizes = {
                "radius": surface.number("inner_radius", 0.01),
                "ring_radius": surface.number("outer_radius", 0.05),
            }
        return {"name": surface.name, "shape": SHAPES[surface.tag], "side": side, **frame.data, **sizes}

    def _function_path(self, path: Element) -> Data:
        names = [self._components.coordinate(path, name) for name in path.word("coordinate_paths").split()]
        length = function_in(path, "length_function")
        if length is None or not names:
            path.refuse("It needs coordinates and a length function.")
        arms = [self._function(arm, names) for arm in path.members("moment_arm_functions")]
        data = {"coordinates": names, "length": self._function(length, names), "moment_arms": arms or None}
        if function := function_in(path, "lengthening_speed_function"):
            data["speed"] = self._speed(function, data)
        return data

    def _speed(self, function: Element, path: Data) -> Data | None:
        """None if it says no more than the moment arms do, as the very long ones of OpenSim's fitter."""
        names = path["coordinates"]
        if function.tag not in ("MultivariatePolynomialFunction", "LinearFunction"):
            raise NotCovered(f"lengthening_speed_function of type {function.tag}")
        speed = self._function(function, names)
        if is_implied(speed, path) and not self._skeleton.ball_angles() & set(names):
            return None
        if len(speed.get("coefficients", ())) > MAX_COEFFICIENTS:
            raise NotCovered(f"lengthening_speed_function of over {MAX_COEFFICIENTS:,} terms")
        return speed

    def _function(self, function: Element, names: list[str]) -> Data:
        if function.tag == "MultivariatePolynomialFunction":
            return {"order": function.number("order"), "coefficients": function.numbers("coefficients")}
        if function.tag == "LinearFunction" and len(terms := function.numbers("coefficients")) > 2:
            return {"order": 1, "coefficients": terms[::-1]}
        return self._skeleton.curve(function, names)
