import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

import maegeri
from tests.support.cluster import Cluster, log_lines
from tests.support.commands import essence, wait_for
from tests.support.samples import HOLD, small_job, thigh_job

ENDLESS = small_job(stop={"evaluations": 10**12})


def events(server, job_id, **headers):
    text = server.http.get(f"/v1/jobs/{job_id}/events", headers=headers).text
    return [dict(line.split(": ", 1) for line in block.splitlines()) for block in text.strip().split("\n\n")]


def test_a_job_gives_what_a_local_run_gives(server, database, tmp_path):
    job = small_job(runs=2)
    answer = server.http.post("/v1/jobs", json=job)
    job_id = answer.json()["id"]
    assert (answer.status_code, answer.headers["location"]) == (201, f"/v1/jobs/{job_id}")
    stream, local = events(server, job_id), maegeri.optimize(job)
    local.save(tmp_path)
    assert essence(server.result(job_id)) == essence(local.to_dict())
    assert json.dumps(server.result(job_id)["best"]["genome"]) == json.dumps(local.best.genome)
    assert server.http.get(f"/v1/jobs/{job_id}").json()["job"] == local.job.to_dict()
    for name in ("motion.csv", "motion.mot"):
        assert server.http.get(f"/v1/jobs/{job_id}/{name}").text == (tmp_path / name).read_text()
    assert "Progress of each region" in server.http.get(f"/v1/jobs/{job_id}/report.html").text

    history = server.get(job_id, "history")["items"]
    assert [e["regions"] for e in history if e["run"] == local.best.run] == [e.regions for e in local.history]
    streamed = [json.loads(event["data"]) for event in stream if event["event"] == "epoch"]
    assert sorted(streamed, key=lambda epoch: epoch["run"]) == history
    assert stream[-1]["event"] == "end"
    assert [event.get("id") for event in events(server, job_id, **{"Last-Event-ID": "20,18"})] == [
        "20,19",
        "20,20",
        None,
    ]
    assert sum(m["accepted"] for m in server.get(job_id, "migrations")["items"] if m["run"] == 1) == sum(
        history[-1]["accepted"]
    )
    assert job_id in {
        line.get("job") for line in log_lines(server.process) if line["message"] == "The job is finished"
    }


def test_a_running_job_shows_its_best_and_is_cancelled_resumed_and_deleted(server, database):
    job = ENDLESS | {"restart": {"after": 0}}
    job_id = server.submit(job)
    route = f"/v1/jobs/{job_id}"
    progress = wait_for(lambda: (now := server.get(job_id))["evaluations"] and now, "progress")
    assert (progress["state"], progress["usable_workers"], len(progress["runs"][0]["regions"])) == (
        "running",
        1,
        3,
    )
    assert progress["seconds_left"] > 1000
    assert server.get(job_id, "result")["best"]["objective"] <= progress["best_objective"]

    assert server.http.post(f"{route}/cancel").json()["state"] == "cancelled"
    [region, *_] = server.get(job_id, "population")["items"]
    assert maegeri.Problem(maegeri.load_job(job)).evaluate(region["genomes"]).tolist() == region["objectives"]
    assert len(region["genomes"]) == region["size"] == 48
    stop = {"evaluations": server.get(job_id)["evaluations"] + 5000}
    assert server.http.post(f"{route}/resume", json={"stop": stop}).status_code == 200
    assert essence(server.result(job_id)) == essence(maegeri.optimize(job | {"stop": stop}).to_dict())
    assert server.http.post(f"{route}/resume").json()["state"] == "finished"
    assert server.http.delete(route).status_code == 204
    assert [
        server.http.get(f"{route}{part}").status_code for part in ("", "/progress", "/result", "/events")
    ] == [404] * 4


def test_an_idempotency_key_makes_one_job_however_often_it_is_sent(cluster):
    cluster.api()

    def post(job):
        return cluster.http.post("/v1/jobs", json=job, headers={"Idempotency-Key": "once"})

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(post, [small_job()] * 8))
    assert {(answer.status_code, answer.json()["id"]) for answer in answers} == {
        (201, answers[0].json()["id"])
    }
    assert post(small_job(seed=2)).status_code == 409
    assert len(cluster.http.get("/v1/jobs").json()["items"]) == 1


