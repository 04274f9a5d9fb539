"""What one person has made, another neither sees nor changes."""

import base64
import json
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from sqlalchemy import select
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

import maegeri
from maegeri.formats.markers.text import trc_text
from maegeri.store import tables
from tests.support.cluster import Cluster
from tests.support.commands import maegeri as command
from tests.support.commands import wait_for
from tests.support.excesses import ARM
from tests.support.samples import small_job
from tests.support.walking import moving, trial_of

pytestmark = pytest.mark.server
SECRET = "annas-secret"
ENDLESS = small_job(stop={"evaluations": 10**12})
UPLOADS = {
    "model": (f"{SECRET}.yaml", f"base: thigh\nname: {SECRET}"),
    "table": (f"{SECRET}.csv", "time,hip\n0,0\n1,10\n"),
    "pulses": (f"{SECRET}.sto", "time,rectus_femoris\n0,1\n"),
    "weights": (f"{SECRET}.json", '{"hand": 2}'),
}


def upload(person, name, content):
    return person.post("/v1/files", params={"name": name}, content=content)


def finished(person, job, **options):
    job_id = person.post("/v1/jobs", json=job, **options).json()["id"]
    wait_for(lambda: person.get(f"/v1/jobs/{job_id}").json()["state"] == "finished", "the job")
    return job_id


@pytest.fixture(scope="module")
def lab(tmp_path_factory, postgres):
    """Anna has uploads, a search and a fit. Ben has only a key."""
    with Cluster(tmp_path_factory.mktemp("lab"), postgres.new_database(), api_keys="lab") as server:
        server.api("--threads", "1")
        server.http.headers["Authorization"] = "Bearer lab"
        anna, ben = server.as_person("Anna"), server.as_person("Ben")
        arm = maegeri.load_model(ARM)
        sent = UPLOADS | {"trial": (f"{SECRET}.trc", trc_text(trial_of(arm, moving(arm, 5))))}
        files = {kind: upload(anna, *file).json()["id"] for kind, file in sent.items()}
        fit = {"kind": "ik", "name": SECRET, "model": arm.to_dict(), "trial": files["trial"]}
        jobs = {
            "search": finished(anna, small_job(name=SECRET), headers={"Idempotency-Key": "first"}),
            "ik": finished(anna, fit),
        }
        yield SimpleNamespace(server=server, anna=anna, ben=ben, files=files, jobs=jobs, fit=fit)


def stored(lab):
    """Every row of Anna's."""
    with lab.server.database.read() as connection:
        own = {table: table.c.owner == "Anna" for table in (tables.jobs, tables.files)}
        own |= {
            t: t.c.job_id.in_(lab.jobs.values()) for t in tables.metadata.sorted_tables if "job_id" in t.c
        }
        return {
            t.name: sorted(map(repr, connection.execute(select(t).where(where)))) for t, where in own.items()
        }


def routes_with_an_id(lab):
    paths = lab.server.http.get("/openapi.json").json()["paths"]
    ids = [(job_id, lab.files["model"]) for job_id in lab.jobs.values()]
    return {
        (method, path.format(job_id=job_id, file_id=file_id, name="motion.csv"))
        for path, methods in paths.items()
        for method in methods
        for job_id, file_id in ids
        if "_id}" in path
    }


def documents_that_name(lab):
    files, search = lab.files, lab.jobs["search"]
    short = {"model": "thigh", "duration": 0.01}
    hand = {"effectors": [{"body": "thigh", "point": [0, -0.4, 0], "target": [0.1, -0.38, 0]}]}
    once = {"stop": {"generations": 1}}
    return [
        ("jobs", small_job(model=files["model"], **once)),
        ("jobs", small_job(warm_start=search, **once)),
        ("jobs", small_job(start=search, **once)),
        (
            "jobs",
            small_job(
                objective=[{"kind": "track", "motion": files["table"], "coordinates": ["hip"]}], **once
            ),
        ),
        ("ik", lab.fit | {"name": "own", "weights": files["weights"]}),
        ("simulations", short | {"model": files["model"]}),
        ("simulations", short | {"excitations": files["pulses"]}),
        ("simulations", short | {"start": {"result": search, "time": 0.1}}),
        (
            "jobs",
            small_job(
                model=lab.fit["model"],
                duration=0.02,
                encoding={"kind": "spline", "points": 2},
                regions=1,
                objective=[{"kind": "track", "motion": lab.jobs["ik"]}],
                **once,
            ),
        ),
        ("postures", hand | {"model": files["model"]}),
    ]


