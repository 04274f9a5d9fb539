"""OpenSim's own subjects: by its Scale setups, and by our fit."""

import numpy as np
import pytest

import maegeri
from tests.support import gait_lab
from tests.support.gait_lab import GAIT2392, RAJAGOPAL
from tests.support.public import needs_public

pytestmark = [needs_public, pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")]
SUBJECTS = [
    pytest.param(GAIT2392, id="gait2392"),
    pytest.param(RAJAGOPAL, id="rajagopal", marks=pytest.mark.long),
]
OPENSIMS_ERRORS = {"gait2392": 0.0221, "rajagopal": 0.0195}


@pytest.mark.parametrize("subject", SUBJECTS)
def test_a_scale_setup_gives_opensims_model(subject, tmp_path):
    path, factors = gait_lab.scaled_by_opensim(subject, tmp_path, steps=1)
    setup, trial = subject.scalings[0]
    scaled = maegeri.scale(subject.path(subject.model), subject.path(trial), setup=subject.path(setup))
    for name, own in scaled.factors.items():
        np.testing.assert_allclose(np.broadcast_to(own, 3), factors[name], rtol=1e-5)
    scaled.model.save(tmp_path / "ours.osim")
    ours, theirs = map(maegeri.load_model, (tmp_path / "ours.osim", path))
    assert [body.mass for body in ours.bodies] == pytest.approx([body.mass for body in theirs.bodies])
    for key in ("optimal_fiber_length", "tendon_slack_length"):
        own, other = ([getattr(muscle, key) for muscle in model.muscles] for model in (ours, theirs))
        assert own == pytest.approx(other, rel=1e-3)


@pytest.mark.parametrize("subject", SUBJECTS)
def test_our_own_scaling_fits_the_walk_as_well_as_opensims(subject):
    _, trial = subject.scalings[-1]  # in which the markers are where they are in the walk
    files = subject.path(subject.model), subject.path(trial)
    scaled = maegeri.scale(*files, markers=subject.path(subject.markers), mass=75, move_markers=True)
    fit = maegeri.inverse_kinematics(scaled, subject.path(subject.walk), subject.path(subject.weights))
    assert fit.rms_error < OPENSIMS_ERRORS[subject.folder]
    assert all(0.95 < factor < 1.2 for factor in scaled.factors.values())
    masses = {body.name: body.mass for body in scaled.model.bodies}
    assert masses["tibia_r"] == masses["tibia_l"]
