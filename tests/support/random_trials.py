"""Many trials under random muscle excitations, in the kernel that a search uses."""

import shutil

import numpy as np

from maegeri.compiler.kernel import Kernel
from maegeri.simulation.accuracy import PRECISIONS
from maegeri.simulation.waveforms import Held
from tests.support.batches import traced
from tests.support.public import RAJAGOPAL

DURATION = 0.5
ROW_TIMES = np.arange(10) * 0.05
_COMPARED_AT = np.linspace(0, DURATION, 401)  # the passes of `standard`, at its usual step


def random_excitations(model, trials, most, is_constant, seed=0):
    """(trials, rows, inputs): uniform up to `most`, for each muscle. Other actuators rest."""
    muscles = len(model.muscles)
    excitations = np.zeros((trials, len(ROW_TIMES), len(model.inputs)))
    draws = 1 if is_constant else len(ROW_TIMES)
    excitations[..., :muscles] = np.random.default_rng(seed).uniform(0, most, (trials, draws, muscles))
    return excitations


def as_columns(model, excitations):
    """One trial's excitations, as `simulate` takes them."""
    return {"time": ROW_TIMES} | dict(zip(model.inputs, excitations.T, strict=True))


class Trials:
    """A model at one accuracy."""

    def __init__(self, model, accuracy):
        movement = traced(model, Held(ROW_TIMES), DURATION, accuracy)
        self._passes = movement.grid.times
        records = [movement.ending.sound, *map(movement.channel, sorted(model.angles()))]
        self._kernel = Kernel(
            movement.loop,
            [],
            records,
            input_shape=movement.input_shape,
            precision=PRECISIONS[accuracy],
            lanes=16,
        )

    def angles(self, excitations):
        """Degrees of shape (times, angles, trials). Those of a trial that diverges are all NaN."""
        records = self._kernel(excitations)[1]
        is_sound = (records[:, 0] > 0).all(axis=0)
        angles = np.where(is_sound, records[:, 1:], np.nan)
        return np.apply_along_axis(lambda values: np.interp(_COMPARED_AT, self._passes, values), 0, angles)


def greatest_differences(angles, other_angles):
    """In degrees for each trial, and infinite where either diverges."""
    return np.nan_to_num(np.abs(angles - other_angles).max(axis=(0, 1)), nan=np.inf)


def scaled_rajagopal(folder):
    """The file of the model as OpenSim's Scale tool fits it to the subject that comes with it."""
    from tests.support.oracle import opensim  # the rest of this module works without it

    setup, markers, trial = (
        "scale_setup_walk_scaleOnly.xml",
        "markerset_walk_preScale.xml",
        "static_walk_1.trc",
    )
    for name in (RAJAGOPAL.name, setup, markers, trial):
        shutil.copyfile(RAJAGOPAL.with_name(name), folder / name)
    tool = opensim.ScaleTool(str(folder / setup))
    tool.getGenericModelMaker().setModelFileName(RAJAGOPAL.name)
    tool.getGenericModelMaker().setMarkerSetFileName(markers)
    tool.getModelScaler().setMarkerFileName(trial)
    tool.getModelScaler().setOutputModelFileName("scaled.osim")
    tool.getMarkerPlacer().setApply(False)
    tool.run()
    return folder / "scaled.osim"
