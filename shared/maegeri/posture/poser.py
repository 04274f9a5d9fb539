"""Finds postures of one model: afresh from several starts, or onwards from the last one.

To follow a request through: problem.py turns it into terms (terms.py), search.py or dragging.py has
solver.py minimise their sum (lagrangian.py), verdict.py judges the poses, and reporting.py writes the answer.
"""

from typing import NamedTuple, TypeAlias

from maegeri.compiler.trace import Array
from maegeri.model.figure import Capsule
from maegeri.model.model import Model
from maegeri.posture.answer import Posture
from maegeri.posture.dragging import Drag
from maegeri.posture.mannequin import Attachment, Mannequin
from maegeri.posture.problem import PostureProblem
from maegeri.posture.reporting import Reporter
from maegeri.posture.request import Effector, Goals, Place
from maegeri.posture.search import Search
from maegeri.settings.threads import serial_linear_algebra

_LONGEST_DRAG = 0.05  # m; a target that moves further has jumped, and the posture may jump too
_DRAWN_DECIMALS = 5  # a hundredth of a millimetre is enough to draw by, and keeps messages short

_AskedPlace: TypeAlias = tuple[str | None, Place | None]  # an effector's `body` and `point`


class _Session(NamedTuple):
    """What serves one problem for as long as only its targets move."""

    drag: Drag
    reporter: Reporter


class Poser:
    """Poses a `mannequin`, and remembers its last posture."""

    def __init__(self, mannequin: Mannequin) -> None:
        self.mannequin = mannequin
        self._session: _Session | None = None
        self._attached: dict[_AskedPlace, Attachment] = {}

    @property
    def model(self) -> Model:
        return self.mannequin.model

    @serial_linear_algebra()
    def find(self, goals: Goals) -> Posture:
        """Searches afresh, unless only the targets have moved a little: then the last posture follows them.

        Asking again for the same goals lets a dragged posture settle, step by step, to the fresh one.
        """
        if self._session is None or not self._has_dragged_to(goals):
            self._session = self._searched(goals)
        drag, reporter = self._session
        return reporter.posture(drag.shown.verdict, drag.is_settled)

    def attach(self, goals: Goals) -> list[Attachment]:
        """Fixes the effectors to the body as it is shown. A point stays where it first attached."""
        shown = self.mannequin.pose(goals.start) if self._session is None else self._shown_pose
        attachments = [
            self._attached.get(_place_of(effector)) or self.mannequin.attachment(effector, shown)
            for effector in goals.effectors
        ]
        self._attached = {
            _place_of(effector): attachment
            for effector, attachment in zip(goals.effectors, attachments, strict=True)
            if effector.point is not None
        }
        return attachments

    def take_over_points(self, other: "Poser") -> None:
        """The points that the `other` has attached go to the same spots of this body, if both are `human`."""
        if self.mannequin.is_human and other.mannequin.is_human:
            self._attached = {
                place: self.mannequin.same_spot(attachment, other.mannequin)
                for place, attachment in other._attached.items()
            }

    def forget(self) -> None:
        """The next posture is searched for afresh."""
        self._session = None
        self._attached = {}

    def flesh(self) -> list[Capsule]:
        """The body's capsules in the last posture, with their ends in the ground's frame."""
        located = self.mannequin.located(self.mannequin.capsule_ends, self._shown_pose)
        ends = located.reshape(-1, 2, 3).round(_DRAWN_DECIMALS).tolist()
        return [
            capsule.model_copy(update={"ends": (tuple(start), tuple(end))})
            for capsule, (start, end) in zip(self.mannequin.capsules, ends, strict=True)
        ]

    def markers(self) -> dict[str, list[float]]:
        """Where the model's markers are in the last posture."""
        points = self.mannequin.points([(marker.body, marker.location) for marker in self.model.markers])
        positions = self.mannequin.located(points, self._shown_pose).tolist()
        return dict(zip(self.mannequin.markers, positions, strict=True))

    def joints(self) -> dict[str, list[float]]:
        """Where the joint of each coordinate is in the last posture."""
        bodies = self.model.bodies
        points = self.mannequin.points([(body.name, body.joint.location_in_child) for body in bodies])
        positions = self.mannequin.located(points, self._shown_pose).tolist()
        return {
            name: at for body, at in zip(bodies, positions, strict=True) for name in body.joint.coordinates
        }

    def frames(self) -> dict[str, Array]:
        """Each body's rotation beside its origin, (3, 4), in the last posture."""
        rig = self.mannequin.rig
        frames = rig.frames_at(self._shown_pose)
        return {name: frames[number] for name, number in rig.bodies.items()}

    def floor(self) -> float | None:
        """Its height under the last posture, if the model has feet."""
        return None if self._session is None else self._session.drag.problem.footing.floor

    def eye(self) -> list[list[float]] | None:
        """Where the eye is in the last posture, and the direction of its gaze."""
        eye = self.model.figure.eye
        if eye is None:
            return None
        rig = self.mannequin.rig
        frame = rig.frames_at(self._shown_pose)[rig.bodies[eye.body]]
        position = frame @ [*eye.location, 1]
        direction = frame[:, :3] @ eye.direction
        return [position.tolist(), direction.tolist()]

    @property
    def _shown_pose(self) -> Array:
        if self._session is None:
            return self.mannequin.joints.neutral
        return self._session.drag.shown.verdict.q

    def _has_dragged_to(self, goals: Goals) -> bool:
        """Drags, if nothing has changed but that targets have moved a little."""
        if self._session is None or not self._session.drag.problem.differs_only_in_targets(goals):
            return False
        moves = self._session.drag.problem.retarget(goals)
        if moves.max() >= _LONGEST_DRAG:
            return False
        self._session.drag.step(moves)
        return True

    def _searched(self, goals: Goals) -> _Session:
        problem = PostureProblem(self.mannequin, goals, self.attach(goals))
        return _Session(Drag(problem, Search(problem).best()), Reporter(problem))


def _place_of(effector: Effector) -> _AskedPlace:
    return effector.body, effector.point
