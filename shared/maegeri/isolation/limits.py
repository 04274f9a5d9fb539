"""How much time and memory one piece of work may take."""

from dataclasses import dataclass
from typing import Protocol

from maegeri.errors import TooCostlyError


class Watched(Protocol):
    @property
    def is_compiling(self) -> bool: ...

    def megabytes(self) -> float: ...


@dataclass(frozen=True)
class Limits:
    """For each `request` or `slice`, which is `what` their settings are named after."""

    what: str
    seconds: float
    megabytes: float

    def check(self, work: Watched, seconds: float) -> None:
        """Raises `TooCostlyError` if work that has taken `seconds` so far must be stopped."""
        if seconds > self.seconds:
            raise self._refusal(work, f"{self.seconds:,g} s", "SECONDS")
        if work.megabytes() > self.megabytes:
            raise self._refusal(work, f"{self.megabytes:,g} MB of memory", "MEGABYTES")

    def _refusal(self, work: Watched, limit: str, unit: str) -> TooCostlyError:
        if work.is_compiling:
            stopped = "while the model was being compiled. Use a smaller model"
        else:
            stopped = "while it was being computed. Use a smaller model or a shorter movement"
        return TooCostlyError(
            f"The {self.what} was stopped at the limit of {limit}, {stopped}, or have the service's "
            f"MAEGERI_MAX_{self.what.upper()}_{unit} raised."
        )
