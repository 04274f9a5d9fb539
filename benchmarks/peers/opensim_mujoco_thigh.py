"""The CPU seconds that OpenSim and MuJoCo take for a simulated second of a thigh with one muscle.

    python -m benchmarks.peers.opensim_mujoco_thigh

It prints `opensim_s_per_sim` and `mujoco_s_per_sim` as JSON. The thigh hangs from a hinge, and is driven by
40 random pulses that are on or off. Setting the pulses and the starting state is timed, and building the
model is not. OpenSim has a Millard muscle with an elastic tendon, at accuracy 1e-3. MuJoCo takes Euler steps
of 1 ms on one thread. It has its own muscle, whose tendon is rigid, so its motion differs.
"""

import json
import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
import mujoco
import mujoco.rollout
import numpy as np
import opensim as osim

from benchmarks.peers.timing import cpu_seconds

osim.Logger.removeFileSink()
osim.Logger.setLevelString("off")

_MASS = 16.944  # kg
_CENTRE_OF_MASS = 0.21  # m below the hip
_INERTIA = 0.418  # kg m²
_MAX_FORCE = 4500.0  # N
_FIBRE_LENGTH = 0.081  # m, the optimal one
_TENDON_SLACK_LENGTH = 0.34  # m
_MOMENT_ARM = 0.035  # m
_HANGING_LENGTH = 0.418  # m, of muscle and tendon together

_PULSES = 40  # in the simulated second
_SIMULATIONS = 20
_OPENSIM_ACCURACY = 1e-3
_MUJOCO_STEPS = 1000  # in the simulated second


def opensim_thigh() -> osim.Model:
    model = osim.Model()
    thigh = osim.Body("thigh", _MASS, osim.Vec3(0, -_CENTRE_OF_MASS, 0), osim.Inertia(_INERTIA))
    hip = osim.PinJoint("hip", model.getGround(), thigh)
    hip.updCoordinate().setName("angle")
    path = osim.FunctionBasedPath()  # its moment arm is constant, so there is no wrapping to pay for
    path.appendCoordinatePath("/jointset/hip/angle")
    path.setLengthFunction(osim.LinearFunction(-_MOMENT_ARM, _HANGING_LENGTH))
    muscle = osim.Millard2012EquilibriumMuscle("flexor", _MAX_FORCE, _FIBRE_LENGTH, _TENDON_SLACK_LENGTH, 0.0)
    muscle.set_path(path)
    model.addBody(thigh)
    model.addJoint(hip)
    model.addForce(muscle)
    return model


def opensim_seconds(trains: np.ndarray) -> float:
    """For all the `trains` (simulations, pulses)."""
    model = opensim_thigh()
    at_rest = osim.PiecewiseConstantFunction()
    for pulse in range(_PULSES):
        at_rest.addPoint(pulse / _PULSES, 0.0)
    controller = osim.PrescribedController()
    controller.addActuator(model.getMuscles().get("flexor"))
    controller.prescribeControlForActuator("flexor", at_rest)
    model.addController(controller)
    start = osim.State(model.initSystem())
    model.equilibrateMuscles(start)

    def simulate(train: np.ndarray) -> osim.State:
        excitation = osim.PiecewiseConstantFunction.safeDownCast(controller.upd_ControlFunctions().get(0))
        for pulse, level in enumerate(train):
            excitation.setY(pulse, level)
        manager = osim.Manager(model)
        manager.setWriteToStorage(False)
        manager.setPerformAnalyses(False)
        manager.setIntegratorAccuracy(_OPENSIM_ACCURACY)
        manager.initialize(osim.State(start))
        return osim.State(manager.integrate(1.0))

    return cpu_seconds(lambda: [simulate(train) for train in trains])


def mujoco_thigh() -> mujoco.MjModel:
    # MuJoCo scales a muscle by its fibre's lengths at two lengths of its path. Any two will do.
    hanging_fibre = _HANGING_LENGTH - _TENDON_SLACK_LENGTH
    reach = _FIBRE_LENGTH / 2
    shortest = (hanging_fibre - reach) / _FIBRE_LENGTH
    longest = (hanging_fibre + reach) / _FIBRE_LENGTH
    return mujoco.MjModel.from_xml_string(f"""
    <mujoco>
      <option timestep="{1 / _MUJOCO_STEPS}"><flag contact="disable" constraint="disable"/></option>
      <worldbody>
        <body>
          <joint name="hip" axis="0 1 0"/>
          <inertial pos="0 0 {-_CENTRE_OF_MASS}" mass="{_MASS}"
            diaginertia="{_INERTIA} {_INERTIA} {_INERTIA}"/>
        </body>
      </worldbody>
      <tendon><fixed name="path"><joint joint="hip" coef="{-_MOMENT_ARM}"/></fixed></tendon>
      <actuator>
        <muscle tendon="path" force="{_MAX_FORCE}" vmax="10" range="{shortest} {longest}"
          lengthrange="{-reach} {reach}"/>
      </actuator>
    </mujoco>""")


def mujoco_seconds(trains: np.ndarray) -> float:
    """For all the `trains` (simulations, pulses)."""
    model = mujoco_thigh()
    data = mujoco.MjData(model)
    start = np.zeros((1, mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_FULLPHYSICS)))
    pulse_of_step = np.arange(_MUJOCO_STEPS) * _PULSES // _MUJOCO_STEPS
    return cpu_seconds(lambda: mujoco.rollout.rollout(model, data, start, trains[:, pulse_of_step, None]))


def figures() -> dict[str, float]:
    trains = np.random.default_rng(0).integers(0, 2, (_SIMULATIONS, _PULSES)).astype(float)
    return {
        "opensim_s_per_sim": opensim_seconds(trains) / _SIMULATIONS,
        "mujoco_s_per_sim": mujoco_seconds(trains) / _SIMULATIONS,
    }


if __name__ == "__main__":
    print(json.dumps(figures()))
