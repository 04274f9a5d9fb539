"""Maegeri's own services as real processes."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil

from maegeri.settings.environment import Settings
from maegeri.store import people, processes
from maegeri.store.database import Database
from tests.support.commands import MAEGERI, wait_for
from tests.support.servers import free_port

_LIMITS = httpx.Limits(keepalive_expiry=2, max_connections=None)


def patched(code):
    """The `maegeri` command, after some Python that alters it."""
    return [sys.executable, "-c", f"{code}\nimport maegeri_cli\nmaegeri_cli.main()"]


class Cluster:
    """Each process gets its own working folder and home, as if it were on a machine of its own."""

    def __init__(self, folder, database_url, broker_url=None, **settings):
        self._folder, self._started = Path(folder), []
        settings = {
            "database_url": database_url,
            "broker_url": broker_url or "",
            "lease_seconds": 2,
        } | settings
        self.environment = os.environ | {
            f"MAEGERI_{name.upper()}": str(value) for name, value in settings.items()
        }
        self.database = Database(Settings(database_url=database_url))
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=60, limits=_LIMITS)
        self._clients = [self.http]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            self.kill(process)
        for client in self._clients:
            client.close()
        self.database.close()

    def start(self, *command):
        home = self._folder / f"process{len(self._started)}"
        home.mkdir(parents=True)
        with (home / "log").open("w") as log:
            environment = self.environment | {"MAEGERI_HOME": str(home)}
            process = subprocess.Popen(
                command, cwd=home, env=environment, stdout=log, stderr=log, start_new_session=True
            )
        process.log = home / "log"
        self._started.append(process)
        return process

    def api(self, *options):
        process = self.start(*MAEGERI, "serve", "--port", str(self.port), *options)
        self.await_api()
        return process

    def await_api(self):
        def alive():
            with contextlib.suppress(httpx.TransportError):
                return self.http.get("/healthz").is_success

        wait_for(alive, "the API")

    def coordinator(self):
        return self.start(*MAEGERI, "coordinator")

    def worker(self, concurrency=1, program=MAEGERI):
        return self.start(*program, "worker", "--concurrency", str(concurrency))

    def await_workers(self, count):
        """The ids of their pool processes."""

        def enough():
            with self.database.read() as connection:
                found = [int(p.name.split(":")[1]) for p in processes.alive(connection) if p.role == "worker"]
            return found if len(found) >= count else None

        return wait_for(enough, f"{count} workers")

    def kill(self, process):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def as_person(self, name):
        """An HTTP client with a new personal key."""
        with self.database.write() as connection:
            headers = {"Authorization": f"Bearer {people.add_key(connection, name)}"}
        client = httpx.Client(base_url=self.url, headers=headers, timeout=60, limits=_LIMITS)
        self._clients.append(client)
        return client

    def post_and_stay(self, route, document):
        """Gives the open socket, to hang up by closing it."""
        body = json.dumps(document).encode()
        headers = {"Host": "localhost", "Content-Type": "application/json", "Content-Length": len(body)}
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        connection = socket.create_connection(("127.0.0.1", self.port))
        connection.sendall(f"POST {route} HTTP/1.1\r\n{head}\r\n".encode() + body)
        self._clients.append(connection)
        return connection

    def submit(self, job):
        answer = self.http.post("/v1/jobs", json=job)
        assert answer.status_code == 201, answer.text
        return answer.json()["id"]

    def get(self, job_id, route="progress"):
        answer = self.http.get(f"/v1/jobs/{job_id}/{route}")
        assert answer.status_code == 200, answer.text
        return answer.json()

    def await_end(self, job_id, seconds=180):
        """The job's last progress."""

        def ended():
            answer = self.http.get(f"/v1/jobs/{job_id}/progress")
            assert answer.status_code in (200, 503), answer.text
            return answer.is_success and answer.json()["state"] not in ("queued", "running") and answer.json()

        return wait_for(ended, f"job {job_id} to end", seconds)

    def result(self, job_id):
        progress = self.await_end(job_id)
        assert progress["state"] == "finished", progress
        return self.get(job_id, "result")


def cpu_seconds(process):
    """So far, of each live process below this one, by its id."""
    seconds = {}
    for child in psutil.Process(process.pid).children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            seconds[child.pid] = child.cpu_times().user
    return seconds


def computing(process, seconds=0.3):
    """The ids of the processes below this one that compute for a part of that time."""
    before = cpu_seconds(process)
    time.sleep(seconds)
    return [pid for pid, now in cpu_seconds(process).items() if now - before.get(pid, 0) > 0.02]


def log_lines(process):
    return [json.loads(line) for line in process.log.read_text().splitlines() if line.startswith("{")]
