"""Has the installed release store what users store, and keeps it as fixtures. See README.md."""

import contextlib
import hashlib
import json
import lzma
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.releases.surface import surface
from tests.support.cluster import Cluster
from tests.support.commands import maegeri, wait_for
from tests.support.gait import geyer_herr
from tests.support.samples import real_job, small_job
from tests.support.servers import Postgres

_SEARCH_ROUTES = ("", "/progress", "/history", "/migrations", "/population")
_RESULT_ROUTES = ("/result", "/motion.csv", "/motion.mot")
_ENDLESS = {"duration": 0.25, "stop": {"seconds": 600}, "migration": {"interval": 100}}
_HOLD = [{"kind": "hold", "coordinate": "hip", "target": 10}]


def answer_of(server, route):
    """A route's document, or the hash of its file."""
    answer = server.http.get(route)
    assert answer.status_code == 200, (route, answer.text)
    is_json = "json" in answer.headers["content-type"]
    return answer.json() if is_json else hashlib.sha256(answer.content).hexdigest()


def upload_files(server, inputs, scratch):
    swing = ["--duration", 0.3, "--interval", 0.01, "--drop", "strap", "--out", scratch / "swing.csv"]
    maegeri("simulate", inputs / "strapped.osim", *swing, check=True)
    maegeri("convert", scratch / "swing.csv", scratch / "swing.trc", check=True)
    # Only one of this recording's three markers is the model's.
    renamed = (scratch / "swing.trc").read_text().replace("side", "other").replace("back", "stranger")
    files = {path.name: path.read_bytes() for path in [*inputs.iterdir(), scratch / "swing.trc"]}
    files |= {"renamed.trc": renamed, "weights.yaml": "tip: 2\n", "pull.csv": "time,m\n0,0.3\n0.1,0\n"}
    return {
        name: server.http.post("/v1/files", params={"name": name}, content=content).json()["id"]
        for name, content in files.items()
    }


def store_jobs(server, process, files):
    """The jobs' ids by name. The server's `process` is dead afterwards."""

    def under_way(job):
        job_id = server.submit(job)
        wait_for(lambda: server.get(job_id)["runs"][0]["epoch"] >= 2, "two epochs")
        return job_id

    def submit_ik(*trials):
        job = {"model": files["strapped.osim"], "weights": files["weights.yaml"], "drop": ["strap"]}
        return server.http.post("/v1/ik", json=job | {"trial": [files[name] for name in trials]}).json()["id"]

    walk = geyer_herr(duration=0.15, disturbances=None, stop={"generations": 2})
    walk |= {"objective": walk["objective"][:4], "migration": {"interval": 2}, "regions": 1}
    ids = {
        "finished": server.submit(small_job(duration=0.25, objective=_HOLD, runs=2)),
        "gait": server.submit(walk),
        "ik": submit_ik("swing.trc", "swing.trc"),
    }
    for job_id in ids.values():
        assert server.await_end(job_id)["state"] == "finished"
    ids["cancelled"] = under_way(real_job(objective=_HOLD, **_ENDLESS))
    server.http.post(f"/v1/jobs/{ids['cancelled']}/cancel")
    ids["killed"] = under_way(small_job(objective=_HOLD, **_ENDLESS))
    server.kill(process)
    # With a broker that is not there, a server stores and shows jobs but nothing works on them.
    server.environment["MAEGERI_BROKER_URL"] = f"redis://127.0.0.1:{server.port}/0"
    server.api()
    return ids | {"queued ik": submit_ik("renamed.trc")}


def record(folder, name, url, scratch):
    with Cluster(scratch / name, url) as server:
        process = server.api()
        files = upload_files(server, folder / "inputs", scratch)
        ids = store_jobs(server, process, files)
        routes = ["/v1/jobs", "/v1/models", f"/v1/jobs/{ids['ik']}", f"/v1/jobs/{ids['queued ik']}"]
        for key in ("finished", "gait", "cancelled", "killed"):
            routes += [f"/v1/jobs/{ids[key]}{route}" for route in _SEARCH_ROUTES]
        for key, query in (("finished", ""), ("gait", ""), ("ik", ""), ("ik", "?trial=1")):
            routes += [f"/v1/jobs/{ids[key]}{route}{query}" for route in _RESULT_ROUTES]
        answers = {route: answer_of(server, route) for route in routes}
        (folder / "surface.txt").write_text("".join(f"{line}\n" for line in sorted(surface(server.http))))
        if name == "sqlite":
            maegeri(
                "resume", ids["finished"], "--server", server.url, "--out", folder / "results", check=True
            )
            (folder / "results" / "report.html").unlink()  # it is mostly plotly.js, and nothing reads it back
    stored = json.dumps({"jobs": ids, "files": files, "answers": answers})
    (folder / f"{name}.json.xz").write_bytes(lzma.compress(stored.encode()))


def main(folder):
    scratch = Path(tempfile.mkdtemp())
    os.environ["MAEGERI_HOME"] = str(scratch)
    record(folder, "sqlite", f"sqlite:///{scratch / 'jobs.sqlite'}", scratch)
    with contextlib.closing(sqlite3.connect(scratch / "jobs.sqlite")) as connection:
        (folder / "sqlite.sql.xz").write_bytes(lzma.compress("\n".join(connection.iterdump()).encode()))
    postgres = Postgres()
    try:
        record(folder, "postgresql", url := postgres.new_database(), scratch)
        dump = subprocess.check_output([postgres.program("pg_dump"), "--no-owner", url])
        (folder / "postgresql.sql.xz").write_bytes(lzma.compress(dump))
    finally:
        postgres.remove()
        shutil.rmtree(scratch)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
