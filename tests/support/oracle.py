"""OpenSim's own answers, in its own units."""

import time

import numpy as np
import opensim

opensim.Logger.removeFileSink()
opensim.Logger.setLevelString("off")
_MUSCLE_STATE = ("excitation", "activation", "fiber_length", "tendon_force")


def vec(*values):
    return opensim.Vec3(*map(float, values))


def analysis(path, poses, moment_arms=()):
    """Channels as `maegeri.analyze` names them, for a column of values by free coordinate."""
    model = opensim.Model(str(path))
    state, rows = model.initSystem(), []
    coordinates = model.getCoordinateSet()
    for values in zip(*poses.values(), strict=True):
        for name, value in zip(poses, values, strict=True):
            coordinates.get(name).setValue(state, float(value), False)
        if model.getConstraintSet().getSize():
            _enforce_couplers(model, state)
        model.realizePosition(state)
        points = {f"body/{b.getName()}": b.getPositionInGround(state) for b in model.getBodyList()}
        points |= {f"marker/{m.getName()}": m.getLocationInGround(state) for m in model.getMarkerSet()}
        row = {f"{name}/{axis}": p[k] for name, p in points.items() for k, axis in enumerate("xyz")}
        for muscle in model.getMuscleList():
            row[f"{muscle.getName()}/length"] = muscle.getLength(state)
            for name in moment_arms:
                arm = muscle.computeMomentArm(state, coordinates.get(name))
                row[f"{muscle.getName()}/moment_arm/{name}"] = arm
        rows.append(row)
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _enforce_couplers(model, state):
    coordinates = model.getCoordinateSet()
    for constraint in (c for c in model.getConstraintSet() if c.get_isEnforced()):
        coupler = opensim.CoordinateCouplerConstraint.safeDownCast(constraint)
        names = coupler.getIndependentCoordinateNames()
        leaders = np.array([coordinates.get(names.get(k)).getValue(state) for k in range(names.size())])
        scale = opensim.PropertyHelper.getValueDouble(coupler.getPropertyByName("scale_factor"))
        value = coupler.getFunction().calcValue(opensim.Vector.createFromMat(leaders)) * scale
        coordinates.get(coupler.getDependentCoordinateName()).setValue(state, value, False)


def forward(path, duration, excitations, accuracy=1e-7, interval=0.01):
    """From the default pose with balanced muscles, under rows that are held. Gives channels and seconds."""
    model, controller = opensim.Model(str(path)), opensim.PrescribedController()
    model.finalizeConnections()
    times, controls = excitations["time"], {}
    # Its own list of actuators has only those of the ForceSet.
    for actuator in list(filter(None, map(opensim.Actuator.safeDownCast, model.getComponentsList()))):
        if actuator.getName() in excitations:
            controller.addActuator(actuator)
            controller.prescribeControlForActuator(actuator.getName(), opensim.Constant(0))
            controls[actuator.getName()] = excitations[actuator.getName()]
    model.addController(controller)
    state, functions = model.initSystem(), controller.upd_ControlFunctions()
    rows, seconds = [], 0.0
    for row, (start, end) in enumerate(zip(times, [*times[1:], duration], strict=True)):
        for place, column in enumerate(controls.values()):
            opensim.Constant.safeDownCast(functions.get(place)).setValue(float(column[row]))
        state.invalidateAllCacheAtOrAbove(opensim.Stage(opensim.Stage.Position))
        if row == 0:
            model.equilibrateMuscles(state)
        manager = opensim.Manager(model)
        manager.setIntegratorAccuracy(accuracy)
        manager.setWriteToStorage(False)
        manager.setPerformAnalyses(False)
        manager.initialize(state)
        if row == 0:  # only now is a loop with a locked coordinate closed in full
            rows.append(_row(model, opensim.State(manager.getState())))
        for until in np.linspace(start, end, max(1, round((end - start) / interval)) + 1)[1:]:
            started = time.perf_counter()
            state = opensim.State(manager.integrate(until))
            seconds += time.perf_counter() - started
            rows.append(_row(model, state))
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}, seconds


