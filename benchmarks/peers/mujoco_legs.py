"""MuJoCo's CPU cost for the 80 muscles of MyoSuite's `myolegs`.

    make .tools/myo-sim/installed
    python -m benchmarks.peers.mujoco_legs

It prints JSON. `ms_per_simulated_second` is with contacts disabled, so that the body falls freely, and
`ms_per_simulated_second_as_shipped` is with them. `ms_per_simulated_second_at_1_ms` is with them too, and
with steps of 1 ms in place of the model's own. Each simulation starts from the model's standing posture and
lasts 0.5 s, under random excitations of 0.05 to 0.3 that are held for 50 ms each. They run on one thread,
and building the model is not timed.
"""

import json
import os
import sys
import warnings
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
# myo-sim asks for an older MuJoCo than ours, so it has a folder apart from the other packages.
sys.path.append(str(Path(__file__).parents[2] / ".tools" / "myo-sim"))
import mujoco
import mujoco.rollout
import myo_sim
import numpy as np

from benchmarks.peers.timing import cpu_seconds

_DURATION = 0.5  # s
_HOLD = 0.05  # s
_SHORT_STEP = 0.001  # s
_LEAST_EXCITATION = 0.05
_MOST_EXCITATION = 0.3
_SIMULATIONS = 8


def random_excitations(model: mujoco.MjModel) -> np.ndarray:
    """(simulations, steps, muscles)."""
    shape = (_SIMULATIONS, round(_DURATION / _HOLD), model.nu)
    levels = np.random.default_rng(0).uniform(_LEAST_EXCITATION, _MOST_EXCITATION, shape)
    return np.repeat(levels, round(_HOLD / model.opt.timestep), axis=1)


def standing_state(model: mujoco.MjModel) -> np.ndarray:
    """Unlike the default pose, this one satisfies the constraints of the knees."""
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, model.key("standing").id)
    parts = mujoco.mjtState.mjSTATE_FULLPHYSICS
    state = np.empty(mujoco.mj_stateSize(model, parts))
    mujoco.mj_getState(model, data, state, parts)
    return state


def ms_per_simulated_second(model: mujoco.MjModel) -> float:
    data = mujoco.MjData(model)
    start = standing_state(model)
    excitations = random_excitations(model)

    def simulate() -> None:
        states, _ = mujoco.rollout.rollout(model, data, start, excitations)
        # A rollout that diverges stops stepping, and would seem fast. A state begins with its time.
        np.testing.assert_allclose(states[:, -1, 0], _DURATION)

    return 1000 * cpu_seconds(simulate) / (_SIMULATIONS * _DURATION)


def figures() -> dict[str, float]:
    model = myo_sim.load_model("myolegs")
    as_shipped = ms_per_simulated_second(model)
    own_step, model.opt.timestep = model.opt.timestep, _SHORT_STEP
    with_short_steps = ms_per_simulated_second(model)
    model.opt.timestep = own_step
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT
    return {
        "ms_per_simulated_second": ms_per_simulated_second(model),
        "ms_per_simulated_second_as_shipped": as_shipped,
        "ms_per_simulated_second_at_1_ms": with_short_steps,
        "muscles": model.nu,
        "coordinates": model.nv,
        "coupled_coordinates": model.neq,
        "time_step": model.opt.timestep,
    }


if __name__ == "__main__":
    # Building the model warns that it could not be saved, and MuJoCo would log that to a file too.
    warnings.filterwarnings("ignore", "Attaching a spec")
    mujoco.set_mju_user_warning(lambda message: None)
    print(json.dumps(figures()))
