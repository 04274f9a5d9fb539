"""Inverse dynamics, against calculations by hand and against simulations."""

import warnings

import numpy as np
import pytest

import maegeri
from maegeri.formats.motion import opensim_table
from tests.support.commands import maegeri as command
from tests.support.commands import write_json
from tests.support.gait import example, geyer_herr, stored_genome
from tests.support.linkages import slider_crank
from tests.support.samples import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
MASS, LENGTH, INERTIA, G = 2.0, 0.4, 0.03, 10.0
HEIGHT, OFFSET, STRENGTHS = 0.3, 0.05, {"strong": 900.0, "weak": 300.0}


def muscle(name, strength):
    """It pulls straight up, in front of the hinge. At rest its fibre has its optimal length."""
    points = [
        {"body": "ground", "location": [OFFSET, HEIGHT, 0]},
        {"body": "rod", "location": [OFFSET, 0, 0]},
    ]
    lengths = {"optimal_fiber_length": 0.2, "tendon_slack_length": HEIGHT - 0.2}
    return {"name": name, "kind": "thelen", "max_force": strength, "path": {"points": points}} | lengths


ROD = {
    "name": "rod",
    "gravity": [0, -G, 0],
    "coordinates": [{"name": "q"}],
    "bodies": [
        {
            "name": "rod",
            "joint": {"rotations": [{"axis": "z", "coordinate": "q"}]},
            "mass": MASS,
            "center_of_mass": [LENGTH, 0, 0],
            "inertia": [INERTIA] * 3,
        }
    ],
    "muscles": [muscle(*each) for each in STRENGTHS.items()],
}
TIMES = np.linspace(0, 1, 201)
SWING = {"time": TIMES, "q": 40 * np.sin(5 * TIMES)}
SETUP = """<OpenSimDocument Version="40000"><ExternalLoads name="loads"><objects><ExternalForce name="hand">
<applied_to_body>{body}</applied_to_body><force_expressed_in_body>{force_in}</force_expressed_in_body>
<point_expressed_in_body>{point_in}</point_expressed_in_body><force_identifier>hand_v</force_identifier>
<point_identifier>hand_p</point_identifier><torque_identifier>hand_t</torque_identifier></ExternalForce>
</objects><datafile>C:\\Users\\lab\\hand.mot</datafile></ExternalLoads></OpenSimDocument>"""


def loads_file(
    folder, force, point, torque=(0, 0, 0), times=TIMES, body="rod", force_in="ground", point_in="ground"
):
    parts = {"v": force, "p": point, "t": torque}
    columns = {
        f"hand_{part}{axis}": np.broadcast_to(values, len(times))
        for part, vector in parts.items()
        for axis, values in zip("xyz", vector, strict=True)
    }
    (folder / "hand.mot").write_text(opensim_table("hand", {"time": times} | columns))
    (folder / "hand.xml").write_text(SETUP.format(body=body, force_in=force_in, point_in=point_in))
    return folder / "hand.xml"