def metabolic_rates(path, motion, rows):
    """Watts by model and muscle, each (rows,), from OpenSim's probes in the states of our `motion`."""
    model, controller = opensim.Model(str(path)), opensim.PrescribedController()
    probes = {
        "umberger": opensim.Umberger2010MuscleMetabolicsProbe(True, True, True, True),
        "bhargava": opensim.Bhargava2004MuscleMetabolicsProbe(True, True, True, True, True),
    }
    model.finalizeConnections()
    muscles = list(model.getMuscleList())
    for name, probe in probes.items():
        probe.setName(name)
        probe.set_report_total_metabolics_only(False)
    for muscle in muscles:
        controller.addActuator(muscle)
        controller.prescribeControlForActuator(muscle.getName(), opensim.Constant(0))
        probes["umberger"].addMuscle(muscle.getName(), 0.5)
        probes["bhargava"].addMuscle(muscle.getName(), 0.5, 40, 133, 74, 111)
    model.addController(controller)
    for probe in probes.values():
        model.addProbe(probe)
    state, functions = model.initSystem(), controller.upd_ControlFunctions()
    outputs = {name: [] for name in probes}
    for row in rows:
        for coordinate in model.getCoordinateSet():
            name, unit = coordinate.getName(), np.pi / 180 if coordinate.getMotionType() == 1 else 1
            coordinate.setValue(state, unit * motion[name][row], False)
            coordinate.setSpeedValue(state, unit * motion[f"{name}/speed"][row])
        for place, muscle in enumerate(muscles):
            own = {key: float(motion[f"{muscle.getName()}/{key}"][row]) for key in _MUSCLE_STATE}
            opensim.Constant.safeDownCast(functions.get(place)).setValue(own["excitation"])
            muscle.setActivation(state, own["activation"])
            if not muscle.get_ignore_tendon_compliance():
                _set_fiber(muscle, state, own)
        state.invalidateAllCacheAtOrAbove(opensim.Stage(opensim.Stage.Position))
        model.realizeReport(state)
        for name, probe in probes.items():
            outputs[name].append(probe.computeProbeInputs(state).to_numpy())
    names = ["total", "basal", *(muscle.getName() for muscle in muscles)]
    return {name: dict(zip(names, np.array(values).T, strict=True)) for name, values in outputs.items()}


def make_tendons_rigid(path):
    model = opensim.Model(str(path))
    for muscle in model.getMuscles():
        muscle.set_ignore_tendon_compliance(True)
    model.printToXML(str(path))


def _set_fiber(muscle, state, own):
    if opensim.DeGrooteFregly2016Muscle.safeDownCast(muscle):
        share = own["tendon_force"] / muscle.getMaxIsometricForce()
        muscle.setStateVariableValue(state, "normalized_tendon_force", share)
    else:
        muscle.setStateVariableValue(state, "fiber_length", own["fiber_length"])


def _row(model, state):
    model.realizeDynamics(state)
    row = {"time": state.getTime()} | {c.getName(): c.getValue(state) for c in model.getCoordinateSet()}
    for muscle in model.getMuscleList():
        if muscle.get_appliesForce():
            row[f"{muscle.getName()}/tendon_force"] = muscle.getTendonForce(state)
            row[f"{muscle.getName()}/fiber_length"] = muscle.getFiberLength(state)
            row[f"{muscle.getName()}/activation"] = muscle.getActivation(state)
    return row


def facts(path):
    """What a file that is written must share with its original, at the start and in another pose."""
    model, rng = opensim.Model(str(path)), np.random.default_rng(0)
    state, found = model.initSystem(), {}
    for pose in ("start", "other"):
        model.realizePosition(state)
        for body in model.getBodyList():
            inertia = body.getInertia()
            vectors = body.getMassCenter(), inertia.getMoments(), inertia.getProducts()
            found["mass", body.getName()] = [body.getMass(), *(x for v in vectors for x in v.to_numpy())]
            found[pose, "body", body.getName()] = body.getPositionInGround(state).to_numpy()
        for marker in model.getMarkerSet():
            found[pose, "marker", marker.getName()] = marker.getLocationInGround(state).to_numpy()
        for muscle in model.getMuscleList():
            sizes = (
                muscle.getOptimalFiberLength(),
                muscle.getTendonSlackLength(),
                muscle.getMaxIsometricForce(),
            )
            found[pose, "muscle", muscle.getName()] = [muscle.getLength(state), *sizes]
        for coordinate in sorted(model.getCoordinateSet(), key=lambda c: c.getName()):
            if not coordinate.getLocked(state):
                coordinate.setValue(state, coordinate.getValue(state) + rng.uniform(-0.2, 0.2), False)
    return found


def largest_difference(first, second):
    """Between the `facts` of two files."""
    first, second = facts(first), facts(second)
    assert first.keys() == second.keys()
    return max(np.abs(np.subtract(first[key], second[key])).max() for key in first)


def inverse_kinematics(path, trc, weights, pulls=()):
    """Each frame's weighted sum of squares, and the seconds that tracking took."""
    model = opensim.Model(str(path))
    state, by_marker, references = (
        model.initSystem(),
        opensim.SetMarkerWeights(),
        opensim.SimTKArrayCoordinateReference(),
    )
    for name, weight in weights.items():
        by_marker.cloneAndAppend(opensim.MarkerWeight(name, weight))
    for name, weight in dict(pulls).items():
        default = opensim.Constant(model.getCoordinateSet().get(name).getDefaultValue())
        (reference := opensim.CoordinateReference(name, default)).setWeight(weight)
        references.push_back(reference)
    markers = opensim.MarkersReference(str(trc), by_marker)
    solver = opensim.InverseKinematicsSolver(model, markers, references)
    solver.setAccuracy(1e-5)
    times, costs, seconds = markers.getMarkerTable().getIndependentColumn(), [], 0.0
    state.setTime(times[0])
    solver.assemble(state)
    names = [solver.getMarkerNameForIndex(k) for k in range(solver.getNumMarkersInUse())]
    for moment in times:
        state.setTime(moment)
        started = time.process_time()
        solver.track(state)
        seconds += time.process_time() - started
        costs.append(sum(weights[name] * solver.computeCurrentSquaredMarkerError(name) for name in names))
    return np.array(costs), seconds
