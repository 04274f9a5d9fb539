"""Paths through points and around surfaces.

Lanes cannot branch, so the order in which a path visits its nodes is kept as flags: `next[a][b]` is 1
where b follows a. Flags that are known fold away, and a plain path costs only its straight lines.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from maegeri.compiler.differentiate import partial_derivative
from maegeri.compiler.functions import flag, where
from maegeri.compiler.trace import Scalar, equals
from maegeri.mechanics.curves import curve_function
from maegeri.mechanics.joints import direction
from maegeri.mechanics.loads import AppliedWrench
from maegeri.mechanics.paths.shape import Shape
from maegeri.mechanics.paths.wrapping import wrap_line
from maegeri.mechanics.pose import Pose, Slopes, add_slopes
from maegeri.mechanics.spatial import Wrench
from maegeri.mechanics.vectors import ZERO, Placement, Vector, choose, fixed_rotation
from maegeri.model.paths import PathPoint, PointPath, Surface, Wrap

# Each of several wraps is solved between the others' tangent points, in turn, this many times.
_PASSES = 3
_RANGE_SLACK = 1e-5  # OpenSim's, so that a point is active at the very end of its range
_UNWRAPPED, _MANDATORY = 1e6, -1e3  # scores, among which others are lengths


@dataclass(frozen=True)
class Spot:
    """A place in a link's frame, and how it shifts there with each free coordinate."""

    link: int
    location: Vector
    shifts: dict[int, Vector] = field(default_factory=dict)
    anchor: Vector | None = None  # where the pull acts, if that is elsewhere


@dataclass(frozen=True)
class Node:
    """A point of the path, or its run over a surface. `gap` is the number of the last point up to it."""

    entry: Spot
    exit: Spot
    gap: Scalar
    active: Scalar
    arc: Scalar = 0.0


class Crossing(NamedTuple):
    """A line of the path in a surface's frame. `taken` is a flag: it is the one that wraps."""

    taken: Scalar
    start: Vector
    end: Vector


class Pull(NamedTuple):
    """A force on the link at a line's `end`, in the frame of the last link that carries both.

    The link at its `start` gets the opposite.
    """

    start: int
    end: int
    force: Vector


class _Removed(NamedTuple):
    """A wrap as the pass before left it. `after` has a flag for each node that may have led to it."""

    node: Node
    after: dict[int, Scalar]


