"""A kind of job that is defined here, and nowhere else, works wherever a built-in one does."""

import json
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ClassVar, Literal

import pytest

import maegeri
from maegeri.documents import Document, Text
from maegeri.formats.saving import save_together
from maegeri.model.model import Model
from maegeri.queue import registry
from maegeri.queue.batch import BatchKind
from maegeri.store.parts import Content
from tests.support.cluster import patched
from tests.support.commands import write_json
from tests.support.samples import ROOT


class Weighing(Document):
    """What a model weighs under each of several gravities."""

    NAMES: ClassVar = {"model": "model"}

    kind: Literal["weighing"] = "weighing"
    name: Text = "Weighing"
    model: Model
    gravities: list[float]


@dataclass(frozen=True)
class Weights:
    id: str
    state: str
    warnings: list[str]
    newtons: list[float]

    def to_dict(self):
        return asdict(self)

    def save(self, folder):
        save_together({Path(folder, "result.json"): json.dumps(self.to_dict())})


class WeighingKind(BatchKind):
    name = "weighing"
    part_name = "planet"
    document = Weighing

    def check(self, job):
        return ["Nothing weighs anything there."] if 0 in job.gravities else []

    def split(self, job):
        return [Content({"gravity": gravity}, {}) for gravity in job.gravities]

    def solve(self, row, job, given, threads):
        if given.facts["gravity"] < 0:
            raise maegeri.JobError("Gravity should pull.")
        return Content({"newtons": given.facts["gravity"] * sum(body.mass for body in job.model.bodies)}, {})

    def read(self, row, job, found):
        return found.facts["newtons"]

    def findings(self, part):
        return {"newtons": part}

    def files(self, part):
        return {"weight.txt": lambda: f"{part:g} N"}

    bundle = findings

    def part_from(self, bundle):
        return bundle["newtons"]

    def result(self, progress, part):
        newtons = [part(number) for number in range(len(progress.trials))]
        return Weights(progress.id, progress.state, progress.warnings, newtons)


WITH_THE_KIND = patched(
    f"import sys; sys.path.insert(0, {str(ROOT)!r})\n"
    "from maegeri.queue.registry import register\n"
    "from tests.jobs.test_plugged_kind import WeighingKind\n"
    "register(WeighingKind())"
)


@pytest.fixture(autouse=True)
def job(own_database, tmp_path, monkeypatch):
    """A job's file, which names a model's file."""
    monkeypatch.setattr(registry, "_loaded", dict(registry._loaded))
    registry.register(WeighingKind())
    (folder := tmp_path / "study").mkdir()
    write_json(folder / "light.json", {"base": "thigh", "bodies": [{"name": "thigh", "mass": 5}]})
    return write_json(
        folder / "job.json", {"kind": "weighing", "model": "light.json", "gravities": [10, 2, 0]}
    )


def command(*arguments):
    done = subprocess.run([*WITH_THE_KIND, *map(str, arguments)], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done


def test_it_runs_on_this_machine(job, tmp_path):
    with pytest.warns(maegeri.MaegeriWarning, match="Nothing weighs"):
        assert maegeri.optimize(job).newtons == [50, 10, 0]
    with pytest.raises(maegeri.JobError, match="Gravity should pull"):
        maegeri.optimize({"kind": "weighing", "model": "thigh", "gravities": [-1]})

    done = command("run", job, "--out", "weighed")
    assert "3 of 3 planets done" in done.stderr
    saved = json.loads((tmp_path / "weighed" / "result.json").read_text())
    assert saved["newtons"] == [50, 10, 0]
    assert json.loads(command("resume", saved["id"], "--json").stdout) == saved
    listed = json.loads(command("jobs", "--json").stdout)
    assert [(each["kind"], each["state"]) for each in listed[:2]] == [
        ("weighing", "finished"),
        ("weighing", "failed"),
    ]


def test_it_runs_in_a_cluster_by_http_the_client_and_the_command(job, cluster):
    cluster.start(*WITH_THE_KIND, "serve", "--port", str(cluster.port))
    cluster.start(*WITH_THE_KIND, "coordinator")
    cluster.await_api()
    http = cluster.http
    with maegeri.Client(cluster.url) as client:
        job_id = client.submit(job)
        assert client.progress(job_id).waiting_for.startswith("a worker")
        client.cancel(job_id)
        assert [(each.kind, each.state) for each in client.jobs()] == [("weighing", "cancelled")]
        cluster.worker(program=WITH_THE_KIND)
        client.resume(job_id)
        assert client.wait(job_id).newtons == [50, 10, 0]
        with pytest.raises(maegeri.JobError, match="no stop rules"):
            client.resume(job_id, {"generations": 1})

        route = f"/v1/jobs/{job_id}"
        assert http.get(route).json()["job"]["gravities"] == [10, 2, 0]
        assert http.get(f"{route}/result?trial=1").json() == {"newtons": 10}
        assert http.get(f"{route}/files/weight.txt").text == "50 N"
        assert "event: end" in http.get(f"{route}/events").text
        statuses = {"result?trial=3": 422, "motion.csv": 404, "view": 409, "history": 409, "population": 409}
        assert {end: http.get(f"{route}/{end}").status_code for end in statuses} == statuses
        client.delete(job_id)
        assert http.get(route).status_code == 404

    posted = cluster.submit({"kind": "weighing", "model": "thigh", "gravities": [1]})
    assert cluster.result(posted) == {"newtons": maegeri.load_model("thigh").bodies[0].mass}
    assert json.loads(command("run", job, "--server", cluster.url, "--json").stdout)["newtons"] == [50, 10, 0]
    refused = http.post("/v1/jobs", json={"kind": "weighin"}).json()["errors"][0]
    assert (refused["field"], "Did you mean 'weighing'" in refused["message"]) == ("kind", True)
    assert "Weighing" in http.get("/openapi.json").json()["components"]["schemas"]
