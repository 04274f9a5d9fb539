"""Places for work that is under way, shared out so that no one person can take them all."""

from collections import defaultdict
from contextlib import ExitStack, suppress

from anyio import Semaphore, WouldBlock


class Places:
    """A place is held until its `ExitStack` is closed. Those who wait get theirs in turn."""

    def __init__(self, in_all: int, for_each_person: int) -> None:
        self._everyone = Semaphore(in_all, fast_acquire=True)
        self._own: dict[str, Semaphore] = defaultdict(lambda: Semaphore(for_each_person, fast_acquire=True))

    async def take(self, person: str) -> ExitStack:
        """A person first waits for their own, so that their long line is ahead of nobody else."""
        with ExitStack() as place:
            for gate in (self._own[person], self._everyone):
                await gate.acquire()
                place.callback(gate.release)
            return place.pop_all()

    def take_if_free(self, person: str) -> ExitStack | None:
        with ExitStack() as place, suppress(WouldBlock):
            for gate in (self._own[person], self._everyone):
                gate.acquire_nowait()
                place.callback(gate.release)
            return place.pop_all()
        return None
