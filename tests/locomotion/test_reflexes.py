"""Controllers, checked against their formulas on the recorded motion."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import maegeri
from maegeri import InputError, Problem, load_job
from tests.support.gait import at_means, example, geyer_herr

WALKER = maegeri.load_model("walker")
SOLEUS = WALKER.muscles[WALKER.muscle_names.index("soleus_l")]
WEIGHT = 9.81 * sum(body.mass for body in WALKER.bodies)
ANY = {"mean": 0, "spread": 1}


def job_with(*reflexes, duration=0.3, **encoding):
    job = geyer_herr(duration=duration, objective=[{"kind": "effort"}], disturbances=None)
    return job | {"encoding": {"kind": "reflexes", "controllers": [{"reflexes": list(reflexes)}], **encoding}}


def motion_of(job):
    return Problem(job := load_job(job)).replay(at_means(job)).motion


def load(motion, side):
    return (motion[f"contact/heel_{side}/force/y"] + motion[f"contact/toe_{side}/force/y"]) / WEIGHT


def at_actions(values):
    return values[:-1:5]


def held(motion, muscle):
    """The excitation that each action set."""
    return motion[f"{muscle}/excitation"][2::5]


@pytest.mark.parametrize(
    ("sensor", "gain", "offset", "reading"),
    [
        ("soleus.force", 9, 0.01, lambda m: m["soleus_l/tendon_force"] / SOLEUS.max_force),
        (
            "soleus.length",
            2,
            0.55,
            lambda m: m["soleus_l/fiber_length"] / SOLEUS.optimal_fiber_length,
        ),
        ("knee_angle", 0.01, -50, lambda m: m["knee_angle_l"]),
        ("other.knee_angle.speed", 0.002, 0, lambda m: m["knee_angle_r/speed"]),
        ("pelvis_tilt", 0.05, 0, lambda m: m["pelvis_tilt"]),
        ("other.ground.force", 0.5, 0, lambda m: load(m, "r")),
        ("ground.force", 0.5, -0.2, lambda m: load(m, "l")),
    ],
)
def test_any_delayed_sensor_drives_any_muscle(sensor, gain, offset, reading):
    reflex = {
        "target": "vasti",
        "sensor": sensor,
        "gain": gain,
        "offset": offset,
        "constant": 0.2,
        "delay": 0.0125,
    }
    motion = motion_of(job_with(reflex, duration=0.5))
    times = at_actions(motion["time"])
    excess = np.interp(times - 0.0125, times, at_actions(reading(motion))) - offset
    expected = np.clip(0.2 + gain * (np.maximum(excess, 0) if "soleus" in sensor else excess), 0, 1)
    assert held(motion, "vasti_l") == pytest.approx(expected, abs=1e-6)
    assert np.ptp(expected) > 0.02


def test_controllers_and_feed_forward_signals_add_up():
    silenced = {"target": "soleus_l", "constant": 0.25, "unless": [{"sensor": "knee_angle", "below": -72}]}
    job = job_with(silenced, feed_forward={"kind": "linear", "points": 2, "muscles": ["soleus_l"]})
    job["encoding"]["controllers"].append({"reflexes": [{"target": "soleus", "constant": 0.1}]})
    genome = at_means(job := load_job(job))
    genome[:2] = 0.3
    motion = Problem(job).replay(genome).motion
    is_straight = at_actions(motion["knee_angle_l"]) >= -72
    assert held(motion, "soleus_l") == pytest.approx(0.4 + 0.25 * is_straight)
    assert held(motion, "soleus_r") == pytest.approx(0.1)
    assert 0 < is_straight.mean() < 1


def test_each_leg_goes_through_its_phases(walk):
    phases = ["early_stance", "late_stance", "lift_off", "swing", "landing"]
    # Motors without gain show the phases, and do not disturb the walk.
    motors = [{"name": f"phase_{side}", "coordinate": "pelvis_tilt", "gain": 0} for side in "rl"]
    shown = [{"target": "phase", "constant": k / 10, "phases": [phase]} for k, phase in enumerate(phases)]
    job = geyer_herr(model={"base": "walker", "actuators": motors})
    job["encoding"]["controllers"].append({"reflexes": shown})
    motion = Problem(load_job(job)).replay(walk).motion
    for side in "rl":
        phase, loaded = np.round(10 * held(motion, f"phase_{side}")), at_actions(load(motion, side)) > 0.1
        changes = np.diff(phase)
        assert set(changes) == {0, 1, -4}
        assert (changes == -4).sum() >= 5
        assert not loaded[phase >= 3].any()
        assert loaded[phase <= 2].mean() > 0.98


PROPERTIES = [
    ("walker", "bodies", "torso", "mass", 30),
    ("walker", "bodies", "torso", "center_of_mass", [0.02, 0.3, 0]),
    ("walker", "bodies", "tibia_r", "inertia", [0.07, 0.005, 0.07]),
    ("walker", "bodies", "foot_r", "joint", {"location": [0.01, -0.425, 0]}),
    ("walker", "muscles", "all", "max_force", {"times": 0.7}),
    ("walker", "muscles", "soleus_r", "tendon_slack_length", 0.24),
    ("walker", "muscles", "vasti_r", "optimal_fiber_length", 0.1),
    ("walker", "muscles", "soleus_r", "pennation", 20),
    ("walker", "muscles", "vasti_l", "activation_time", 0.03),
    ("walker", "muscles", "vasti_r", "path", {"length": 0.19}),
    ("walker", "contacts", "heel_r", "stiffness", 1e6),
    ("walker", "contacts", "toe_r", "radius", 0.042),
    ("walker", "limits", "knee_r", "stiffness", [2.5, 1.5]),
    ("leg9", "muscles", "vasti", "max_force", 3000),
    ("leg9", "muscles", "iliopsoas", "optimal_fiber_length", {"times": 1.1}),
    ("leg9", "coordinates", "hip", "default", 20),
]


def searched(value):
    """With bounds of which the value is the upper one."""
    if isinstance(value, dict | list):
        return (
            {k: searched(v) for k, v in value.items()}
            if isinstance(value, dict)
            else list(map(searched, value))
        )
    low = value - 0.05 * abs(value)
    return {"mean": low, "spread": abs(value) / 100, "bounds": [low, value]} if value else value


@pytest.mark.parametrize(("model", "part", "name", "key", "value"), PROPERTIES)
def test_a_searched_property_acts_like_that_override(model, part, name, key, value):
    first = maegeri.load_model(model).coordinate_names[1]
    job = {"model": model, "duration": 0.2, "encoding": {"kind": "linear", "points": 2}, "accuracy": "fine"}
    job["objective"] = [{"kind": "hold", "coordinate": first, "target": 5}]
    problems = [
        Problem(load_job(job | {"overrides": {part: {name: {key: v}}}})) for v in (value, searched(value))
    ]
    signals = np.random.default_rng(0).uniform(0.8, 1, (3, problems[0].size))
    [fixed], [upper, lower] = (
        [problems[0].evaluate(signals)],
        [
            problems[1].evaluate(
                np.pad(signals, ((0, 0), (0, problems[1].size - problems[0].size)), constant_values=end)
            )
            for end in (1, 0)
        ],
    )
    assert upper == pytest.approx(fixed, rel=1e-9)
    assert lower != pytest.approx(fixed, rel=1e-9)


@settings(max_examples=5)
@given(st.floats(0, 0.04), st.floats(-20, 20), st.floats(-100, 100))
def test_a_searched_delay_pose_and_speed_act_like_fixed_ones(delay, angle, speed):
    def job(delay, angle, speed, **more):
        made = job_with({"target": "vasti", "sensor": "hip_flexion", "gain": 0.02, "delay": delay, **more})
        return load_job(
            made | {"initial": {"hip_flexion_l": angle, "hip_flexion_l/speed": speed}, "accuracy": "fine"}
        )

    varied = job(
        *({"mean": 0, "spread": 0.01, "bounds": ends} for ends in ([0, 0.04], [-20, 20], [-100, 100]))
    )
    fixed = job(delay, angle, speed, constant=ANY)
    genome = [delay / 0.04, (angle + 20) / 40, (speed + 100) / 200]
    assert Problem(varied).evaluate([genome]) == pytest.approx(Problem(fixed).evaluate([[0.5]]), rel=1e-6)


def test_the_order_of_keys_does_not_matter_and_a_stored_job_can_be_edited():
    job = load_job(geyer_herr(encoding={"kind": "reflexes", "controllers": ["balance"] * 2}))
    assert len({parameter.name for parameter in job.parameters}) == job.genome_size
    stored = json.loads(json.dumps(job.to_dict(), sort_keys=True))
    assert load_job(stored).parameters == job.parameters
    stored["initial"]["pelvis_tx/speed"] = 2
    assert load_job(stored).genome_size == job.genome_size - 1
    heavier = load_job(geyer_herr(overrides={"bodies": {"torso": {"mass": searched(30)}}})).to_dict()
    with pytest.raises(InputError, match="not at a number of this job"):
        load_job(heavier | {"model": "walker"})


def test_a_job_with_presets_reads_back_the_same():
    changed = {"base": "geyer_herr", "reflexes": [{"name": "soleus_force", "gain": 1.5}]}
    job = load_job(
        geyer_herr(
            encoding={"kind": "reflexes", "controllers": [changed]},
            overrides={"bodies": {"torso": {"mass": searched(30)}}},
        )
    )
    names = [parameter.name for parameter in job.parameters]
    assert load_job(job.to_dict()).to_dict() == job.to_dict()
    assert {"geyer_herr.gastrocnemius_force.gain", "initial.pelvis_ty", "bodies.torso.mass"} <= set(names)
    assert "geyer_herr.soleus_force.gain" not in names


@pytest.mark.parametrize(
    ("job", "words"),
    [
        (job_with({"target": "solus", "gain": ANY}), r"reflexes\[0\].target.*Did you mean"),
        (
            job_with({"target": "soleus", "sensor": "soleus.lenght"}),
            r"sensor.*Did you mean 'soleus.length'",
        ),
        (job_with({"target": "soleus", "delay": 20}), "in seconds"),
        (job_with({"target": "soleus", "gain": {"mean": 1}}), r"gain: spread: This is required"),
        (job_with({"target": "soleus", "gain": ANY | {"bounds": [1, 2]}}), "hold the mean"),
        (job_with({"target": "soleus"}) | {"initial": {}}, "Nothing is searched"),
        (
            job_with({"target": "vasti", "phases": ["swing"], "gain": ANY})
            | {"model": "leg9", "initial": {}},
            "Phases need",
        ),
        (job_with({"target": "soleus"}, feed_forward={"kind": "pulses", "frequency": 10}), "levels: real"),
        (
            geyer_herr(encoding={"kind": "reflexes", "controllers": ["geyer"]}),
            "Did you mean 'geyer_herr'",
        ),
        (geyer_herr(overrides={"bodies": {"torso": {"mass": {"mean": 30, "spread": 9}}}}), "mass"),
        (
            geyer_herr(overrides={"muscles": {"soleus_r": {"tendon_curve": {"strain": searched(0.05)}}}}),
            "cannot be searched",
        ),
        (
            geyer_herr(parameters=[ANY | {"name": "x", "places": [{"path": ["model", "name"], "value": 0}]}]),
            "not at a number",
        ),
        (
            job_with({"target": "soleus", "delay": {"mean": 0.1, "spread": 0.01, "bounds": [0, 2]}}),
            "at most 200",
        ),
        (job_with(*[{"target": "soleus", "sensor": "knee_angle", "delay": 0.5}] * 16), "All delays together"),
        (example("front_kick", fall=0.5), "can fall"),
        (example("high_jump", model="leg9", initial={}), "contact against the floor"),
    ],
)
def test_mistakes_are_named(job, words):
    with pytest.raises(InputError, match=words):
        Problem(load_job(job))


def test_a_mirrored_reflex_has_one_number_and_opposite_signs():
    reflex = {
        "target": "glut_med",
        "sensor": "body.pelvis.roll",
        "gain": ANY | {"mean": 0.02},
        "offset": -10,
        "mirror": True,
    }
    silent = {"unless": [{"sensor": "body.pelvis.roll", "above": 0, "mirror": True}]}
    job = job_with(reflex, {"target": "add_mag", "constant": 0.3} | silent, duration=0.1)
    job |= {"model": "walker3d", "initial": {"pelvis_ty": 2, "pelvis_list": 6}}
    motion = motion_of(job)
    roll = at_actions(motion["body/pelvis/roll"])
    assert load_job(job).genome_size == 1
    assert held(motion, "glut_med_r") == pytest.approx(0.02 * (roll + 10))
    assert held(motion, "glut_med_l") == pytest.approx(0.02 * (-roll + 10))
    assert (set(held(motion, "add_mag_r")), set(held(motion, "add_mag_l"))) == ({0}, {0.3})


@pytest.mark.parametrize(
    ("sensor", "gain", "channel"),
    [
        ("time", 2, "time"),
        ("ground.force.y", 5e-4, "ground_l/force/y"),
        ("other.ankle_angle.moment", -0.01, "ankle_angle_r/moment"),
        ("com.forward", 1, "com_l/forward"),
        ("com.forward_speed", 0.3, "com/forward_speed"),
        ("body.pelvis.pitch_rate", -0.002, "body/pelvis/pitch_rate"),
    ],
)
def test_any_channel_is_a_sensor(sensor, gain, channel):
    motion = motion_of(
        job_with({"target": "glut_max", "sensor": sensor, "gain": gain, "constant": ANY | {"mean": 0.2}})
    )
    expected = np.clip(0.2 + gain * at_actions(motion[channel]), 0, 1)
    assert np.ptp(expected) > 0.01
    assert held(motion, "glut_max_l") == pytest.approx(expected, abs=1e-6)


def test_reflexes_and_terms_without_names_are_told_in_words(database):
    reflex = {"target": "soleus", "sensor": "soleus.force", "phases": ["stance"], "gain": searched(1)}
    terms = [
        {"kind": "effort", "power": 3},
        {"kind": "hold", "coordinate": "pelvis_tilt", "target": 0, "name": "upright"},
    ]
    brief = {"objective": terms, "regions": 1, "migration": {"interval": 1}, "stop": {"generations": 1}}
    result = maegeri.optimize(job_with(reflex, duration=0.05) | brief)
    assert result.best.labels == {"0.0.gain": "soleus from soleus.force in stance: gain"}
    assert [term.name for term in result.best.terms] == ["effort: activation^3", "upright"]
    assert "soleus from soleus.force in stance: gain" in result.report()
