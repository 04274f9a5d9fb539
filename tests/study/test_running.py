"""Studies on one machine: their rows are jobs like any other."""

import json
import subprocess
from itertools import islice

import pytest

import maegeri
from maegeri.client.local import Local
from maegeri.compiler import machine
from maegeri.queue import lifecycle
from maegeri.queue.quotas import Quotas
from maegeri.queue.status import progress_for_a_user
from maegeri.store import jobs, people
from maegeri.study.collecting import study_result
from maegeri.study.paths import with_change
from tests.support.commands import MAEGERI, essence, maegeri_json, wait_for, write_json
from tests.support.driving import drive, turns
from tests.support.gait import geyer_herr
from tests.support.samples import thigh_job, thigh_with
from tests.support.studies import MASS, TARGET, figures, short_job, small_study, table_in

pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")


def submitted(database, study):
    return lifecycle.submit(database, maegeri.load_job(study))


def test_a_row_is_the_very_result_of_its_job_alone(each_database):
    result = maegeri.optimize(small_study(vary={TARGET: [10, 20], MASS: [0.9, 1.1]}, seeds=[4, 7]), threads=2)
    assert [(*row.values.values(), row.seed) for row in result.rows[:3]] == [
        (10, 0.9, 4),
        (10, 0.9, 7),
        (10, 1.1, 4),
    ]
    for row in result.rows[1::3]:
        job = with_change(
            with_change(short_job(seed=row.seed), TARGET, row.values[TARGET]), MASS, row.values[MASS]
        )
        alone, opened = maegeri.optimize(job), maegeri.load_result(row.job)
        assert essence(opened.to_dict()) == essence(alone.to_dict())
        assert (row.verified_objective, row.measures) == (alone.best.verified_objective, alone.best.measures)
        assert row.warnings == alone.warnings


def test_a_walker_keeps_its_bits_when_its_constants_are_data(database):
    job = geyer_herr(duration=0.6, objective=[{"kind": "gait"}], regions=1, stop={"generations": 1})
    job["migration"] = {"interval": 1}
    [row] = maegeri.optimize({"kind": "study", "job": job, "seeds": [job.get("seed", 1)]}).rows
    assert essence(maegeri.load_result(row.job).to_dict()) == essence(maegeri.optimize(job).to_dict())


def test_conditions_that_differ_only_in_numbers_share_their_kernels(database, monkeypatch):
    sources, compiled = set(), machine.compiled
    monkeypatch.setattr(
        machine, "compiled", lambda source, *rest: sources.add(source) or compiled(source, *rest)
    )
    strength = "overrides.muscles.rectus_femoris.max_force.times"
    maegeri.optimize(small_study(vary={MASS: [0.7, 1, 1.3], strength: [1, 0.6], "duration": [1, 1.2]}))
    assert len(sources) == 3  # that of the search, and the two of the replay


def test_a_condition_that_fails_leaves_a_row_that_says_why(own_database, tmp_path):
    undefined = [{"kind": "expression", "formula": "sqrt(-1 - hip*hip)"}]
    conditions = {
        "=1+1": {},
        "negative": {MASS: -1},
        "absent": {"model": "nobody.osim"},
        "undefined": {"objective": undefined},
        "unrelated": {"warm_start": "0123456789abcdef"},
    }
    result = maegeri.optimize(small_study(vary={}, conditions=conditions))
    result.save(tmp_path)
    table = table_in(tmp_path / "table.csv")
    assert [row["state"] for row in table] == ["finished", *["failed"] * 4]
    for row, words in zip(table[1:], ["mass", "no such file", "undefined for all", "no job"], strict=True):
        assert words in row["error"]
    assert table[0]["condition"] == "'=1+1"
    assert (result.state, result.warnings[0]) == ("finished", "4 of the 5 rows failed.")


def test_the_table_and_its_summary(own_database, tmp_path):
    (tmp_path / "jobs").mkdir()
    write_json(tmp_path / "jobs" / "light.json", thigh_with(max_force=4000))
    write_json(tmp_path / "jobs" / "hold.json", short_job(model="light.json"))
    write_json(tmp_path / "heavy.json", thigh_with(max_force=5000))
    study = small_study(
        job="jobs/hold.json", vary={"model": ["jobs/light.json", "heavy.json"]}, seeds=[1, 2, 3]
    )
    printed = maegeri_json("run", write_json(tmp_path / "study.json", study), "--out", "out")
    assert printed == json.loads((tmp_path / "out" / "result.json").read_text())
    table = table_in(tmp_path / "out" / "table.csv")
    assert list(table[0])[:7] == [
        "model",
        "seed",
        "state",
        "outcome",
        "objective",
        "verified_objective",
        "rms_error",
    ]
    assert [maegeri.load_result(row["job"]).job.model.muscles[0].max_force for row in table[::3]] == [
        4000,
        5000,
    ]
    frame = maegeri.load_result("out").to_pandas()
    expected = frame.groupby("model", sort=False)["rms_error"].agg(["mean", "std"]).to_numpy().ravel()
    summary = table_in(tmp_path / "out" / "summary.csv")
    assert [float(row[key]) for row in summary for key in ("rms_error", "rms_error/sd")] == pytest.approx(
        expected
    )


