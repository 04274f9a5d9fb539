"""Running jobs on a server."""

import json
import os
import time
import uuid
import warnings
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx
from pydantic import TypeAdapter

from maegeri.client.local import JobSource, Watcher
from maegeri.documents import Document, check_size, read_bytes
from maegeri.errors import (
    BusyError,
    Fault,
    InputError,
    JobError,
    MaegeriError,
    MaegeriWarning,
    NotFoundError,
    ServerError,
    quoted,
)
from maegeri.formats.motion import Motion
from maegeri.model.library import builtin_names
from maegeri.names.files import FileSources
from maegeri.names.uploads import MAX_UPLOAD_BYTES
from maegeri.optimization.job import Job, read_job
from maegeri.optimization.result import Findings, Result
from maegeri.queue.progress import Progress, Summary
from maegeri.settings.environment import load_settings
from maegeri.store.history import Epoch, Migrant
from maegeri.store.jobs import State

T = TypeVar("T")
_REFUSALS: dict[int, type[MaegeriError]] = {404: NotFoundError, 409: JobError, 429: BusyError}
_PASSING_TROUBLE = (502, 503, 504)
_LONGEST_POLL = 0.5


class Client:
    """A Maegeri server's jobs.

        with Client("http://127.0.0.1:8000") as client:
            client.optimize("examples/static_thigh.yaml").save("results")

    `api_key` defaults to the first of MAEGERI_API_KEYS. Once the server has answered, a request is
    repeated for up to `patience` seconds while the server or its database restarts.
    """

    def __init__(self, url: str, api_key: str | None = None, *, patience: float = 300) -> None:
        keys = [api_key] if api_key else load_settings().keys
        headers = {"Authorization": f"Bearer {keys[0]}"} if keys else {}
        try:
            address = httpx.URL(url if "://" in url else f"http://{url}")
            self._http = httpx.Client(
                base_url=address, headers=headers, timeout=httpx.Timeout(120, connect=5)
            )
        except (httpx.InvalidURL, UnicodeError) as error:
            raise InputError(f"Cannot use the server {quoted(url)} with this key: {error}") from None
        self._patience, self._has_answered = patience, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def optimize(self, job: JobSource, *, on_progress: Watcher | None = None) -> Result:
        """Like `maegeri.optimize`, on the server."""
        result = self.wait(self.submit(job), on_progress=on_progress)
        for warning in result.warnings:
            warnings.warn(warning, MaegeriWarning, stacklevel=2)
        return result

    def submit(self, job: JobSource, *, seed: int | None = None) -> str:
        """Queues a job, after uploading the files that it names, and returns the job's id."""
        if isinstance(job, str | os.PathLike):
            document, sources = read_job(Path(job)), FileSources(Path(job).parent)
        else:
            document, sources = _plain(job), FileSources(Path())
        check_size(document)
        document = json.loads(json.dumps(document, default=_plain, skipkeys=True))  # a copy to change
        if isinstance(document, dict):
            self._replace_paths(document, sources)
            document |= {} if seed is None else {"seed": seed}
        return str(self._post("/v1/jobs", document, {"Idempotency-Key": uuid.uuid4().hex})["id"])

    def upload(self, path: str | os.PathLike[str]) -> str:
        """Sends a model or a table, and returns the id that documents can name it by."""
        content = read_bytes(path := Path(path), MAX_UPLOAD_BYTES)
        return str(self._request("POST", "/v1/files", files={"file": (path.name, content)})["id"])

    def wait(self, job_id: str, *, on_progress: Watcher | None = None) -> Result:
        """The job's result, once it has ended. The job goes on if this is interrupted."""
        pause = 0.05
        while True:
            progress = self.progress(job_id)
            if on_progress:
                on_progress(progress)
            if progress.state is State.FAILED:
                raise JobError(f"Job {job_id} failed: {progress.error}")
            if not progress.active:
                return self.result(job_id)
            time.sleep(pause := min(1.5 * pause, _LONGEST_POLL))

    def progress(self, job_id: str) -> Progress:
        return _read(Progress, self._request("GET", _route(job_id, "/progress")))

    def result(self, job_id: str) -> Result:
        """The best so far."""
        whole = self._request("GET", _route(job_id, "/bundle"))
        return Result(
            **vars(_read(Findings, whole["result"])),
            job=Job.parse(whole["job"]),
            motion=Motion(**whole["motion"]),
            history=[_read(Epoch, epoch) for epoch in whole["history"]],
            migrants=[_read(Migrant, migrant) for migrant in whole["migrants"]],
        )

    def jobs(self) -> list[Summary]:
        """All the server's jobs, newest first."""
        found, query = [], {"limit": 500}
        while True:
            page = self._request("GET", "/v1/jobs", params=query)
            found += [_read(Summary, item) for item in page["items"]]
            if page["next"] is None:
                return found
            query["before"] = page["next"]

    def cancel(self, job_id: str) -> None:
        self._request("POST", _route(job_id, "/cancel"))

    def resume(self, job_id: str, stop: Mapping[str, Any] | None = None) -> None:
        """Continues a job, with `stop` in place of its stop rules if given."""
        self._post(_route(job_id, "/resume"), {"stop": stop} if stop else {}, {})

    def delete(self, job_id: str) -> None:
        self._request("DELETE", _route(job_id, ""))

    def _replace_paths(self, job: dict[str, Any], sources: FileSources) -> None:
        """Puts ids in place of whatever the job names on this machine."""
        terms = job["objective"] if isinstance(job.get("objective"), list) else []
        for part, key in [(job, "model"), *((term, "motion") for term in terms)]:
            name = part.get(key) if isinstance(part, dict) else None
            if (
                isinstance(name, str)
                and name.lower() not in builtin_names()
                and os.path.isfile(sources.path(name))
            ):
                part[key] = self.upload(sources.path(name))
        if isinstance(initial := job.get("initial"), str):
            job["initial"] = sources.posture(initial)
        elif hasattr(initial, "coordinates"):
            job["initial"] = job["initial"].coordinates
        for part, key in [(job, "warm_start"), (job, "start"), (job.get("start"), "result")]:
            if isinstance(part, dict) and isinstance(part.get(key), str):
                part[key] = sources.job_id(part[key])

    def _post(self, route: str, document: Any, headers: dict[str, str]) -> Any:
        content = json.dumps(document, default=_plain)
        return self._request(
            "POST", route, content=content, headers=headers | {"Content-Type": "application/json"}
        )

    def _request(self, method: str, route: str, **options: Any) -> Any:
        deadline = time.monotonic() + self._patience
        while True:
            try:
                response = self._http.request(method, route, **options)
            except httpx.TransportError as error:
                trouble = str(error) or type(error).__name__
            else:
                self._has_answered = True
                if response.status_code not in _PASSING_TROUBLE:
                    return _answer(response)
                trouble = f"it answers {response.status_code} {response.reason_phrase}"
            if not self._has_answered or time.monotonic() > deadline:
                raise ServerError(f"Cannot reach {self._http.base_url.copy_with(userinfo=b'')}: {trouble}")
            time.sleep(_LONGEST_POLL)


def _answer(response: httpx.Response) -> Any:
    if response.status_code == 204:
        return None
    try:
        body = response.json()
        if response.is_success:
            return body
        detail, faults = body["detail"], [Fault(**fault) for fault in body["errors"]]
    except (ValueError, KeyError, TypeError):
        raise ServerError(f"The answer ({response.status_code}) is not a Maegeri server's.") from None
    if response.status_code in (413, 422):
        raise InputError(faults)
    hint = " The client sends the first of MAEGERI_API_KEYS." if response.status_code == 401 else ""
    raise _REFUSALS.get(response.status_code, ServerError)(detail + hint)


def _route(job_id: str, ending: str) -> str:
    return f"/v1/jobs/{quote(job_id, safe='').replace('.', '%2E')}{ending}"


def _plain(value: Any) -> Any:
    """What JSON can hold of a value that is not yet plain data."""
    if isinstance(value, Document):
        return value.to_dict()
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _read(kind: type[T], data: Any) -> T:
    value: T = _adapter(kind).validate_python(data)
    return value


_adapter: Any = cache(TypeAdapter)
