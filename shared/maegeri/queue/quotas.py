"""How much may be queued and stored: by the whole lab, and by each holder of a personal key."""

from dataclasses import dataclass

from sqlalchemy import Connection

from maegeri.errors import BusyError, QuotaError
from maegeri.settings.environment import Settings
from maegeri.store import jobs, usage
from maegeri.store.ownership import LAB, person_of


@dataclass(frozen=True)
class Quotas:
    """None is no limit."""

    jobs_in_all: int | None = None
    jobs: int | None = None
    megabytes: float | None = None

    @staticmethod
    def of(settings: Settings) -> "Quotas":
        return Quotas(settings.max_active_jobs, settings.quota_jobs, settings.quota_megabytes)

    def require_room_for_a_job(self, connection: Connection) -> None:
        person = person_of(connection)
        active = jobs.active_by_owner(connection)
        if self.jobs and person != LAB and active[person] >= self.jobs:
            raise BusyError(
                f"You have {active[person]:,} jobs queued or running, and your quota is {self.jobs:,}. "
                "Wait for one to end, or cancel one."
            )
        if self.jobs_in_all and active.total() >= self.jobs_in_all:
            raise BusyError(
                f"{self.jobs_in_all:,} jobs are queued or running, which is the limit. Try again later."
            )

    def check_storage(self, connection: Connection) -> None:
        """At the end of a transaction that has stored something, which the error then undoes."""
        if self.megabytes and person_of(connection) != LAB:
            stored = usage.stored_bytes(connection) / 1e6
            if stored > self.megabytes:
                raise QuotaError(
                    f"With this you would store {stored:,.2f} MB, and your quota is {self.megabytes:,g} MB. "
                    "Make room with `maegeri delete`."
                )


NO_QUOTAS = Quotas()
