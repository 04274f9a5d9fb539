"""Metabolic rates, against OpenSim's probes in the same states."""

import numpy as np
import pytest

import maegeri
from tests.support import oracle
from tests.support.public import PUBLIC, needs_public, ready_to_fall

DURATION = 0.6
ROWS = range(3, 600, 5)  # clear of the times at which the excitations change


@needs_public
@pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
@pytest.mark.parametrize(
    ("source", "is_rigid"),
    [
        ("human0914/Human0914.osim", False),
        ("arm26/arm26.osim", False),
        ("components/gait1018.osim", False),
        ("components/gait1018.osim", True),
    ],
    ids=["millard", "thelen", "degroote-fregly", "rigid tendons"],
)
def test_umberger_and_bhargava_follow_the_probes(source, is_rigid, file):
    path = ready_to_fall(PUBLIC / source, file, pelvis_height=3)
    if is_rigid:
        oracle.make_tendons_rigid(path)
    model, rng = maegeri.load_model(path), np.random.default_rng(1)
    times = np.arange(0, DURATION, 0.05)
    excitations = {"time": times} | {name: rng.uniform(0.02, 0.6, len(times)) for name in model.muscle_names}
    motions = {
        name: maegeri.simulate(model, DURATION, excitations, accuracy="fine", metabolism=name)
        for name in ("umberger", "bhargava")
    }
    for name, theirs in oracle.metabolic_rates(path, motions["umberger"], ROWS).items():
        for muscle in model.muscle_names:
            ours = motions[name][f"{muscle}/metabolic_rate"][ROWS]
            assert np.abs(ours - theirs[muscle]).mean() < 0.02 * theirs[muscle].mean(), (name, muscle)
