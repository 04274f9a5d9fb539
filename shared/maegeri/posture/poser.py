"""Finds postures of one model: afresh from several starts, or onwards from the last one.

To follow a request through: problem.py turns it into terms (terms.py), starts.py chooses where to begin,
solver.py minimises the terms' sum (lagrangian.py), and verdict.py judges the poses and writes the answer.
"""

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.mechanics.closing import closed_default
from maegeri.model.figure import Capsule
from maegeri.model.model import Model
from maegeri.posture.answer import Posture
from maegeri.posture.mannequin import Attachment, Mannequin
from maegeri.posture.problem import PostureProblem
from maegeri.posture.request import Effector, Goals, Place
from maegeri.posture.starts import Candidate, drag, resume, search
from maegeri.settings.threads import serial_linear_algebra

_LONGEST_DRAG = 0.05  # m; a target that moves further has jumped, and the posture may jump too
_DRAWN_DECIMALS = 5  # a hundredth of a millimetre is enough to draw by, and keeps messages short


class Poser:
    """Poses a `mannequin`, and remembers its last posture."""

    def __init__(self, mannequin: Mannequin) -> None:
        self.mannequin = mannequin
        self._last: Candidate | None = None
        self._attached_in_space: dict[Place | None, Attachment] = {}

    @property
    def model(self) -> Model:
        return self.mannequin.model

    @serial_linear_algebra()
    def find(self, goals: Goals) -> Posture:
        """The first call searches widely. Later ones go on from the last posture, for smooth dragging."""
        self._last = self._solve(goals)
        return self._last.verdict.posture()

    def forget(self) -> None:
        """The next posture is searched for afresh."""
        self._last = None
        self._attached_in_space = {}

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
        if self._last is None:
            return self.mannequin.joints.neutral
        return self._last.verdict.q

    def _solve(self, goals: Goals) -> Candidate:
        if self._last is None:
            return search(self._new_problem(goals))
        problem = self._last.verdict.problem
        if problem.differs_only_in_targets(goals):
            moved = problem.retarget(goals)
            if moved < _LONGEST_DRAG:
                return drag(problem, self._last.attempt)
        return resume(self._new_problem(goals), self._last.attempt)

    def _new_problem(self, goals: Goals) -> PostureProblem:
        joints = self.mannequin.joints
        start = np.clip(closed_default(self.mannequin.tree, goals.start), joints.low, joints.high)
        shown = start if self._last is None else self._shown_pose
        attachments = [self._attachment(effector, shown) for effector in goals.effectors]
        self._attached_in_space = {
            effector.point: attachment
            for effector, attachment in zip(goals.effectors, attachments, strict=True)
            if _is_in_space(effector)
        }
        return PostureProblem(self.mannequin, goals, attachments, start)

    def _attachment(self, effector: Effector, shown: Array) -> Attachment:
        """A point in space stays with the segment that it first attached to."""
        if _is_in_space(effector) and effector.point in self._attached_in_space:
            return self._attached_in_space[effector.point]
        return self.mannequin.attachment(effector, shown)


def _is_in_space(effector: Effector) -> bool:
    return effector.body is None and effector.marker is None