def set_shared(lab, verb):
    for collection in ("jobs", "files"):
        for each in getattr(lab, collection).values():
            assert lab.anna.post(f"/v1/{collection}/{each}/{verb}").json()["shared"] == (verb == "share")


def test_what_is_not_shared_does_not_exist_for_others(lab):
    before = stored(lab)
    assert {lab.ben.request(*route).status_code for route in routes_with_an_id(lab)} == {404}
    for route in ("/v1/jobs", "/v1/files", "/v1/models", "/v1/cluster", "/v1/me", "/metrics"):
        assert SECRET not in lab.ben.get(route).text
    for route, document in documents_that_name(lab):
        answer = lab.ben.post(f"/v1/{route}", json=document)
        assert (answer.status_code, "There is no" in answer.text) == (422, True), (document, answer.text)
    assert stored(lab) == before


def test_an_id_is_checked_even_if_it_is_not_written_as_text(lab):
    disguised = base64.b64encode(lab.jobs["search"].encode()).decode()
    text = json.dumps(small_job())[:-1] + f', "warm_start": !!binary {disguised}}}'
    answer = lab.ben.post("/v1/jobs", content=text, headers={"Content-Type": "application/yaml"})
    assert (answer.status_code, "There is no job" in answer.text) == (422, True)


def test_what_is_shared_can_be_read_and_used_but_not_changed(lab):
    set_shared(lab, "share")
    try:
        before = stored(lab)
        for method, path in routes_with_an_id(lab):
            expected = lab.anna.get(path).status_code if method == "get" else 403
            assert lab.ben.request(method, path).status_code == expected, path
        for route, document in documents_that_name(lab):
            answer = lab.ben.post(f"/v1/{route}", json=document)
            assert answer.is_success, (document, answer.text)
        listed = lab.ben.get("/v1/files").json()["items"]
        assert {item["id"] for item in listed if item["owner"] == "Anna"} == set(lab.files.values())
        assert stored(lab) == before
    finally:
        set_shared(lab, "unshare")


def test_a_drag_sees_only_its_persons_uploads(lab):
    _, request = documents_that_name(lab)[-1]
    for person, key in ((lab.anna, "reached"), (lab.ben, "errors")):
        with connect(lab.server.url.replace("http", "ws") + "/v1/postures") as socket:
            socket.send(json.dumps({"key": person.headers["Authorization"].split()[1]}))
            socket.send(json.dumps(request))
            assert key in json.loads(socket.recv())


def test_idempotency_keys_and_equal_files_are_each_persons_own(lab):
    same_key = {"headers": {"Idempotency-Key": "first"}}
    assert finished(lab.anna, small_job(name=SECRET), **same_key) == lab.jobs["search"]
    assert finished(lab.ben, small_job(), **same_key) != lab.jobs["search"]
    copy = upload(lab.ben, *UPLOADS["model"]).json()["id"]
    assert copy != lab.files["model"]
    assert lab.ben.delete(f"/v1/files/{copy}").status_code == 204
    assert lab.anna.post("/v1/simulations", json={"model": lab.files["model"], "duration": 0.01}).is_success


def test_the_labs_key_sees_and_does_everything_and_its_own_work_is_private(lab):
    http = lab.server.http
    assert http.get(f"/v1/jobs/{lab.jobs['search']}").json()["owner"] == "Anna"
    assert http.delete(f"/v1/jobs/{lab.ben.post('/v1/jobs', json=ENDLESS).json()['id']}").status_code == 204
    assert lab.ben.get(f"/v1/jobs/{finished(http, small_job())}").status_code == 404


