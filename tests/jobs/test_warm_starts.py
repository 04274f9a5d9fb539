"""What a search takes over from one with other genes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import maegeri
from maegeri.optimization.carrying import Carrier
from maegeri.optimization.genome import Genome
from maegeri.queue import lifecycle
from maegeri.search.cma import Cma
from maegeri.search.folding import fold
from maegeri.search.region import Region
from maegeri.simulation.waveforms import sample
from maegeri.store import runs
from tests.support.samples import GRADED, kick_job, small_job, thigh_job

pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
TIMES = np.linspace(0.001, 0.499, 200)


def reflex_job(*names, **changes):
    """Each reflex has two searched numbers."""
    reflexes = [
        {
            "name": name,
            "target": "rectus_femoris",
            "sensor": "hip",
            "gain": {"mean": -0.01, "spread": 0.01},
            "constant": {"mean": 0.3, "spread": 0.1, "bounds": changes.pop(f"{name}_bounds", [-1, 1])},
        }
        for name in names
    ]
    encoding = {"kind": "reflexes", "controllers": [{"name": "c", "reflexes": reflexes}]}
    return thigh_job(overrides=GRADED, encoding=encoding, regions=1, stop={"generations": 15}, **changes)


def draws_of(region, job):
    """By name, the searched numbers of many candidates."""
    twin = Region(np.random.default_rng(0), objectives=np.zeros(1), memory=dict(region.memory))
    values = Genome(job).values(Cma(size=40_000).ask(twin, job.space))
    return dict(zip(job.parameter_names, values.T, strict=True))


def test_numbers_carry_over_by_name_with_their_covariance(database):
    first = maegeri.optimize(reflex_job("dropped", "kept"))
    job = maegeri.load_job(reflex_job("added", "kept", kept_bounds=[-2, 3], warm_start=first))
    job_id = lifecycle.submit(database, job)
    with database.read() as connection:
        old, new = (
            runs.load_regions(connection, *each, 0)[0] for each in ((first.id, first.job), (job_id, job))
        )

    best = Genome(job).parameters(new.genomes[0])
    kept = ["c.kept.constant", "c.kept.gain"]
    assert [best[name] for name in kept] == pytest.approx([first.best.parameters[name] for name in kept])
    assert (best["c.added.constant"], best["c.added.gain"]) == pytest.approx((0.3, -0.01))
    before, after = draws_of(old, first.job), draws_of(new, job)
    pairs = [np.array([values[name] for name in kept]) for values in (before, after)]
    assert pairs[1].std(axis=1) == pytest.approx(pairs[0].std(axis=1), rel=0.03)
    assert np.corrcoef(pairs[1]) == pytest.approx(np.corrcoef(pairs[0]), abs=0.03)
    assert after["c.added.constant"].std() == pytest.approx(0.1, rel=0.05)
    assert abs(np.corrcoef(after["c.added.constant"], after["c.kept.constant"])[0, 1]) < 0.03


def test_a_mean_in_a_mirror_image_keeps_its_correlation():
    jobs = [maegeri.load_job(reflex_job(*names)) for names in (["kept"], ["added", "kept"])]
    covariance = np.array([[1, 0.9], [0.9, 1]])
    memory = {"mean": np.array([-0.6, 0.5]), "sigma": np.array(0.02), "covariance": covariance}
    memory |= {
        "factor": np.linalg.cholesky(covariance),
        "p_sigma": np.zeros(2),
        "p_c": np.zeros(2),
        "updates": np.array(9),
    }
    old = Region(np.random.default_rng(0), memory=memory)
    carrier = Carrier(*jobs)
    [centre] = carrier.fractions(fold(memory["mean"])[None])
    new = Region(old.rng, memory=Cma().inherited(old, centre, carrier.lineage, jobs[1].space))
    for region, job in zip((old, new), jobs, strict=True):
        values = draws_of(region, job)
        assert np.corrcoef(values["c.kept.constant"], values["c.kept.gain"])[0, 1] == pytest.approx(
            -0.9, abs=0.01
        )


def excitations(job, genome):
    table = Genome(job).inputs(genome[None])[0].astype(float)
    return dict(zip(job.model.inputs, sample(job.waveform("fine"), table, TIMES).T, strict=True))


@pytest.mark.parametrize(
    ("old", "new", "tolerance"),
    [
        ({"frequency": 20}, {"frequency": 60}, 0),
        ({"frequency": 20, "levels": 3}, {"frequency": 40, "levels": 5}, 0),
        ({"kind": "linear", "points": 5}, {"kind": "linear", "points": 9}, 1e-12),
        ({"kind": "spline", "points": 5}, {"kind": "spline", "points": 17}, 0.01),
        ({"kind": "spline", "points": 5}, {"frequency": 200, "levels": "real"}, 0.015),
        ({"kind": "spline", "points": 5, "bounds": [0.2, 0.6]}, {"kind": "spline", "points": 5}, 1e-12),
    ],
)
def test_a_signal_is_resampled(old, new, tolerance):
    jobs = [maegeri.load_job(kick_job(encoding=encoding)) for encoding in (old, new)]
    [genome] = jobs[0].space.draw(np.random.default_rng(3), 1)
    [carried] = Carrier(*jobs).genomes(genome[None])
    before, after = excitations(jobs[0], genome), excitations(jobs[1], carried)
    assert max(np.abs(after[name] - before[name]).max() for name in before) <= tolerance


@given(st.sets(st.integers(0, 8), min_size=1), st.sets(st.integers(0, 8)), st.integers(0, 99))
def test_signals_follow_their_muscles_and_new_ones_rest(driven, others, seed):
    muscles = maegeri.load_model("leg9").muscle_names
    exo = {"actuators": [{"name": "exo", "coordinate": "knee", "gain": 30}]}
    encoding = {"kind": "linear", "points": 4}
    old = maegeri.load_job(kick_job(encoding=encoding | {"muscles": [muscles[k] for k in driven]}))
    later = ["exo", *(muscles[k] for k in {min(driven), *others})]
    new = maegeri.load_job(kick_job(encoding=encoding | {"muscles": later}, add=exo))
    [genome] = old.space.draw(np.random.default_rng(seed), 1)
    before, after = excitations(old, genome), excitations(new, Carrier(old, new).genomes(genome[None])[0])
    for name in later:
        assert after[name] == pytest.approx(before.get(name, 0), abs=1e-12)


def test_a_baseline_goes_on_with_a_device_and_finer_pulses(database):
    first = maegeri.optimize(small_job())
    exo = {"actuators": [{"name": "exo", "coordinate": "hip", "gain": 10}]}
    job = small_job(add=exo, encoding={"frequency": 80, "levels": 3}, stop={"generations": 3})
    warm, cold = maegeri.optimize(job | {"warm_start": first.id}), maegeri.optimize(job)
    assert warm.best.objective <= first.best.objective + 1e-3 < cold.best.objective / 3
    with pytest.raises(maegeri.InputError, match="warm_start: That job has none of this one's"):
        maegeri.optimize(reflex_job("other", warm_start=first.id))
