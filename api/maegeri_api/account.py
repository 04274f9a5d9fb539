"""Who the caller is, and what they have used."""

from dataclasses import dataclass

from fastapi import APIRouter

from maegeri.store import jobs, usage
from maegeri.store.ownership import LAB
from maegeri_api.access import Called

router = APIRouter(prefix="/v1", tags=["Monitoring"])


@dataclass(frozen=True)
class Account:
    """The holder of a key, and what they use of the server."""

    name: str | None
    """The person's name. It is null for the lab's keys, which have no quotas."""
    active_jobs: int
    """How many of their jobs are queued or running."""
    megabytes: float
    """What their jobs and uploads take in the database."""
    quota_jobs: int | None
    """The most jobs that they may have queued or running, if there is a limit."""
    quota_megabytes: float | None
    """The most megabytes that they may store, if there is a limit."""


@router.get("/me")
def get_account(caller: Called) -> Account:
    """The holder of the key: their queued and running jobs, what they have stored, and their quotas."""
    person = caller.database.person
    with caller.database.read() as connection:
        active_jobs = jobs.active_by_owner(connection)[person]
        megabytes = usage.stored_bytes(connection) / 1e6
    if person == LAB:
        return Account(None, active_jobs, megabytes, None, None)
    quotas = caller.service.quotas
    return Account(person, active_jobs, megabytes, quotas.jobs, quotas.megabytes)