def test_pages_and_the_limit_on_queued_jobs(tmp_path, postgres, redis):
    with Cluster(tmp_path, postgres.new_database(), redis.url, max_active_jobs=5) as idle:
        idle.api()
        ids = [idle.submit(small_job(name=f"job {number}")) for number in range(5)]
        assert idle.http.post("/v1/jobs", json=small_job()).status_code == 429
        assert idle.http.get(f"/v1/jobs/{ids[0]}/result").status_code == 409
        idle.http.post(f"/v1/jobs/{ids[1]}/cancel")
        ids.append(idle.submit(small_job()))
        assert idle.http.post(f"/v1/jobs/{ids[1]}/resume").status_code == 429

        first = idle.http.get("/v1/jobs", params={"limit": 3}).json()
        second = idle.http.get("/v1/jobs", params={"limit": 3, "before": first["next"]}).json()
        assert ([job["id"] for job in first["items"] + second["items"]], second["next"]) == (ids[::-1], None)
        assert [job["name"] for job in idle.http.get("/v1/jobs?state=cancelled").json()["items"]] == ["job 1"]

        families = text_string_to_metric_families(idle.http.get("/metrics").text)
        figures = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
        assert (figures["maegeri_jobs", "queued"], figures["maegeri_jobs", "cancelled"]) == (5, 1)
        assert figures["maegeri_http_request_seconds_count", "submit_job", "201"] == 6


def test_uploaded_files_are_named_by_id(server, tmp_path):
    model, table = (
        b"base: thigh\nname: heavy\nbodies: [{name: thigh, mass: 30}]",
        b"Time;Rectus Femoris\n0;1\n0,3;0\n",
    )
    model_id = server.http.post("/v1/files", files={"file": ("../heavy.YAML", model)}).json()["id"]
    assert server.http.post("/v1/files?name=heavy.YAML", content=model).json()["id"] == model_id
    table_id = server.http.post("/v1/files?name=u.csv", content=table).json()["id"]
    listed = {item["id"]: item["name"] for item in server.http.get("/v1/models").json()["items"]}
    built_in = ("human", "leg6", "leg9", "thigh", "thigh-fast", "walker", "walker2d", "walker3d")
    assert listed == {name: name for name in built_in} | {model_id: "heavy"}

    (tmp_path / "heavy.yaml").write_bytes(model)
    columns = {"time": [0, 0.3], "rectus_femoris": [1, 0]}
    expected = maegeri.simulate(tmp_path / "heavy.yaml", 0.5, columns)
    expected.save(tmp_path / "motion.csv")
    for excitations in (table_id, columns):
        asked = {"model": model_id, "duration": 0.5, "excitations": excitations}
        assert (
            server.http.post("/v1/simulations", json=asked).json()["channels"]["hip"]
            == expected["hip"].tolist()
        )
    assert (
        server.http.post("/v1/simulations?format=csv", json=asked).text
        == (tmp_path / "motion.csv").read_text()
    )

    job_id = server.submit(small_job(model=model_id))
    assert server.http.delete(f"/v1/files/{model_id}").status_code == 204
    assert server.result(job_id)["state"] == "finished"
    for gone_or_wrong in (model_id, table_id):
        assert (
            server.http.post("/v1/jobs", json=small_job(model=gone_or_wrong)).json()["errors"][0]["field"]
            == "model"
        )


@pytest.mark.parametrize(
    ("route", "body", "field", "words"),
    [
        ("jobs", small_job(durration=1), "durration", "Did you mean 'duration'?"),
        ("jobs", small_job(objective=[HOLD | {"target": float("nan")}]), "objective[0].target", "finite"),
        ("jobs", small_job(regions=[{"size": 10**9}]), "regions[0].size", "100000"),
        ("jobs", small_job(duration=10**6), "duration", "300"),
        ("jobs", small_job(name="a\0b"), "name", "control characters"),
        ("jobs", {"\ud800": 1}, "", "not valid Unicode"),
        ("jobs", [], "", "mapping"),
        (
            "jobs",
            thigh_job(
                duration=10, encoding={"frequency": 10**4, "shape": "triangular"}, regions=[{"size": 2}]
            ),
            "",
            "2,000,000 steps",
        ),
        ("jobs", '{"seed": 1, "seed": 2}', "", "'seed' appears twice"),
        ("jobs", "{", "", "not valid JSON"),
        ("jobs", "[" * 100_000, "", "nested more than 32"),
        ("simulations", {"model": "leg9", "duration": 200}, "", "limit of 5,000,000 values"),
        (
            "simulations",
            {"model": "thigh", "duration": 1, "excitations": {"vasti": 1}},
            "",
            "Valid: rectus_femoris",
        ),
        ("files?name=arm.exe", "MZ", "name", "Valid: .yaml"),
        ("files?name=arm.yaml", "base: arm", "base", "Unknown built-in model"),
        ("files?name=arm.yaml", "!!python/object/apply:os.getcwd []", "", "not valid YAML"),
        ("files", "base: thigh", "name", "?name="),
    ],
    ids=range(17),
)
def test_a_bad_document_names_its_field_and_cause(server, route, body, field, words):
    content = body if isinstance(body, str) else json.dumps(body)
    answer = server.http.post(f"/v1/{route}", content=content, headers={"Content-Type": "application/json"})
    assert (answer.status_code, answer.json()["errors"][0]["field"]) == (422, field)
    assert words in answer.json()["detail"]