def test_a_chain_starts_from_neighbours_in_an_order_that_timing_does_not_change(database):
    study = small_study(vary={TARGET: [14, 6, 10, 12]}, seeds=[1, 2], chain={"stop": {"generations": 5}})
    result = maegeri.optimize(study, threads=2)
    values = {row.job: (row.values[TARGET], row.seed) for row in result.rows}
    starts = {values[job]: values.get(maegeri.load_result(job).job.warm_start) for job in values}
    assert [starts[target, 2] for target in (10, 6, 12, 14)] == [None, (10, 2), (10, 2), (12, 2)]
    assert [row.evaluations for row in result.rows[::2]] == [320, 320, 640, 320]

    job_id = submitted(database, study)
    drive(database, workers=7)
    assert figures(maegeri.load_result(job_id).to_dict()) == figures(result.to_dict())


def test_a_chain_passes_over_a_failed_neighbour(database):
    broken = small_study(vary={}, conditions={"a": {}, "b": {MASS: -1}, "c": {"duration": 1.2}}, chain=True)
    start, failed, onward = maegeri.optimize(broken).rows
    assert (failed.state, maegeri.load_result(onward.job).job.warm_start) == ("failed", start.job)


def test_a_study_is_extended_without_redoing_its_rows(each_database):
    earlier = maegeri.optimize(small_study(seeds=[1]))
    larger = small_study(vary={TARGET: [5, 10.0, 20]}, seeds=[1, 2])
    job_id = submitted(each_database, larger | {"extends": earlier})
    lifecycle.delete(each_database, earlier.id)
    assert drive(each_database).count("open") == 4
    extended = maegeri.load_result(job_id)
    assert figures(extended.to_dict()) == figures(maegeri.optimize(larger).to_dict())
    assert len(maegeri.load_result(extended.rows[2].job).history) == 2

    for changes, words in [({"chain": True}, "another `chain`"), ({"seeds": [9]}, "None of that study's")]:
        with pytest.raises(maegeri.InputError, match=f"extends: .*{words}"):
            submitted(each_database, larger | {"extends": job_id} | changes)


def test_an_extended_chain_goes_on_from_the_old_rows_and_notices_a_changed_model(database, tmp_path):
    write_json(tmp_path / "own.json", thigh_with(max_force=4000))
    study = small_study(job=short_job(model="own.json"), chain=True)
    earlier = maegeri.optimize(study)
    larger = study | {"vary": {TARGET: [10, 20, 30]}, "extends": earlier.id}
    _, middle, new = maegeri.optimize(larger).rows
    assert (middle.objective, maegeri.load_result(new.job).job.warm_start) == (
        earlier.rows[1].objective,
        middle.job,
    )
    write_json(tmp_path / "own.json", thigh_with(max_force=4100))
    with pytest.raises(maegeri.InputError, match=r"model own\.json has changed"):
        maegeri.optimize(larger)


def test_cancelling_resuming_sharing_and_deleting_reach_the_rows(each_database):
    database, study = each_database, small_study(job=short_job(stop={"generations": 40}), seeds=[1, 2])
    job_id = submitted(database, study)
    drive(database, slices=7, slice_seconds=0.001)
    lifecycle.cancel(database, job_id)
    with Local() as local:
        assert [job.id for job in local.jobs()] == [job_id]
        rows = local.jobs(job_id)
        assert {row.state for row in rows} <= {"cancelled", "finished"}
        assert drive(database) == []
        assert "have not finished" in local.result(job_id).warnings[0]

        local.resume(job_id)
        assert figures(local.wait(job_id).to_dict()) == figures(maegeri.optimize(study).to_dict())
        assert progress_for_a_user(database, job_id).trials == [True] * 4
        local.share(job_id)
        assert all(row.shared for row in local.jobs(job_id))
        with pytest.raises(maegeri.JobError, match=f"part of job {job_id}"):
            local.delete(rows[0].id)
        local.delete(job_id)
        with pytest.raises(maegeri.NotFoundError):
            local.progress(rows[0].id)