def warned(*arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return maegeri.inverse_dynamics(*arguments, **options), [str(each.message) for each in caught]


@pytest.mark.parametrize("force_in", ["ground", "rod"])
@pytest.mark.parametrize("point_in", ["ground", "/bodyset/rod"])
def test_a_rod_with_a_load_in_any_frame(tmp_path, force_in, point_in):
    """30 N press square to the rod at 0.5 m, with a torque of 2 N m."""
    q = np.radians(SWING["q"])
    force = (0, -30, 0) if force_in == "rod" else (30 * np.sin(q), -30 * np.cos(q), 0)
    point = (0.5 * np.cos(q), 0.5 * np.sin(q), 0) if point_in == "ground" else (0.5, 0, 0)
    loads = loads_file(tmp_path, force, point, (0, 0, 2), force_in=force_in, point_in=point_in)
    found, doubts = warned(ROD, SWING, loads)
    moment = (INERTIA + MASS * LENGTH**2) * -25 * q + MASS * G * LENGTH * np.cos(q) + 30 * 0.5 - 2
    inner = slice(8, -8)  # the spline's ends are as in OpenSim, and a little off
    np.testing.assert_allclose(found["q/moment"][inner], moment[inner], atol=1e-3)
    speed = np.radians(200) * np.cos(5 * TIMES)
    np.testing.assert_allclose(found["q/power"][inner], (moment * speed)[inner], atol=5e-3)
    assert doubts == []


def test_muscles_share_a_load_by_their_strength_and_press_on_the_joint():
    found, doubts = warned(ROD, {"time": [0], "q": [0]}, muscles=True)
    levers = OFFSET * np.array(list(STRENGTHS.values()))
    multiplier = MASS * G * LENGTH / (levers @ levers + 1)
    assert [found[f"{name}/activation"][0] for name in STRENGTHS] == pytest.approx(multiplier * levers)
    assert found["q/reserve"][0] == pytest.approx(multiplier)
    pull = sum(found[f"{name}/tendon_force"][0] for name in STRENGTHS)
    assert [found[f"joint/rod/reaction/{axis}"][0] for axis in "xyz"] == pytest.approx(
        [0, MASS * G - pull, 0]
    )
    assert doubts == []


def test_a_reserve_takes_over_where_the_muscles_give_out(tmp_path):
    loads = loads_file(tmp_path, (0, -200, 0), (0.5, 0, 0))
    found, [doubt] = warned(ROD, {"time": [0.5], "q": [0]}, loads, muscles=True)
    assert [found[f"{name}/activation"][0] for name in STRENGTHS] == [1, 1]
    assert found["q/reserve"][0] == pytest.approx(108 - 60)
    assert "Reserves carry real load" in doubt
    assert "q (48, or 44%, at 0.50 s)" in doubt


def test_passive_forces_spare_the_active_ones_if_asked():
    stretched = {"time": [0], "q": [-60]}
    plain, passive = (
        maegeri.inverse_dynamics(ROD, stretched, muscles={"passive": own}) for own in (False, True)
    )
    length = (maegeri.analyze(ROD, stretched)["strong/length"][0] - 0.1) / 0.2
    by_hand = 900 * np.expm1(5 * (length - 1) / 0.6) / np.expm1(5)
    active = 900 * np.exp(-((length - 1) ** 2) / 0.45) * passive["strong/activation"][0]
    assert passive["strong/tendon_force"][0] == pytest.approx(active + by_hand)
    assert passive["strong/activation"][0] < plain["strong/activation"][0]
    assert passive["q/moment"] == plain["q/moment"]


def test_the_motion_and_its_loads_are_filtered_alike(tmp_path):
    """A load that explains a tremor leaves no moment, whether or not the filter takes both away."""
    weightless = ROD | {"gravity": [0, 0, 0]}
    fine = np.linspace(0, 1, 2001)
    torque = (INERTIA + MASS * LENGTH**2) * -((16 * np.pi) ** 2) * np.radians(np.sin(16 * np.pi * fine))
    loads = loads_file(tmp_path, (0, 0, 0), (0, 0, 0), (0, 0, torque), fine)
    for lowpass in (None, 6):
        found = maegeri.inverse_dynamics(
            weightless, {"time": TIMES, "q": np.sin(16 * np.pi * TIMES)}, loads, lowpass=lowpass
        )
        assert np.abs(found["q/moment"][10:-10]).max() < 0.005 * np.abs(torque).max()
        assert np.ptp(found["q"]) == pytest.approx(0.87 if lowpass else 2, abs=0.02)


def test_noise_and_rounded_times_are_told_of():
    noisy = SWING | {"q": SWING["q"] + np.random.default_rng(0).normal(0, 0.1, len(TIMES))}
    assert "accelerations are mostly noise" in warned(ROD, noisy)[1][0]
    rounded = SWING | {"time": (np.arange(201) / 60).round(3)}
    assert "times seem to be rounded" in warned(ROD, rounded)[1][0]
    assert warned(ROD, noisy, lowpass=6)[1] == warned(ROD, rounded, lowpass=6)[1] == []


def test_an_angle_may_wrap_round():
    turning = {"time": TIMES, "q": (500 * TIMES + 180) % 360 - 180}
    expected = MASS * G * LENGTH * np.cos(np.radians(500 * TIMES))
    np.testing.assert_allclose(maegeri.inverse_dynamics(ROD, turning)["q/moment"], expected, atol=1e-6)


def test_the_command_leaves_blanks_where_the_loads_end(tmp_path):
    model = write_json(tmp_path / "rod.json", ROD)
    maegeri.Motion(SWING, ["q"]).save(tmp_path / "swing.mot")
    loads = loads_file(tmp_path, (0, -30, 0), (0.5, 0, 0), times=TIMES[:101])
    done = command(
        "dynamics",
        model,
        tmp_path / "swing.mot",
        "--loads",
        loads,
        "--muscles",
        "--out",
        tmp_path / "out.csv",
    )
    assert "blank outside their time" in done.stderr
    headings, *rows = (line.split(",") for line in (tmp_path / "out.csv").read_text().splitlines())
    first, last = (dict(zip(headings, row, strict=True)) for row in (rows[0], rows[-1]))
    assert len(rows) == 201
    assert all(first.values())
    assert {name for name, cell in last.items() if cell} == {"time", "q", "q/speed"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"body": "road"}, "Did you mean 'rod'"),
        ({"body": "Unassigned"}, "no two feet"),
        ({"times": TIMES + 5}, "need the same clock"),
    ],
)
def test_loads_that_do_not_fit_are_refused(tmp_path, options, cause):
    with pytest.raises(maegeri.InputError, match=cause):
        maegeri.inverse_dynamics(ROD, SWING, loads_file(tmp_path, (0, -30, 0), (0.5, 0, 0), **options))


