import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cluster import Cluster, log_lines
from tests.support.commands import maegeri, wait_for, write_json
from tests.support.samples import small_job


def test_with_keys_every_route_but_health_and_the_description_needs_one(tmp_path):
    with Cluster(tmp_path, f"sqlite:///{tmp_path / 'jobs.sqlite'}", api_keys="first, second") as server:
        process = server.api()
        paths = server.http.get("/openapi.json").json()["paths"]
        routes = [
            (method, path.format(job_id=0, file_id=0, name=0))
            for path, methods in paths.items()
            for method in methods
        ]
        for header in (
            {},
            {"Authorization": "Bearer firs"},
            {"Authorization": "Basic first"},
            {"Authorization": b"Bearer \xe9"},
        ):
            opened = [
                path
                for method, path in routes
                if server.http.request(method, path, headers=header).status_code != 401
            ]
            assert opened == ["/healthz", "/readyz"]
        for key in ("first", "second"):
            headers = {"Authorization": f"Bearer {key}", "Host": "lab.example"}
            assert server.http.get("/v1/jobs", headers=headers).status_code == 200
        assert "firs" not in process.log.read_text()


@pytest.mark.parametrize("keys", ["", " , "])
@pytest.mark.parametrize("host", ["0.0.0.0", "::", ""])
def test_without_keys_the_server_refuses_to_listen_beyond_loopback(own_database, monkeypatch, host, keys):
    monkeypatch.setenv("MAEGERI_API_KEYS", keys)
    done = maegeri("serve", "--host", host, "--port", 0)
    assert done.returncode == 2
    assert "Set MAEGERI_API_KEYS" in done.stderr


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example:8000", "Origin": "http://rebound.example:8000"},
        {"Host": "127.0.0.1.rebound.example"},
    ],
)
def test_without_keys_other_sites_pages_are_refused(server, headers):
    assert server.http.post("/v1/jobs", json=small_job(), headers=headers).status_code == 403
    assert (
        server.http.post("/v1/files?name=m.yaml", content="base: thigh", headers=headers).status_code == 403
    )
    assert server.http.get("/v1/jobs", headers=headers).status_code == 403


def test_without_keys_its_own_pages_and_followed_links_are_answered(server):
    own = {"Origin": server.url, "Sec-Fetch-Site": "same-origin"}
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    for headers in (own, link, {"Host": "localhost:8000"}, {"Host": "[::1]:8000"}, {"Host": "[::1]"}):
        assert server.http.get("/v1/jobs", headers=headers).status_code == 200
    as_a_form_sends_it = {"Content-Type": "text/plain"}
    assert (
        server.http.post("/v1/jobs", content=json.dumps(small_job()), headers=as_a_form_sends_it).status_code
        == 415
    )


def test_a_document_cannot_name_a_path_on_the_server(server, tmp_path):
    model = write_json(tmp_path / "model.json", {"base": "thigh"})
    (table := tmp_path / "u.csv").write_text("time,rectus_femoris\n0,1\n")
    write_json(server.process.log.with_name("beside.json"), {"base": "thigh"})
    for name in (str(model), "beside.json", model.as_uri(), "../builtin/thigh", {"base": str(model)}):
        assert server.http.post("/v1/jobs", json=small_job(model=name)).status_code == 422
        assert server.http.post("/v1/simulations", json={"model": name, "duration": 1}).status_code == 422
    asked = {"model": "thigh", "duration": 1, "excitations": str(table)}
    assert server.http.post("/v1/simulations", json=asked).json()["errors"][0]["field"] == "excitations"


@pytest.mark.parametrize(("route", "megabytes"), [("/v1/jobs", 3), ("/v1/files?name=u.csv", 33)])
def test_a_body_that_is_too_large_is_refused_with_or_without_its_length(server, route, megabytes):
    for content in (b" " * (megabytes * 10**6), (b" " * 10**6 for _ in range(megabytes))):
        answer = server.http.post(route, content=content, headers={"Content-Type": "application/json"})
        assert answer.status_code == 413
        assert "limit of" in answer.json()["detail"]


def test_sigterm_ends_streams_and_the_next_server_goes_on(tmp_path):
    with Cluster(tmp_path, f"sqlite:///{tmp_path / 'jobs.sqlite'}", lease_seconds=3600) as server:
        process = server.api()
        job_id = server.submit(small_job(stop={"evaluations": 10**12}))
        before = wait_for(lambda: server.get(job_id)["evaluations"], "progress")
        with server.http.stream("GET", f"/v1/jobs/{job_id}/events") as stream:
            process.send_signal(signal.SIGTERM)
            assert b"event: progress" in stream.read()
        assert process.wait() == 0
        assert len(log_lines(process)) == len(process.log.read_text().splitlines())
        server.api()
        saved = server.get(job_id)["evaluations"]
        assert saved >= before
        wait_for(lambda: server.get(job_id)["evaluations"] > saved, "more progress")


def fuzz(server, examples, phases):
    answers = "status_code_conformance,content_type_conformance,response_schema_conformance"
    checks = f"not_a_server_error,ignored_auth,{answers}"
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{server.url}/openapi.json",
        "--checks",
        checks,
    ]
    options = [
        "--phases",
        phases,
        "--max-examples",
        str(examples),
        "--seed",
        "1",
        "--header",
        "Authorization: Bearer key",
    ]
    # A stream lasts as long as its job, and the generated jobs may be endless.
    options += [
        "--exclude-operation-id",
        "get_events",
        "--suppress-health-check",
        "all",
        "--generation-database",
        "none",
    ]
    done = subprocess.run([*command, *options], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:]


@pytest.mark.parametrize(
    ("examples", "phases"),
    [(5, "examples,fuzzing"), pytest.param(60, "examples,coverage,fuzzing,stateful", marks=pytest.mark.long)],
)
def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_description(
    tmp_path, own_database, postgres, examples, phases
):
    with Cluster(tmp_path, postgres.new_database(), api_keys="key") as server:
        server.api("--threads", "1")
        server.http.headers["Authorization"] = "Bearer key"
        server.result(server.submit(small_job()))
        fuzz(server, examples, phases)