def test_a_study_takes_one_turn_and_one_place_in_a_quota(database):
    with database.write() as connection:
        people.add_key(connection, "anna")
    annas, endless = database.for_person("anna"), thigh_job(stop={"seconds": 600})
    submitted(annas, small_study(job=endless, vary={TARGET: list(range(8))}))
    order = turns(database)
    assert len(list(islice(order, 12))) == 12
    single = lifecycle.enqueue(annas, lifecycle.checked(maegeri.load_job(endless)), quotas=Quotas(jobs=2))
    assert list(islice(order, 30)).count(single) == 15  # as one of nine jobs it would get 3 or 4


def test_a_study_stops_at_its_owners_quota_of_storage_and_can_be_resumed(database, monkeypatch):
    with database.write() as connection:
        people.add_key(connection, "anna")
    study = small_study(job=short_job(stop={"generations": 1}), vary={TARGET: list(range(40))})
    monkeypatch.setenv("MAEGERI_QUOTA_MEGABYTES", "0.02")
    job_id = submitted(database.for_person("anna"), study)
    drive(database)
    with database.read() as connection:
        assert "your quota is 0.02 MB" in jobs.get(connection, job_id).error
    assert sum(row.counts for row in study_result(database, job_id).rows) == 32

    monkeypatch.setenv("MAEGERI_QUOTA_MEGABYTES", "100")
    lifecycle.resume(database, job_id)
    drive(database)
    assert [row.outcome for row in maegeri.load_result(job_id).rows] == ["completed"] * 40


def test_the_quota_of_storage_holds_for_a_study_that_is_extended_by_seeds(database, monkeypatch):
    with database.write() as connection:
        people.add_key(connection, "anna")
    annas = database.for_person("anna")
    study = small_study(job=short_job(stop={"generations": 1}), seeds=[0])
    earlier = submitted(annas, study)
    drive(database)
    monkeypatch.setenv("MAEGERI_QUOTA_MEGABYTES", "0.001")
    job_id = submitted(annas, study | {"seeds": list(range(32)), "extends": earlier})
    drive(database)
    with database.read() as connection:
        assert "your quota is 0.001 MB" in jobs.get(connection, job_id).error


def test_a_row_starts_only_from_a_result_that_its_owner_may_see(database):
    private = maegeri.optimize(short_job())
    with database.write() as connection:
        people.add_key(connection, "anna")
    annas = database.for_person("anna")
    with pytest.raises(maegeri.InputError, match="warm_start: There is no job"):
        submitted(annas, small_study(set={"warm_start": private.id}))
    job_id = submitted(annas, small_study(vary={"warm_start": [None, private.id]}))
    drive(database)
    _, refused = maegeri.load_result(job_id).rows
    assert (refused.job, refused.error.partition(" '")[0]) == (None, "warm_start: There is no job")


def test_rows_do_not_start_from_a_result_that_has_gone_on_meanwhile(each_database):
    origin = maegeri.optimize(short_job())
    study = small_study(job=origin, set={"warm_start": origin})
    earlier = maegeri.optimize(study)
    lifecycle.cancel(each_database, waiting := submitted(each_database, study))
    with Local() as local:
        local.resume(origin.id, {"generations": 15})
        local.wait(origin.id)
        with pytest.raises(maegeri.InputError, match=r"extends: .* has changed since"):
            submitted(each_database, study | {"seeds": [1, 2], "extends": earlier})
        local.resume(waiting)
        with pytest.raises(maegeri.JobError, match=r"Every row failed.* has changed since"):
            local.wait(waiting)
        assert local.jobs(waiting) == []


def test_a_chain_waits_for_a_row_that_was_cancelled_alone(database):
    study = small_study(chain=True)
    job_id = submitted(database, study)
    drive(database, slices=1)
    with Local() as local:
        local.cancel(local.jobs(job_id)[0].id)
        assert (drive(database), local.progress(job_id).state) == ([], "cancelled")
        local.resume(job_id)
        assert figures(local.wait(job_id).to_dict()) == figures(maegeri.optimize(study).to_dict())


def test_a_killed_run_resumes_to_the_same_table(own_database, tmp_path):
    study = small_study(job=thigh_job(stop={"evaluations": 30_000}), vary={TARGET: [8, 10, 12, 14]})
    command = [*MAEGERI, "run", write_json(tmp_path / "study.json", study), "--threads", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process, Local() as local:
        job_id = process.stderr.readline().split()[1]
        wait_for(lambda: any(local.progress(job_id).trials), "a row")
        process.kill()
        assert not all(local.progress(job_id).trials)
    assert figures(maegeri_json("resume", job_id)) == figures(maegeri.optimize(study).to_dict())
