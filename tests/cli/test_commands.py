import json
import signal
import subprocess

import numpy as np
import pytest

from maegeri.queue.status import list_jobs
from tests.support.commands import MAEGERI, essence, maegeri, maegeri_json, wait_for, write_json
from tests.support.samples import INDEX, golden, small_job, thigh_job

pytestmark = pytest.mark.usefixtures("own_database")


def read_csv(path):
    header, *rows = (line.split(",") for line in path.read_text().splitlines())
    return dict(zip(header, np.array(rows, float).T, strict=True))


def test_run_writes_its_files_and_is_listed_and_extended(tmp_path):
    job = write_json(tmp_path / "my job.json", small_job())
    done = maegeri("run", job, "--seed", 7, "--out", "a/b", "--json")
    result, out = json.loads(done.stdout), tmp_path / "a" / "b"
    assert "best " in done.stderr
    assert sorted(path.name for path in out.iterdir()) == [
        "job.json",
        "motion.csv",
        "motion.mot",
        "report.html",
        "result.json",
    ]
    assert json.loads((out / "result.json").read_text()) == result
    assert (result["name"], result["state"], result["stopped_by"], result["seed"]) == (
        "my job",
        "finished",
        "generations",
        7,
    )
    motion = read_csv(out / "motion.csv")
    assert motion["rectus_femoris/excitation"][:1000:25].tolist() == result["best"]["genome"]
    from_rows = np.sqrt(0.001 * np.sum((motion["hip"][750:1000] - 10) ** 2))
    assert from_rows == pytest.approx(result["best"]["verified_objective"], rel=1e-4)

    assert [(job["id"], job["state"]) for job in maegeri_json("jobs")] == [(result["id"], "finished")]
    assert result["id"] in maegeri("jobs").stdout
    assert maegeri_json("resume", result["id"]) == result
    longer = write_json(tmp_path / "longer.json", small_job(seed=7, stop={"evaluations": 20_000}))
    assert essence(maegeri_json("resume", result["id"], "--evaluations", "2e4")) == essence(
        maegeri_json("run", longer)
    )
    assert (tmp_path / "results" / result["id"] / "report.html").exists()


@pytest.mark.parametrize(("blow", "state"), [(signal.SIGINT, "cancelled"), (signal.SIGKILL, "running")])
def test_resume_after_an_interruption_gives_the_unbroken_result(tmp_path, database, blow, state):
    job = write_json(tmp_path / "job.json", thigh_job(accuracy="fine", stop={"evaluations": 50_000}))

    def under_way():
        with database.read() as connection:
            return [job for job in list_jobs(connection).values() if job.evaluations]

    with subprocess.Popen(
        [*MAEGERI, "run", job, "--threads", "1"], stderr=subprocess.PIPE, text=True
    ) as process:
        [started] = wait_for(under_way, "the first slice")
        process.send_signal(blow)
        said = process.communicate()[1]
    if blow == signal.SIGINT:
        assert (process.returncode, said.splitlines()[-1]) == (
            130,
            f"Stopped. Continue with: maegeri resume {started.id}",
        )
    [stopped] = under_way()
    assert stopped.state == state
    assert stopped.evaluations < 50_000
    assert essence(maegeri_json("resume", started.id)) == essence(maegeri_json("run", job))


def test_simulate_writes_every_channel(tmp_path):
    pulses = INDEX["fast_random_40a"]["pulses"]
    (tmp_path / "u.csv").write_text(
        "time,rectus_femoris\n" + "".join(f"{k / 40},{u}\n" for k, u in enumerate(pulses))
    )
    done = maegeri(
        "simulate",
        "thigh-fast",
        "--duration",
        1,
        "--excitations",
        "u.csv",
        "--initial",
        "hip=0",
        "--out",
        "m.csv",
    )
    assert done.returncode == 0
    motion = read_csv(tmp_path / "m.csv")
    muscle = [
        f"rectus_femoris/{channel}"
        for channel in ("excitation", "activation", "fiber_length", "tendon_force")
    ]
    marker, force = ([f"{name}/{axis}" for axis in "xyz"] for name in ("marker/knee", "joint/thigh/force"))
    assert list(motion) == [
        "time",
        "hip",
        "hip/speed",
        *muscle,
        *marker,
        "hip/moment",
        "hip/stop_moment",
        *force,
        "hip/power",
        "rectus_femoris/metabolic_rate",
        *(f"joint/thigh/reaction/{axis}" for axis in "xyz"),
    ]
    truth = golden("fast_random_40a")["hip_deg"]
    np.testing.assert_allclose(motion["hip"], truth, atol=0.1)
    np.testing.assert_allclose(motion["hip/speed"], np.gradient(truth, 0.001, edge_order=2), atol=0.5)
    assert motion["rectus_femoris/fiber_length"][0] == pytest.approx(1.05034 * 0.081, rel=1e-5)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run missing.yaml", "Cannot read missing.yaml"),
        ("run bad.json", "Did you mean 'regions'?"),
        ("run good.json --threads 0", "threads: It should be from 1"),
        ("run good.json --seed -1", "seed: Input should be"),
        ("run good.json --out good.json", "--out: Cannot write good.json"),
        ("resume nothing", "There is no job 'nothing'"),
        ("simulate arm --duration 1 --out m.csv", "Valid: human, leg6, leg9, thigh, thigh-fast, walker"),
        ("simulate thigh --duration nan --out m.csv", "duration: Input should be a finite number"),
        ("simulate thigh --duration 1 --out m.xlsx", "Valid: .csv, .mot, .sto"),
        ("simulate thigh --duration 1 --out m.csv --initial hip", "Write NAME=VALUE"),
        ("simulate thigh --duration 1 --out m.csv --accuracy best", "Valid: fast, standard, fine"),
    ],
)
def test_bad_input_exits_2_with_a_message(tmp_path, arguments, words):
    write_json(tmp_path / "good.json", small_job())
    write_json(tmp_path / "bad.json", small_job(region=2))
    done = maegeri(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert "Traceback" not in done.stderr
