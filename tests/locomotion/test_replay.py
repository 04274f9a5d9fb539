"""Simulating a result again: from its folder, its id and Python."""

import json
import shutil

import numpy as np
import pytest

import maegeri
from maegeri import InputError, MaegeriWarning
from tests.support.commands import maegeri as command
from tests.support.gait import example
from tests.support.samples import real_job

ONE_GENERATION = {"migration": {"interval": 1}, "stop": {"generations": 1}}


@pytest.fixture
def walk(database, tmp_path):
    result = maegeri.optimize(example("gait", duration=1.5, **ONE_GENERATION))
    result.save(tmp_path / "walk")
    return result


def columns(path):
    return np.genfromtxt(path, delimiter=",", names=True, deletechars="")


def test_a_replay_is_the_results_own_motion_and_can_go_on(walk, tmp_path):
    for source in (walk, walk.id, tmp_path / "walk", "walk/result.json"):
        motion = maegeri.replay(source)
        assert list(motion) == list(walk.motion)
        np.testing.assert_array_equal(motion["knee_angle_r"], walk.motion["knee_angle_r"])
    done = command("replay", "walk", "--duration", 3, "--out", "longer.csv")
    longer = columns(tmp_path / "longer.csv")
    assert (done.returncode, done.stderr, longer["time"][-1]) == (0, "Wrote 3,001 rows to longer.csv\n", 3)
    assert longer["soleus_l/activation"][:1500] == pytest.approx(
        walk.motion["soleus_l/activation"][:1500], abs=1e-6
    )
    assert longer["pelvis_tx"][-1] > 3


def test_a_nudge_adds_to_the_start_once_that_is_on_the_floor(walk, tmp_path):
    nudges = {"pelvis_ty": 0.002, "knee_angle_r": -0.5, "pelvis_tx/speed": 0.1}
    options = [word for name, amount in nudges.items() for word in ("--nudge", f"{name}={amount}")]
    assert (
        command("replay", walk.id, *options, "--accuracy", "Standard", "--out", "nudged.csv").returncode == 0
    )
    nudged = columns(tmp_path / "nudged.csv")
    for name in [*walk.motion.coordinates, "pelvis_tx/speed"]:
        assert nudged[name][0] - walk.motion[name][0] == pytest.approx(nudges.get(name, 0), abs=1e-6)


def test_a_fall_ends_the_file_and_is_said(walk, tmp_path):
    done = command("replay", "walk", "--nudge", "pelvis_tilt=40", "--duration", 20, "--out", "fall.csv")
    fall = columns(tmp_path / "fall.csv")
    assert done.returncode == 0
    assert f"The body falls after {fall['time'][-1]:.3g} of the 20 s" in done.stderr
    assert fall["com/y"][-1] < 0.85 * fall["com/y"][0] < fall["com/y"][-3]


def test_a_nudge_into_the_floor_is_warned_of(walk):
    with pytest.warns(MaegeriWarning, match="starts inside the floor"):
        maegeri.replay(walk, duration=0.01, nudge={"pelvis_ty": -0.2})


def test_a_folder_needs_no_database_and_an_older_one_finds_its_job_there(walk, tmp_path):
    shutil.copytree(tmp_path / "walk", tmp_path / "older", ignore=shutil.ignore_patterns("job.json"))
    assert maegeri.replay("older", duration=0.1)["pelvis_tx"][-1] == pytest.approx(
        walk.motion["pelvis_tx"][100]
    )
    assert command("delete", walk.id).returncode == 0
    assert maegeri.replay("walk", duration=0.1)["pelvis_tx"][-1] == pytest.approx(
        walk.motion["pelvis_tx"][100]
    )
    with pytest.raises(InputError, match=f"job.json is missing, and job {walk.id}"):
        maegeri.replay("older")


def test_a_locked_coordinate_stays_where_it_is_nudged(database):
    with pytest.warns(MaegeriWarning):
        result = maegeri.optimize(example("gait", model="walker3d", duration=0.1, **ONE_GENERATION))
    assert set(maegeri.replay(result, nudge={"hip_adduction_l": 2})["hip_adduction_l"].round(9)) == {2}


def test_signals_that_end_are_warned_of(database):
    result = maegeri.optimize(real_job(**ONE_GENERATION))
    with pytest.warns(MaegeriWarning, match="signals end at 1 s"):
        excitation = maegeri.replay(result, duration=2)["rectus_femoris/excitation"]
    assert excitation[1000:] == pytest.approx(result.motion["rectus_femoris/excitation"][-1])


def test_faults_are_named(walk, tmp_path):
    for options, words in [
        (
            {"nudge": {"pelvis_tlit": 1}},
            "nudge: Unknown coordinate 'pelvis_tlit'. Did you mean 'pelvis_tilt'",
        ),
        ({"nudge": {"pelvis_tilt": float("nan")}}, "nudge.pelvis_tilt"),
        ({"duration": 0}, "duration"),
        ({"duration": 301}, "duration: .* 300"),
        ({"duration": 300, "interval": 1e-5}, "would pass the limit"),
        ({"accuracy": "best"}, "Valid: fast, standard, fine"),
    ]:
        with pytest.raises(InputError, match=words):
            maegeri.replay(walk, **options)
    with pytest.raises(InputError, match="no-such"):
        maegeri.replay("no-such")
    job = tmp_path / "walk" / "job.json"
    job.write_text(job.read_text() + " " * 3_000_000)
    assert maegeri.replay("walk", duration=0.01).outcome == "completed"
    job.write_text("{")
    with pytest.raises(InputError, match=r"job\.json is not the job of a result"):
        maegeri.replay("walk")
    job.unlink()
    findings = tmp_path / "walk" / "result.json"
    findings.write_text(json.dumps({"id": walk.id, "best": {"genome": [0.5]}}))
    with pytest.raises(InputError, match="Genomes should be numbers of shape"):
        maegeri.replay("walk")
    findings.write_text(json.dumps({"id": walk.id, "trials": []}))
    with pytest.raises(InputError, match="not the result of a search"):
        maegeri.replay("walk")
