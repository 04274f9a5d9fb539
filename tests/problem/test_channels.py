"""Motion files, formulas and sensors read one table of channels."""

import numpy as np
import pytest

import maegeri
from maegeri.mechanics.system import Mechanics
from maegeri.optimization.reflexes.sensors import sensors
from maegeri.simulation.channels import channel_table, dotted
from tests.support.gait import at_means, geyer_herr

CHANNELS = [
    "time",
    "knee_angle_r/speed",
    "soleus_r/excitation",
    "soleus_r/tendon_force",
    "knee_angle_l/moment",
    "knee_angle_l/stop_moment",
    "contact/heel_r/force/y",
    "push/torso/force/x",
    "com/y",
    "joint/tibia_r/force/y",
    "knee_angle_l/power",
    "soleus_r/metabolic_rate",
    "body/pelvis/pitch_rate",
    "com/forward_speed",
    "com_l/forward",
    "ground_r/center_of_pressure/x",
]


def test_a_formula_reads_what_the_motion_file_has():
    terms = [{"kind": "expression", "formula": dotted(name), "reduce": "final"} for name in CHANNELS]
    push = {"body": "torso", "force": [60, 0, 0], "duration": 1}
    job = maegeri.load_job(geyer_herr(duration=0.1, objective=terms, disturbances={"pushes": [push]}))
    replay = maegeri.Problem(job).replay(at_means(job))
    recorded = [replay.motion[name][-1] for name in CHANNELS]
    np.testing.assert_allclose([term.value for term in replay.terms], recorded, rtol=1e-9, atol=1e-9)
    assert np.count_nonzero(recorded) >= len(CHANNELS) - 1  # the knee may be off its stop

    table = channel_table(Mechanics(job.model), pushed={"torso"})
    assert list(replay.motion) == [name for name, channel in table.items() if channel.in_files]
    assert {dotted(name) for name in table} <= sensors(job.model).keys()


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("pelvis_tx", "metres"),
        ("knee_angle_r/speed", "degrees per second"),
        ("pelvis_ty/moment", "newtons"),
        ("knee_angle_r/moment", "newton metres"),
        ("soleus_r/fiber_length", "metres"),
    ],
)
def test_a_channel_has_its_unit(name, unit):
    assert channel_table(Mechanics(maegeri.load_model("walker")))[name].unit == unit
