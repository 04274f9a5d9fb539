"""Accelerations of a deep tree, at a cost that grows with its links and not with the cube of its depth.

It solves (M + K)·x = f without ever forming M. The answer is the x that minimises

    ½ Σ aᵀ·I·a + ½ xᵀ·K·x − fᵀ·x,

summed over the links, where a link's acceleration is its parent's plus its freedom S times its coordinate's:
a = a_parent + S·x. From the leaves inwards, each a is replaced by that sum and each x eliminated. That is the
articulated-body method, except that a coordinate may drive several links, and K may couple any two. Such a
coordinate is carried inwards until all the branches that it touches have met.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from maegeri.compiler.trace import Scalar, equals
from maegeri.mechanics.kinematics import GROUND_LINK
from maegeri.mechanics.loads import AppliedWrench
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.spatial import ArticulatedInertia, Inertia, Twist, Wrench


class PointMass(NamedTuple):
    """A `mass` (kg) that a body feels only along one line: that of a unit force on it."""

    along: AppliedWrench
    mass: Scalar


class ArticulatedBodies:
    """A tree at one pose, with `point_masses` beside its bodies' own."""

    def __init__(self, pose: Pose, point_masses: Iterable[PointMass] = ()) -> None:
        self._pose = pose
        self._inertias = [ArticulatedInertia.of(Inertia.of(link.body)) for link in pose.tree.links]
        for along, mass in point_masses:
            link = pose.tree.link_of_body[along.body]
            self._inertias[link] = self._inertias[link].plus_outer(along.in_its_body(pose), mass)

    def solve(self, added: Sequence[Sequence[Scalar]], moments: Sequence[Scalar]) -> list[Scalar]:
        """x, by free coordinate, from the lower triangle of K, which is `added`, and f, the `moments`."""
        pivots = _Elimination(self._pose, added, moments).inwards(self._inertias)
        return self._outwards(pivots)

    def _outwards(self, pivots: Mapping[int, list["_Pivot"]]) -> list[Scalar]:
        pose = self._pose
        x: dict[int, Scalar] = {}

        def solve_at(link: int, carried: Twist) -> None:
            for pivot in reversed(pivots[link]):
                of_others = sum(entry * x[other] for other, entry in pivot.row.items())
                surplus = pivot.moment - carried.power(pivot.coupling) - of_others
                x[pivot.coordinate] = surplus * pivot.inverse

        accelerations = {GROUND_LINK: Twist()}
        solve_at(GROUND_LINK, Twist())
        for number, link in enumerate(pose.tree.links):
            acceleration = accelerations[link.parent].in_child(pose.local[number])
            solve_at(number, acceleration)
            if number in pose.freedoms:
                coordinate, freedom = pose.freedoms[number]
                acceleration += freedom * x[coordinate]
            accelerations[number] = acceleration
        return [x[coordinate] for coordinate in range(len(pose.q))]


class _Pivot(NamedTuple):
    """An eliminated coordinate: x = inverse · (moment − coupling·a − Σ row·x), with its link's carried a."""

    coordinate: int
    inverse: Scalar
    moment: Scalar
    coupling: Wrench
    row: dict[int, Scalar]


@dataclass
class _Branch:
    """A link and all beyond it, as a wrench of the link's acceleration a: inertia·a + bias + Σ coupling·x."""

    inertia: ArticulatedInertia
    bias: Wrench = field(default_factory=Wrench)
    couplings: dict[int, Wrench] = field(default_factory=dict)  # by the coordinates not yet eliminated

    def couple(self, coordinate: int, wrench: Wrench) -> None:
        self.couplings[coordinate] = self.couplings.get(coordinate, Wrench()) + wrench


class _Elimination:
    """K and f, as they change while the coordinates are eliminated."""

    def __init__(self, pose: Pose, added: Sequence[Sequence[Scalar]], moments: Sequence[Scalar]) -> None:
        self._pose = pose
        self._moments = list(moments)
        self._rows: dict[int, dict[int, Scalar]] = {i: {} for i in range(len(moments))}
        for i, row in enumerate(added):
            for j, entry in enumerate(row[: i + 1]):
                self._add(i, j, entry)
        self._innermost_link: dict[int, int] = {}
        for link, (coordinate, _) in pose.freedoms.items():
            self._innermost_link.setdefault(coordinate, link)

    def inwards(self, inertias: Sequence[ArticulatedInertia]) -> dict[int, list[_Pivot]]:
        """For each link and the ground, the coordinates that were eliminated there, in that order."""
        links = self._pose.tree.links
        branches = {number: _Branch(inertia) for number, inertia in enumerate(inertias)}
        pivots: dict[int, list[_Pivot]] = defaultdict(list)
        for number in reversed(range(len(links))):
            branch = branches.pop(number)
            if number in self._pose.freedoms:
                self._free(branch, *self._pose.freedoms[number])
            for coordinate in sorted(branch.couplings, reverse=True):
                if self._is_complete(coordinate, number, branches.values()):
                    pivots[number].append(self._eliminate(coordinate, branch))
            if links[number].parent != GROUND_LINK:
                self._join(branch, number, branches[links[number].parent])
        ground = _Branch(ArticulatedInertia.of(Inertia.of(None)))
        for coordinate in sorted(self._rows, reverse=True):
            pivots[GROUND_LINK].append(self._eliminate(coordinate, ground))
        return pivots

    def _free(self, branch: _Branch, j: int, freedom: Twist) -> None:
        """Replaces the branch's a by a + S·xⱼ."""
        for k, coupling in branch.couplings.items():
            self._add(j, k, freedom.power(coupling) * (2.0 if k == j else 1.0))
        momentum = branch.inertia.times(freedom)
        self._add(j, j, freedom.power(momentum))
        self._moments[j] = self._moments[j] - freedom.power(branch.bias)
        branch.couple(j, momentum)

    def _is_complete(self, coordinate: int, link: int, others: Iterable[_Branch]) -> bool:
        """Whether all the links that it drives are behind, and it bears on no other branch."""
        is_behind = self._innermost_link.get(coordinate, link) >= link
        return is_behind and not any(coordinate in other.couplings for other in others)

    def _eliminate(self, j: int, branch: _Branch) -> _Pivot:
        row = self._rows.pop(j)
        pivot = row.pop(j)
        inverse = 1.0 / pivot
        minus_inverse = -1.0 / pivot  # a negation would be traced again in every product
        coupling = branch.couplings.pop(j, Wrench())
        moment = self._moments[j]
        branch.inertia = branch.inertia.plus_outer(coupling, -inverse)
        branch.bias += coupling * (moment * inverse)
        for k, entry in row.items():
            del self._rows[k][j]
            factor = entry * minus_inverse
            branch.couple(k, coupling * factor)
            self._moments[k] = self._moments[k] + factor * moment
            for other in (other for other in row if other <= k):
                self._add(k, other, factor * row[other])
        return _Pivot(j, inverse, moment, coupling, row)

    def _join(self, branch: _Branch, link: int, parent: _Branch) -> None:
        placement = self._pose.local[link]
        parent.inertia += branch.inertia.in_parent(placement)
        parent.bias += branch.bias.in_parent(placement)
        for coordinate, coupling in branch.couplings.items():
            parent.couple(coordinate, coupling.in_parent(placement))

    def _add(self, i: int, j: int, entry: Scalar) -> None:
        if not equals(entry, 0):
            self._rows[i][j] = self._rows[j][i] = self._rows[i].get(j, 0.0) + entry