@pytest.mark.parametrize(
    ("examples", "phases"),
    [(2, "fuzzing"), pytest.param(40, "examples,coverage,fuzzing", marks=pytest.mark.long)],
)
def test_schemathesis_with_another_key_and_the_right_ids_reads_and_changes_nothing(
    lab, tmp_path, examples, phases
):
    stranger = lab.server.as_person(f"Stranger {examples}")
    ids = f'job_id = "{lab.jobs["search"]}"\nfile_id = "{lab.files["model"]}"'
    (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{ids}\n")
    options = {
        "--checks": "not_a_server_error,status_code_conformance",
        "--phases": phases,
        "--max-examples": examples,
        "--seed": 1,
        "--header": f"Authorization: {stranger.headers['Authorization']}",
        "--suppress-health-check": "all",
        "--generation-database": "none",
        "--report-har-path": "all.har",
    }
    before = stored(lab)
    program = [Path(sys.executable).with_name("schemathesis"), "run", f"{lab.server.url}/openapi.json"]
    arguments = [str(word) for option in options.items() for word in option]
    done = subprocess.run([*program, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:]
    exchanges = json.loads((tmp_path / "all.har").read_text())["log"]["entries"]
    at_anna = [
        e
        for e in exchanges
        if any(i in e["request"]["url"] for i in (lab.jobs["search"], lab.files["model"]))
    ]
    assert len(at_anna) >= len(routes_with_an_id(lab)) / 2
    assert min(exchange["response"]["status"] for exchange in at_anna) >= 400
    assert not any(SECRET in exchange["response"]["content"].get("text", "") for exchange in exchanges)
    assert stored(lab) == before


def test_keys_from_the_command_count_at_once_and_quotas_hold(tmp_path, own_database, redis, monkeypatch):
    path = tmp_path / "jobs.sqlite"
    with Cluster(tmp_path, f"sqlite:///{path}", redis.url, quota_jobs=2, quota_megabytes=0.1) as server:
        server.api()
        from_before = server.submit(small_job())
        added = command("keys", "add", "Zoë Ng")
        [key] = added.stdout.splitlines()
        assert server.http.get("/v1/jobs").status_code == 401
        assert command("keys", "add", "zoë ng").returncode == 2
        assert "Zoë Ng" in command("keys", "list").stdout
        assert not any(key.encode() in file.read_bytes() for file in tmp_path.glob("jobs.sqlite*"))

        with maegeri.Client(server.url, key) as client:
            first, second = client.submit(ENDLESS), client.submit(ENDLESS)
            assert [job.id for job in client.jobs()] == [second, first]
            client.cancel(first)
            client.submit(ENDLESS)
            for too_many in (lambda: client.submit(ENDLESS), lambda: client.resume(first)):
                with pytest.raises(maegeri.BusyError, match="your quota is 2"):
                    too_many()
            (table := tmp_path / "u.csv").write_text(
                "time,u\n" + "".join(f"{k},0.5\n" for k in range(12_000))
            )
            with pytest.raises(maegeri.InputError, match=r"your quota is 0\.1 MB"):
                client.upload(table)
            assert client.files() == []

        assert command("share", from_before).returncode == 0
        monkeypatch.setenv("MAEGERI_API_KEYS", key)
        refused = command("delete", first, from_before, "--server", server.url)
        assert "belongs to the lab. Nothing was changed" in refused.stderr
        assert command("delete", "--older-than", "0", "--server", server.url).stdout.split()[:2] == [
            "Deleted",
            first,
        ]

        own = {"Authorization": f"Bearer {key}"}
        with (
            server.http.stream("GET", f"/v1/jobs/{second}/events", headers=own) as events,
            connect(server.url.replace("http", "ws") + "/v1/postures", additional_headers=own) as socket,
        ):
            assert command("keys", "remove", "ZOË NG").returncode == 0
            assert b"event: end" not in events.read()
            time.sleep(1)  # for which a key that was found counts
            socket.send("{}")
            with pytest.raises(ConnectionClosed, match="1008"):
                socket.recv()
        for headers in ({}, own):
            assert server.http.get("/v1/jobs", headers=headers).status_code == 401
        assert second in server.as_person("Zoë Ng").get("/v1/jobs").text
