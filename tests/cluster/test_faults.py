"""Faults strike in the middle of jobs, which must still end as `maegeri run` ends them."""

import random
import time
from collections import Counter

import pytest

import maegeri
from tests.support.commands import essence, wait_for
from tests.support.faults import FAULTS, JOBS, freeze_worker, restart_pooler, staged, unbroken
from tests.support.samples import thigh_job
from tests.support.studies import TARGET, figures, small_study

pytestmark = pytest.mark.server
KINDS = list(JOBS)
DIRECT = [(kind, fault, False) for kind in KINDS for fault in FAULTS]
GUARDED = [(KINDS[(k + 2) % len(KINDS)], fault, True) for k, fault in enumerate([*FAULTS, restart_pooler])]
QUICK = {("epochs", freeze_worker, True)}


@pytest.mark.parametrize(
    ("kind", "fault", "guarded"),
    [pytest.param(*case, marks=[] if case in QUICK else [pytest.mark.long]) for case in DIRECT + GUARDED],
    ids=lambda value: {True: "pgbouncer and tls", False: "direct"}.get(value),
)
def test_a_fault_changes_nothing(tmp_path, own_database, postgres, kind, fault, guarded):
    going = unbroken(kind)["evaluations"] / 20
    with staged(tmp_path, postgres, guarded) as scene:
        cluster = scene.cluster
        job_id = cluster.submit(JOBS[kind])
        wait_for(lambda: cluster.get(job_id)["evaluations"] > going, "the job to get going")
        fault(scene, *scene.holder(kind))
        assert essence(cluster.result(job_id)) == unbroken(kind)
    committed = scene.commits()
    assert len({line["slice"] for line in committed}) == len(committed)
    assert {line["job"] for line in committed} == {job_id}


@pytest.mark.long
def test_two_hundred_faults_at_random_moments_change_nothing(tmp_path, own_database, postgres):
    rng = random.Random(1)
    expected = {kind: unbroken(kind) for kind in KINDS}
    finished = Counter()
    with staged(tmp_path, postgres, guarded=True) as scene, maegeri.Client(scene.cluster.url) as client:
        under_way = {kind: client.submit(JOBS[kind]) for kind in KINDS}

        def cancel_and_resume(scene, worker, pid):
            job_id = rng.choice(list(under_way.values()))
            client.cancel(job_id)
            client.resume(job_id)

        def collect(kind):
            assert essence(client.wait(under_way[kind]).to_dict()) == expected[kind]
            finished[kind] += 1

        faults = [*FAULTS, restart_pooler, cancel_and_resume] * 20
        rng.shuffle(faults)
        for fault in faults:
            scene.spare_battered_slices()
            for kind in KINDS:
                if not client.progress(under_way[kind]).active:
                    collect(kind)
                    under_way[kind] = client.submit(JOBS[kind])
            time.sleep(rng.uniform(0, 1))
            scene.outage = rng.uniform(0, 1)
            fault(scene, *scene.holder())
        for kind in KINDS:
            collect(kind)
    committed = scene.commits()
    assert len(faults) == 200
    assert len({line["slice"] for line in committed}) == len(committed)
    print(f"{finished.total()} jobs in {len(committed)} slices: {dict(finished)}")


@pytest.mark.long
@pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
@pytest.mark.parametrize("chain", [False, True])
def test_a_study_outlasts_every_fault(tmp_path, own_database, postgres, chain):
    job = thigh_job(stop={"evaluations": 400_000})
    study = small_study(job=job, vary={TARGET: list(range(6, 18))}, seeds=[1, 2], chain=chain)
    with staged(tmp_path, postgres, guarded=False) as scene, maegeri.Client(scene.cluster.url) as client:
        job_id, scene.outage = client.submit(study), 1
        for fault in FAULTS:
            scene.spare_battered_slices()
            fault(scene, *scene.holder())
        client.cancel(job_id)
        assert client.progress(job_id).state == "cancelled"
        client.resume(job_id)
        found = client.wait(job_id).to_dict()
    assert figures(found) == figures(maegeri.optimize(study).to_dict())
