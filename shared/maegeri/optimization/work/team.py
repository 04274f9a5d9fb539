"""Workers that run the same search side by side, each scoring a part of every batch for the others.

A search is a pure function of its scores, so all breed the same candidates, and only scores need to travel.
Each is posted under a digest of what was scored. Whoever misses a part scores it too, so a member that is
late or lost costs only time, and one that joins late catches up from what has been posted.
"""

import hashlib
import logging
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.errors import DatabaseError
from maegeri.store import teams
from maegeri.store.database import Database
from maegeri.store.slices import Membership
from maegeri.store.values import pack, unpack

Arrays = Sequence[NDArray[Any]]
"""Each has a row for each item of a batch."""
_LEAST_PATIENCE = 0.02  # seconds; beyond that, a member waits for as long as its own part took
_POLLS = 100  # at most, within its patience
logger = logging.getLogger(__name__)


class LeaderGoneError(Exception):
    """The leader's slice has ended, so nobody wants what a helper would go on to compute."""


class _Round:
    """One batch: each member's part of it, the digests of those, and the answers so far."""

    def __init__(self, label: str, batch: Arrays, members: int) -> None:
        self.parts = list(zip(*(np.array_split(array, members) for array in batch), strict=True))
        self.digests = [_digest(label, part) for part in self.parts]
        self.found: dict[int, Arrays] = {}
        self.at_work = set(range(members))  # as far as is known

    def missing(self) -> dict[int, str]:
        return {member: digest for member, digest in enumerate(self.digests) if member not in self.found}

    def whole(self) -> Arrays:
        answers = (self.found[member] for member in range(len(self.parts)))
        return [np.concatenate(pieces) for pieces in zip(*answers, strict=True)]


class Team:
    """As one of its members sees it."""

    def __init__(self, database: Database, job_id: str, membership: Membership) -> None:
        self._database = database
        self._job_id = job_id
        self._membership = membership
        self._is_alone = False
        self._is_behind = membership.helps  # others may have scored its own part already
        # The share of its patience that each member gets. That halves whenever it fails to deliver.
        self._trust = [1.0] * membership.members

    def computed(self, label: str, function: Callable[..., Arrays], *batch: NDArray[Any]) -> Arrays:
        """`function(*batch)`, whose rows do not depend on each other. The `label` tells functions apart."""
        members, own = self._membership.members, self._membership.member
        if self._is_alone or len(batch[0]) < members:
            return function(*batch)
        this_round = _Round(label, batch, members)

        def score(member: int) -> None:
            this_round.found[member] = function(*this_round.parts[member])
            self._exchange(this_round, posting=member)

        if self._is_behind:
            self._exchange(this_round)
            self._is_behind = own in this_round.found
        started = time.monotonic()
        if own not in this_round.found:
            score(own)
        self._wait(this_round, patience=time.monotonic() - started + _LEAST_PATIENCE)
        # Each begins after its own place, so that several seldom take on the same missing part.
        for member in [*range(own + 1, members), *range(own)]:
            if member in this_round.found:
                self._trust[member] = 1.0
            else:
                self._trust[member] /= 2
                score(member)
        return this_round.whole()

    def _wait(self, this_round: _Round, patience: float) -> None:
        """For the parts of those members that have a worker."""
        started = time.monotonic()
        while not self._is_alone and (awaited := this_round.missing().keys() & this_round.at_work):
            if time.monotonic() - started > patience * max(self._trust[member] for member in awaited):
                return
            time.sleep(patience / _POLLS)
            self._exchange(this_round)

    def _exchange(self, this_round: _Round, posting: int | None = None) -> None:
        """Posts that part, if any, and takes those that others have posted."""
        if self._is_alone:
            return
        try:
            news = self._news(this_round, posting)
        except DatabaseError as error:  # a slice outlasts a restart of the database
            logger.warning("Going on without the team: %s", error, extra={"job": self._job_id})
            news = teams.News(posted={}, at_work=set())
        if self._membership.helps and teams.LEADER not in news.at_work:
            raise LeaderGoneError
        self._is_alone = teams.LEADER not in news.at_work
        this_round.at_work = news.at_work
        for member, digest in this_round.missing().items():
            if digest in news.posted:
                this_round.found[member] = list(unpack(news.posted[digest], self._job_id).values())

    def _news(self, this_round: _Round, posting: int | None) -> teams.News:
        leader, wanted = self._membership.leader, list(this_round.missing().values())
        if posting is None:
            with self._database.read() as connection:
                return teams.news(connection, leader, wanted)
        content = pack(**{str(place): array for place, array in enumerate(this_round.found[posting])})
        with self._database.write() as connection:
            teams.post(connection, leader, this_round.digests[posting], content)
            return teams.news(connection, leader, wanted)


def _digest(label: str, arrays: Arrays) -> str:
    digest = hashlib.sha256(label.encode())
    for array in arrays:
        digest.update(f"{array.dtype} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