def test_a_point_may_be_unknown_while_there_is_no_force(tmp_path):
    force = (0, np.where(TIMES > 0.8, -30, 0), 0)
    expected = maegeri.inverse_dynamics(ROD, SWING, loads_file(tmp_path, force, (0.5, 0, 0)))
    with_gaps = (np.where(TIMES > 0.8, 0.5, np.nan), 0, 0)
    found = maegeri.inverse_dynamics(ROD, SWING, loads_file(tmp_path, force, with_gaps))
    np.testing.assert_array_equal(found["q/moment"], expected["q/moment"])
    with pytest.raises(maegeri.InputError, match="hand_px"):
        maegeri.inverse_dynamics(ROD, SWING, loads_file(tmp_path, (0, -300, 0), with_gaps))


def test_a_simulation_under_measured_loads_needs_the_moments_that_it_had(tmp_path):
    loads = loads_file(tmp_path, (20 * TIMES, 5, 0), (0.3, 0.1, 0), (0, 0, np.sin(9 * TIMES)), TIMES + 2)
    excitations = {"time": [0], "strong": [0.1]}
    motion = maegeri.simulate(ROD, 0.4, excitations, loads={"file": loads, "from": 2.5}, accuracy="fine")
    found = maegeri.inverse_dynamics(ROD, {"time": motion["time"] + 2.5, "q": motion["q"]}, loads)
    np.testing.assert_allclose(found["q/moment"][10:-10], motion["q/moment"][10:-10], atol=0.02)
    with pytest.raises(maegeri.InputError, match=r"does not cover 0.6 s from 2.5 s"):
        maegeri.simulate(ROD, 0.6, loads={"file": loads, "from": 2.5})


