import numpy as np
import opensim as osim
import pytest

import maegeri
from tests.support import oracle


@pytest.fixture
def file(tmp_path):
    return tmp_path / "model.osim"


@pytest.fixture
def restored_defaults():
    """OpenSim keeps a file's defaults for every later model."""
    yield
    osim.OpenSimObject.registerType(osim.Thelen2003Muscle())


@pytest.fixture
def pose_errors():
    """For each channel of an analysis, its distance from OpenSim's at random poses."""

    def measure(path, spread=1.5, count=12, moment_arms=True):
        model, rng = maegeri.load_model(path), np.random.default_rng(1)
        poses = {c.name: rng.uniform(-spread, spread, count) for c in model.coordinates if c.free}
        theirs = oracle.analysis(path, poses, list(poses) if moment_arms else [])
        in_degrees = {name: values / model.si_factors()[name] for name, values in poses.items()}
        ours = maegeri.analyze(model, {"time": np.arange(count)} | in_degrees)
        return {name: np.abs(ours[name] - values) for name, values in theirs.items()}

    return measure


@pytest.fixture
def assert_same_motion():
    """Under random held excitations from `low` to `high`, at `standard` and at `fine`."""

    def compare(path, duration=0.4, low=0.02, high=0.7, standard=1.0, fine=0.1):
        model, rng = maegeri.load_model(path), np.random.default_rng(2)
        times = np.arange(0, duration - 1e-9, 0.05)
        excitations = {"time": times} | {name: rng.uniform(low, high, len(times)) for name in model.inputs}
        theirs, _ = oracle.forward(path, duration, excitations)
        assert max(np.ptp(theirs[name]) for name in model.coordinate_names) > 0.02
        for accuracy, bound in (("standard", standard), ("fine", fine)):
            ours = maegeri.simulate(
                model, duration, excitations if model.inputs else None, accuracy=accuracy, interval=0.01
            )
            for name, factor in model.si_factors().items():
                # A degree stands for a millimetre.
                error = np.abs(ours[name] - theirs[name] / factor).max() * (1000 if factor == 1 else 1)
                assert error < bound, (name, accuracy)
        return ours, theirs

    return compare
