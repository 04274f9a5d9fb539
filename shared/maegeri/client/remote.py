"""Running jobs on a server."""

import json
import os
import time
import uuid
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import httpx

from maegeri.client.loading import JobSource, read_job
from maegeri.client.sending import with_uploads
from maegeri.client.watching import Watcher, awaited
from maegeri.documents import YAML_SUFFIXES, check_size, parse_document, read_bytes, typed
from maegeri.documents.limits import MAX_SENT_YAML_BYTES
from maegeri.errors import (
    BusyError,
    Fault,
    InputError,
    JobError,
    MaegeriError,
    NotFoundError,
    ServerError,
    quoted,
)
from maegeri.names.objects import plain_value
from maegeri.names.resolving import HoldsJobs
from maegeri.queue.progress import Progress, Summary
from maegeri.queue.registry import document_class, kind_name_in, kind_named
from maegeri.settings.environment import load_settings
from maegeri.store.files import MAX_UPLOAD_BYTES, Upload, is_file_id
from maegeri.store.jobs import State

_REFUSALS: dict[int, type[MaegeriError]] = {404: NotFoundError, 409: JobError, 429: BusyError}
_ALSO_OF_FILES = ("", "/share", "/unshare")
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

    def optimize(self, job: JobSource, *, on_progress: Watcher | None = None) -> Any:
        """Like `maegeri.optimize`, on the server."""
        return awaited(self.wait, self.submit(job), on_progress)

    def submit(self, job: JobSource, *, seed: int | None = None) -> str:
        """Queues a job, after uploading the files that it names, and returns the job's id."""
        written, sources = read_job(job)
        check_size(written)
        document = written
        if isinstance(written, Mapping):
            of_its_kind, upload = document_class(kind_name_in(written)), cache(self.upload)
            if isinstance(of_its_kind, HoldsJobs):
                document = of_its_kind.uploaded(written, sources, upload)
            else:
                document = with_uploads(written, of_its_kind.NAMES, sources, upload)
            if seed is not None:
                document["seed"] = seed
        return str(self._post("/v1/jobs", document, {"Idempotency-Key": uuid.uuid4().hex})["id"])

    def upload(self, path: str | os.PathLike[str]) -> str:
        """Sends a model, a table, a recording or weights, and returns the id that documents name it by."""
        path = Path(path)
        name, content = path.name, read_bytes(path, MAX_UPLOAD_BYTES)
        if path.suffix.lower() in YAML_SUFFIXES and len(content) > MAX_SENT_YAML_BYTES:
            data = parse_document(content, name)
            name = f"{path.stem}.json"
            content = json.dumps(data, default=plain_value, skipkeys=True, separators=(",", ":")).encode()
        return str(self._request("POST", "/v1/files", files={"file": (name, content)})["id"])

    def wait(self, job_id: str, *, on_progress: Watcher | None = None) -> Any:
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
        return typed(Progress, self._request("GET", _route(job_id, "/progress")))

    def result(self, job_id: str) -> Any:
        """What the job has found so far, as `maegeri.optimize` gives it."""
        progress = self.progress(job_id)
        kind = kind_named(progress.kind)

        def part(number: int) -> Any:
            return kind.part_from(self._request("GET", _route(job_id, "/bundle"), params={"trial": number}))

        return kind.result(progress, part)

    def jobs(self, parent: str | None = None) -> list[Summary]:
        """The jobs that this key may see, or else the parts of the job `parent`. The newest come first."""
        only = {"parent": parent} if parent else {}
        return [typed(Summary, item) for item in self._all_pages("/v1/jobs", **only)]

    def files(self) -> list[Upload]:
        """The uploads that this key may see, newest first."""
        return [typed(Upload, item) for item in self._all_pages("/v1/files")]

    def person(self) -> str | None:
        """The name of this key's holder, or None if it is one of the lab's."""
        name: str | None = self._request("GET", "/v1/me")["name"]
        return name

    def cancel(self, job_id: str) -> None:
        self._request("POST", _route(job_id, "/cancel"))

    def resume(self, job_id: str, stop: Mapping[str, Any] | None = None) -> None:
        """Continues a job, with `stop` in place of its stop rules if given."""
        self._post(_route(job_id, "/resume"), {"stop": stop} if stop else {}, {})

    def delete(self, job_id: str) -> None:
        """Removes a job or, given its id, an upload."""
        self._request("DELETE", _route(job_id, ""))

    def share(self, job_id: str, shared: bool = True) -> None:
        """Lets every holder of a key see a job or an upload, or makes it private again."""
        self._request("POST", _route(job_id, "/share" if shared else "/unshare"))

    def _all_pages(self, route: str, **only: str) -> Iterator[Any]:
        query = {"limit": 500, **only}
        while True:
            page = self._request("GET", route, params=query)
            yield from page["items"]
            if page["next"] is None:
                return
            query["before"] = page["next"]

    def _post(self, route: str, document: Any, headers: dict[str, str]) -> Any:
        content = json.dumps(document, default=plain_value)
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
                trouble = _trouble_in(response)
            if not self._has_answered or time.monotonic() > deadline:
                raise ServerError(f"Cannot reach {self._http.base_url.copy_with(userinfo=b'')}: {trouble}")
            time.sleep(_LONGEST_POLL)


def _trouble_in(response: httpx.Response) -> str:
    status = f"it answers {response.status_code} {response.reason_phrase}"
    try:
        return f"{status}. {response.json()['detail']}"
    except (ValueError, KeyError, TypeError):  # a proxy's own page
        return status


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
    collection = "files" if is_file_id(job_id) and ending in _ALSO_OF_FILES else "jobs"
    return f"/v1/{collection}/{quote(job_id, safe='').replace('.', '%2E')}{ending}"