def test_a_simulated_reaction_has_the_muscles_pull():
    motion = maegeri.simulate(ROD, 0.2, {"time": [0], "strong": [0.3]}, accuracy="fine")
    q = np.radians(motion["q"])
    towards_origin = np.array([OFFSET - OFFSET * np.cos(q), HEIGHT - OFFSET * np.sin(q)])
    pull = (
        (motion["strong/tendon_force"] + motion["weak/tendon_force"])
        * towards_origin
        / np.hypot(*towards_origin)
    )
    x, y = np.array([motion[f"joint/rod/force/{axis}"] for axis in "xy"]) - pull
    np.testing.assert_allclose(motion["joint/rod/reaction/x"], x * np.cos(q) + y * np.sin(q), atol=0.05)
    np.testing.assert_allclose(motion["joint/rod/reaction/y"], y * np.cos(q) - x * np.sin(q), atol=0.05)
    assert np.abs(pull).max() > 5 * MASS * G


def test_a_search_can_spare_a_joint(database):
    job = {
        "model": ROOT / "examples" / "models" / "arm.yaml",
        "duration": 0.2,
        "encoding": {"kind": "spline", "points": 2},
        "objective": [{"kind": "joint_load", "bodies": ["forearm"]}],
        "regions": [{"strategy": "cma", "size": 16}],
        "stop": {"generations": 10},
    }
    result = maegeri.optimize(job)
    weight = 9.81 * sum(body.mass for body in result.job.model.bodies)

    def peak(motion):
        return (
            np.linalg.norm([motion[f"joint/forearm/reaction/{axis}"] for axis in "xyz"], axis=0).max()
            / weight
        )

    assert result.best.measures["joint_load"] == pytest.approx(peak(result.motion), rel=0.01)
    problem = maegeri.Problem(job)
    assert peak(result.motion) < 0.3 * peak(problem.replay(np.full(problem.size, 0.5)).motion)
    [term] = maegeri.load_job(
        example("gait", objective=[{"kind": "joint_load", "bodies": ["tibia_r"]}])
    ).objective
    assert "are estimates" in term.input_warnings(maegeri.load_model("walker"))[0]


def test_a_simulated_walk_gives_back_its_moments():
    job = maegeri.load_job(geyer_herr())
    whole = maegeri.Problem(job).replay(stored_genome("geyer_herr")).motion
    walk = {name: values[:2000] for name, values in whole.items()}
    with pytest.warns(
        maegeri.MaegeriWarning, match=r"cannot be trusted in 0\.\d+% of the rows, least of all at 0 s"
    ):
        found = maegeri.inverse_dynamics(job.model, walk)
    is_pushed = walk["push/torso/force/x"] != 0
    assert is_pushed.any()
    assert np.median(np.abs(found["pelvis_tx/moment"][is_pushed])) < 1
    for name in (name for name in whole.coordinates if not name.startswith("pelvis")):
        simulated = walk[f"{name}/moment"]
        errors = np.abs(found[f"{name}/moment"] - simulated)[2:] / np.abs(simulated).max()
        assert np.sqrt(np.mean(errors**2)) < 0.005, name
        assert np.quantile(errors, 0.995) < 0.02, name  # a heel's impact is over within a row or two


def test_a_closed_loop_gives_back_its_motors_moment():
    model = slider_crank(actuators=[{"name": "motor", "coordinate": "crank", "gain": 4}])
    motion = maegeri.simulate(model, 0.4, {"time": [0], "motor": [0.5]}, accuracy="fine")
    of_the_crank = {name: motion[name] for name in ("time", "crank")}
    with pytest.warns(maegeri.MaegeriWarning, match="closed loops"):
        found = maegeri.inverse_dynamics(model, of_the_crank, muscles={"reserve": 0.01})
    inner = slice(5, -5)
    np.testing.assert_allclose(found["motor/force"][inner], 2.0, rtol=0.01)
    for name in ("joint/rod/reaction/x", "joint/rod/reaction/y"):
        peak = np.abs(motion[name]).max()
        np.testing.assert_allclose(found[name][inner], motion[name][inner], atol=0.01 * peak)
