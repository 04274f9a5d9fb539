"""Rajagopal2016 far outside its ranges, where random excitations take it."""

import numpy as np
import pytest

import maegeri
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.paths import measure_path
from maegeri.mechanics.paths.departures import departures
from maegeri.mechanics.paths.jumps import jumps
from maegeri.mechanics.pose import Pose
from tests.support import oracle
from tests.support.public import RAJAGOPAL, needs_public
from tests.support.random_trials import (
    DURATION,
    Trials,
    as_columns,
    greatest_differences,
    random_excitations,
    scaled_rajagopal,
)

pytestmark = needs_public


@pytest.fixture(scope="module")
def model():
    return maegeri.load_model(RAJAGOPAL)


def knee_poses(model, degrees):
    tree = Tree(model)
    return Pose(tree, [np.radians(degrees) * (c.name == "knee_angle_r") for c in tree.free])


def test_the_gastrocnemius_never_goes_the_long_way_round(model):
    lengths = measure_path(knee_poses(model, np.arange(-130, 120, 0.05)), model.paths["gasmed_r"]).length
    assert lengths.max() < 0.5  # the long way is 0.67 m


def test_where_it_would_the_length_is_near_opensims_and_warned_of(model):
    degrees = np.array([-54.0, -53.0, -52.0])
    poses, path = knee_poses(model, degrees), model.paths["gasmed_r"]
    theirs = oracle.analysis(RAJAGOPAL, {"knee_angle_r": np.radians(degrees)})["gasmed_r/length"]
    np.testing.assert_allclose(measure_path(poses, path).length, theirs, atol=0.005)
    [departure] = departures(poses, path)
    assert departure.poses.all()


def test_jumps_are_found_with_their_surfaces_and_none_within_the_range(model):
    path = model.paths["gaslat_r"]
    assert jumps(knee_poses(model, np.arange(0, 121, 5)), path, least=0.005) == []
    degrees = np.arange(0, -90, -5)
    [jump] = jumps(knee_poses(model, degrees), path, least=0.005)
    assert degrees[jump.row] == -65
    assert jump.metres == pytest.approx(0.03, abs=0.005)
    assert jump.surfaces == ["GasLat_at_shank_r", "Gastroc_at_condyles_r"]


@pytest.mark.long
@pytest.mark.parametrize(("is_scaled", "median_degrees"), [(False, 1), (True, 2)])
def test_random_excitations_do_not_diverge_and_their_jumps_are_named(tmp_path, is_scaled, median_degrees):
    model = maegeri.load_model(scaled_rajagopal(tmp_path) if is_scaled else RAJAGOPAL)
    standard, fine = Trials(model, "standard"), Trials(model, "fine")
    for most in (0.1, 0.3, 1):
        excitations = random_excitations(model, 32, most, is_constant=False, seed=1)
        errors = greatest_differences(standard.angles(excitations), fine.angles(excitations))
        assert np.isfinite(errors).all()
        assert np.median(errors) < median_degrees
    with pytest.warns(maegeri.MaegeriWarning) as caught:
        maegeri.simulate(model, DURATION, as_columns(model, excitations[errors.argmax()]))
    [said] = [str(warning.message) for warning in caught if "path jumps" in str(warning.message)]
    assert all(words in said for words in ("gasmed_r", "GasMed_at_shank_r", "knee_angle_", "soft_limits"))