class Route:
    """Nodes are numbered with the path's points first, and then its wraps."""

    def __init__(self, pose: Pose, path: PointPath) -> None:
        self._pose, self._count = pose, len(path.points)
        self._pulls_within_bodies = not path.lines_of_first_pass
        self.nodes = {number: self._point(number, point) for number, point in enumerate(path.points)}
        self.next: dict[int, dict[int, Scalar]] = {a: self._following(a) for a in range(self._count)}
        self._leads_on: dict[int, Scalar] = {a: sum(flags.values()) for a, flags in self.next.items()}
        self.crossings: dict[Wrap, list[Crossing]] = {}
        surfaces = {surface.name: surface for surface in pose.tree.model.surfaces}
        passes = []
        for _ in range(_PASSES if len(path.wraps) > 1 else 1):
            for number, wrap in enumerate(path.wraps, start=self._count):
                removed = self._remove(number)
                self._insert(number, wrap, surfaces[wrap.surface], len(path.wraps) == 1, removed)
            passes.append(dict(self.nodes))
        for number, first in passes[0].items() if path.lines_of_first_pass else ():
            if (last := self.nodes.get(number, first)) is not first:
                entry, leaving = (
                    Spot(
                        old.link, choose(first.active > 0.0, old.location, new.location), anchor=new.location
                    )
                    for old, new in ((first.entry, last.entry), (first.exit, last.exit))
                )
                self.nodes[number] = replace(last, entry=entry, exit=leaving)

    def measure(self) -> tuple[Scalar, Slopes]:
        length: Scalar = sum(node.arc for node in self.nodes.values())
        slopes: Slopes = {}
        for a, following in self.next.items():
            for b, follows in following.items():
                distance, part = self._line(self.nodes[a].exit, self.nodes[b].entry)
                length = length + follows * distance
                if self._is_pulled(a, b):
                    add_slopes(slopes, part, follows)
        return length, slopes

    def unpulled_slopes(self) -> Slopes:
        """Those of the length that `measure` leaves out, since the path's tension does no work along them."""
        slopes: Slopes = {}
        for a, following in self.next.items():
            for b, follows in following.items():
                if not self._is_pulled(a, b):
                    add_slopes(slopes, self._line(self.nodes[a].exit, self.nodes[b].entry)[1], follows)
        return slopes

    def _is_pulled(self, a: int, b: int) -> bool:
        """OpenSim applies no force along a line within one body, even if a moving point lengthens that."""
        return self._pulls_within_bodies or self.nodes[a].exit.link != self.nodes[b].entry.link

    def wrenches(self, force: Scalar) -> list[AppliedWrench]:
        """Where a `force` (N) that would lengthen the path bears on bodies: at the ends of each line."""
        return [
            wrench
            for a, following in self.next.items()
            for b, follows in following.items()
            for wrench in self._line_wrenches(self.nodes[a].exit, self.nodes[b].entry, follows * force)
        ]

    def pulls(self, force: Scalar) -> Iterator[Pull]:
        """The forces of those `wrenches` alone, which cost far less."""
        for a, following in self.next.items():
            for b, follows in following.items():
                start, end = self.nodes[a].exit, self.nodes[b].entry
                if start.link != end.link:
                    yield Pull(start.link, end.link, self._direction(start, end) * (follows * force))

    def _direction(self, a: Spot, b: Spot) -> Vector:
        base = self._pose.ancestor(a.link, b.link)
        start, end = (self._pose.placement(base, spot.link).locate(spot.location) for spot in (a, b))
        return (end - start).unit()

    def _line_wrenches(self, a: Spot, b: Spot, force: Scalar) -> Iterator[AppliedWrench]:
        if a.link == b.link and a.anchor is None and b.anchor is None:
            return  # its two ends cancel
        body_of = self._pose.tree.body_of_link
        start = self._pose.point(body_of(a.link), a.location)
        end = self._pose.point(body_of(b.link), b.location)
        on_end = (end - start).unit() * force
        for spot, point, own in ((a, start, on_end * -1.0), (b, end, on_end)):
            if spot.anchor is None:
                yield AppliedWrench(body_of(spot.link), point, own)
                continue
            anchor = self._pose.point(body_of(spot.link), spot.anchor)
            yield AppliedWrench(body_of(spot.link), anchor, own)
            # A pull beside its line has a couple. As in `_line`, the link that carries both ends takes it up.
            base = body_of(self._pose.ancestor(a.link, b.link))
            yield AppliedWrench(base, point, ZERO, couple=(point - anchor).cross(own))

    def _line(self, a: Spot, b: Spot) -> tuple[Scalar, Slopes]:
        base = self._pose.ancestor(a.link, b.link)
        frame_a, frame_b = self._pose.placement(base, a.link), self._pose.placement(base, b.link)
        start, end = frame_a.locate(a.location), frame_b.locate(b.location)
        distance = (end - start).norm()
        along = (end - start) * (1.0 / distance)
        # A unit force along the line does work at the rate at which the line grows.
        pull = Wrench((end if b.link == base else start).cross(along), along)
        slopes = {index: twist.power(pull) for index, twist in self._pose.twists(a.link, b.link).items()}
        for spot, frame, sign in ((a, frame_a, -1.0), (b, frame_b, 1.0)):
            if spot.anchor is not None:
                couple = frame.rotation.times(spot.anchor - spot.location).cross(along)
                twists = self._pose.twists(base, spot.link)
                add_slopes(slopes, {j: twist.angular.dot(couple) for j, twist in twists.items()}, sign)
            add_slopes(slopes, {j: along.dot(frame.rotation.times(s)) for j, s in spot.shifts.items()}, sign)
        return distance, slopes

    def _point(self, number: int, point: PathPoint) -> Node:
        tree, q = self._pose.tree, self._pose.q
        location, shifts = Vector(*point.location), dict[int, Vector]()
        for move in point.moves:
            # As in OpenSim, the point halts at the ends of its coordinate's range but keeps its leverage.
            location += direction(move) * tree.driven(move, 1.0, within_range=True).value(q)
            for place, name in enumerate(move.inputs):
                curve = curve_function(move, tree.si_factors, 1.0)
                rate = partial_derivative(curve, tree.values_of(move.inputs, q), place)
                for index, slope in tree.force_slopes(name, q).items():
                    shifts[index] = shifts.get(index, ZERO) + direction(move) * (rate * slope)
        active: Scalar = 1.0
        if point.when:
            value = tree.coordinates[point.when.coordinate].value(q)
            low, high = (end * tree.si_factors[point.when.coordinate] for end in point.when.range)
            active = where(value < low - _RANGE_SLACK, 0.0, flag(value <= high + _RANGE_SLACK))
        spot = Spot(tree.link_of_body[point.body], location, shifts)
        return Node(spot, spot, float(number), active)

    def _following(self, a: int) -> dict[int, Scalar]:
        following, searching = {}, self.nodes[a].active
        for b in range(a + 1, self._count):
            if not equals(found := searching * self.nodes[b].active, 0):
                following[b] = found
            searching = searching * (1.0 - self.nodes[b].active)
        return following

    def _remove(self, number: int) -> _Removed | None:
        node = self.nodes.pop(number, None)
        onward = self.next.pop(number, {})
        after = {}
        for a, following in self.next.items():
            if number in following:
                led_here = after[a] = following.pop(number)
                # A point can be followed by any wrap, but by no other point than it could at first.
                for b in [b for b in onward if b != a and (max(a, b) >= self._count or b in following)]:
                    following[b] = following.get(b, 0.0) + led_here * onward[b]
        return _Removed(node, after) if node else None

    def _insert(
        self, number: int, wrap: Wrap, surface: Surface, alone: bool, removed: _Removed | None
    ) -> None:
        """Wraps the first line that cuts the surface, or else the one that this lengthens least."""
        link = self._pose.tree.link_of_body[surface.body]
        in_body = Placement(fixed_rotation(surface.orientation), Vector(*surface.location))
        first, last = wrap.between or (1, self._count)

        def seen(spot: Spot) -> Vector:
            return in_body.inverse().locate(self._pose.placement(link, spot.link).locate(spot.location))

        entries = {b: seen(node.entry) for b, node in self.nodes.items()}
        chosen: dict[int, Scalar] = {}
        lines: dict[int, tuple[Vector, Vector]] = {}
        best: Scalar = _UNWRAPPED
        entry, leaving, arc = ZERO, ZERO, best * 0.0
        for a, following in self.next.items():
            node = self.nodes[a]
            allowed = where(node.gap < first - 1, 0.0, flag(node.gap < last - 1)) * self._leads_on[a]
            if equals(allowed, 0):
                continue
            end = sum((entries[b] * follows for b, follows in following.items()), ZERO)
            if a < self._count and len(following) == 1:
                [end] = [entries[b] for b in following]
            lines[a] = seen(node.exit), end
            found, mandatory, detour = wrap_line(surface, wrap.method, alone, *lines[a], when=allowed)
            score = where(mandatory > 0.0, _MANDATORY + node.gap, detour)
            better = where(found.wrapped > 0.0, score, _UNWRAPPED) < best
            if equals(taken := flag(better), 0):
                continue
            chosen = {earlier: was * (1.0 - taken) for earlier, was in chosen.items()} | {a: taken}
            best = where(better, score, best)
            arc = where(better, found.arc, arc)
            entry = choose(better, found.entry, entry)
            leaving = choose(better, found.exit, leaving)
        self.crossings[wrap] = [Crossing(taken, *lines[a]) for a, taken in chosen.items()]
        if chosen:
            spots = Spot(link, in_body.locate(entry)), Spot(link, in_body.locate(leaving))
            gap: Scalar = sum(taken * self.nodes[a].gap for a, taken in chosen.items())
            node = Node(*spots, gap, sum(chosen.values()), arc)
            if removed and surface.shape == "cylinder" and surface.side != "all":
                node, chosen = _without_long_way(surface, removed, node, chosen)
            self._splice(number, node, chosen)

    def _splice(self, number: int, node: Node, after: dict[int, Scalar]) -> None:
        onward: dict[int, Scalar] = {}
        for a, taken in after.items():
            add_slopes(onward, self.next[a], taken)
            self.next[a] = {b: follows * (1.0 - taken) for b, follows in self.next[a].items()} | {
                number: taken
            }
        self.nodes[number], self.next[number], self._leads_on[number] = node, onward, node.active


def _without_long_way(
    surface: Surface, old: _Removed, new: Node, after: dict[int, Scalar]
) -> tuple[Node, dict[int, Scalar]]:
    """The `new` wrap and what it comes `after`, or the `old` if the new one runs half a turn further.

    Where two surfaces overlap, a tangent point on one can lie inside the other, which then cannot wrap its
    own line. If it is one-sided it catches another line instead, and takes that the long way round.
    """
    half_turn = math.pi * Shape.of(surface).x
    is_astray = old.node.active * (new.arc - old.node.arc) > half_turn

    def spot(before: Spot, now: Spot) -> Spot:
        return Spot(now.link, choose(is_astray, before.location, now.location))

    node = Node(
        entry=spot(old.node.entry, new.entry),
        exit=spot(old.node.exit, new.exit),
        gap=where(is_astray, old.node.gap, new.gap),
        active=new.active,
        arc=where(is_astray, old.node.arc, new.arc),
    )
    return node, {a: where(is_astray, old.after.get(a, 0.0), after.get(a, 0.0)) for a in after | old.after}
