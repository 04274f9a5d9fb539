"""Tables as OpenSim, Moco, CMC and SCONE write them."""

import math
import re
import warnings

import numpy as np
import pytest

import maegeri
from tests.support.public import MODELS, PUBLIC, needs_public
from tests.support.samples import FAULTS

PENDULUM = FAULTS / "pendulum.osim"
pytestmark = pytest.mark.filterwarnings("error::maegeri.MaegeriWarning")


def table(tmp_path, header, columns, name="table.sto"):
    rows = zip(
        *(np.broadcast_to(values, 2) for values in ({"time": [0, 0.1]} | columns).values()), strict=True
    )
    lines = [*header, "\t".join(["time", *columns]), *("\t".join(map(str, row)) for row in rows)]
    (path := tmp_path / name).write_text("\n".join(lines) + "\n")
    return path


def tip(motion):
    return maegeri.analyze(PENDULUM, motion)["marker/tip/x"]


def tracking(path):
    objective = [{"kind": "track", "motion": str(path)}]
    encoding = {"kind": "linear", "points": 2}
    return {"model": str(PENDULUM), "duration": 0.1, "encoding": encoding, "objective": objective}


@pytest.mark.parametrize("name", ["states_in_radians.sto", "radians_in_words.sto"])
def test_a_sto_that_does_not_say_degrees_is_in_radians(name):
    assert tip(FAULTS / name)[0] == pytest.approx(0.1182, abs=1e-4)
    [term] = maegeri.load_job(tracking(FAULTS / name)).to_dict()["objective"]
    assert term["motion"]["q"][0] == pytest.approx(math.degrees(0.3))


@pytest.mark.parametrize(
    ("name", "header", "value"),
    [
        ("a.sto", ["version=1", "inDegrees=false", "endheader"], 0.3),
        ("a.STO", ["version=1,,", "INDEGREES = Yes,,", "endheader,,"], math.degrees(0.3)),
        ("a.mot", ["version=1", "endheader"], 0.3),
        ("a.mot", ["datarows 2", "datacolumns 2", "range 0 0.1", "endheader"], math.degrees(0.3)),
        ("a.sto", ["Angles are in degrees.", "endheader"], math.degrees(0.3)),
        ("a.sto", ["Time, in seconds, comes first", "1 2 3", "endheader"], 0.3),
        ("a.csv", ["inDegrees=no"], 0.3),
        ("a.csv", ["version=1", "endheader"], 0.3),
        ("a.mot", ["Version two of the walk", "endheader"], math.degrees(0.3)),
    ],
)
@pytest.mark.parametrize("heading", ["q", "/jointset/pin/q/value", "pin/q/value", "/jointset/pin/q|value"])
def test_the_header_gives_the_unit(tmp_path, name, header, value, heading):
    assert tip(table(tmp_path, header, {heading: value}, name)) == pytest.approx(0.1182, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "header", "value", "words"),
    [
        ("a.sto", ["version=1", "endheader"], 17, "read as radians, since its header lacks .* to 974°"),
        ("a.sto", ["inDegrees=yes", "endheader"], 0.3, "read as degrees.* they may be radians"),
        ("a.sto", ["version=1", "Angles are in degrees.", "endheader"], 3, "although it also says"),
        ("a.mot", ["Angles are in radians.", "endheader"], 3.3, "although it also says"),
        ("a.csv", [], 0.3, "read as degrees, since it names no unit"),
        ("a.sto", ["inDegrees=true", "endheader"], 0.3, "OpenSim takes only `yes`"),
        ("a.mot", ["nRows=2", "inDegrees=no", "endheader"], 0.3, "OpenSim's tools take any .mot"),
    ],
)
def test_a_doubtful_unit_is_warned_of_in_an_analysis_and_a_search(tmp_path, name, header, value, words):
    path = table(tmp_path, header, {"q": value}, name)
    with pytest.warns(maegeri.MaegeriWarning, match=words):
        tip(path)
    stored = maegeri.load_job(maegeri.load_job(tracking(path)).to_dict())
    assert re.search(words, stored.input_warnings()[0])


def test_states_without_their_header_are_warned_of_until_they_name_a_unit(tmp_path):
    with pytest.warns(maegeri.MaegeriWarning, match="headed like OpenSim's states"):
        tip(table(tmp_path, [], {"/jointset/pin/q/value": [0.3, 3.5]}, "a.csv"))
    named = table(tmp_path, [], {"/jointset/pin/q/value (rad)": 0.3}, "a.csv")
    assert tip(named) == pytest.approx(0.1182, abs=1e-4)


def test_of_a_repeated_time_the_last_row_counts(tmp_path):
    with pytest.warns(maegeri.MaegeriWarning, match="line 11 repeats the time 0.1"):
        assert tip(FAULTS / "repeated_time.sto") == pytest.approx(0.4 * np.sin([0.1, 0.2, 0.3001]))
    (path := tmp_path / "twice.csv").write_text("time,mu\n0,0.4\n0,0.4\n0.05,0.4\n0.05,0.4\n")
    assert maegeri.simulate(PENDULUM, 0.1, path)["q"][-1] == pytest.approx(33.372, abs=0.05)


def test_odd_columns_matter_only_to_whoever_wants_them(tmp_path):
    (path := tmp_path / "ik.mot").write_text(
        "endheader\ntime\tq\t\tforce_vx\tforce_vx\tcop\t/forceset/q\n0 20\t1 2 nan 0\n0.1\t\t20\t1\t2\t3\t0\n"
    )
    assert tip(path) == pytest.approx(0.4 * math.sin(math.radians(20)))
    path.write_text(path.read_text().replace("\tq\t", "\tp\t").replace("cop", "q"))
    with pytest.raises(maegeri.InputError, match="line 3, column 'q': 'nan' is not a finite number"):
        tip(path)


@pytest.mark.parametrize(
    "source",
    [
        "dotted_controls.sto",
        "states_and_controls.sto",
        {"q": 0.3, "q_u": 0, "mu.input": 0.7, "mu.excitation": 0.4, "mu.activation": 0.9, "rod.pos_x": 2},
        {"/forceset/mu": 0.4, "/forceset/mu/normalized_tendon_force": 2, "lambda_cid4_p0": "nan"},
        {"/forceset/mu|excitation": 0.4, "/forceset/mu|activation": 0.9},
    ],
    ids=["CMC", "states", "SCONE", "Moco", "reporter"],
)
def test_excitations_are_found_among_other_columns(tmp_path, source):
    path = FAULTS / source if isinstance(source, str) else table(tmp_path, ["endheader"], source)
    assert maegeri.simulate(PENDULUM, 0.1, path, accuracy="fine")["q"][-1] == pytest.approx(33.372, abs=0.005)


def test_reserves_that_the_model_lacks_are_named_but_a_slip_is_refused(tmp_path):
    path = table(tmp_path, ["endheader"], {"mu.excitation": 1.00000001, "FX.excitation": -3})
    with pytest.warns(maegeri.MaegeriWarning, match="also drives FX"):
        assert maegeri.simulate(PENDULUM, 0.01, path)["mu/excitation"].max() == 1
    with pytest.raises(maegeri.InputError, match="Did you mean 'vasti'"):
        maegeri.simulate("leg6", 0.01, table(tmp_path, ["endheader"], {"soleus": 1, "vastii": 1}))
    with pytest.raises(maegeri.InputError, match=r"holds states, .* but no excitations"):
        maegeri.simulate(PENDULUM, 0.01, FAULTS / "states_in_radians.sto")


@needs_public
def test_a_result_of_scone_gives_its_pose_and_its_excitations():
    path = PUBLIC / "human0914" / "InitStateGait10.sto"
    headings, values = (line.split() for line in path.read_text().split("endheader\n")[1].splitlines()[:2])
    row = dict(zip(headings, map(float, values), strict=True))
    with warnings.catch_warnings(action="ignore"):
        driven = maegeri.simulate(MODELS["human0914"], row["time"] + 0.01, path)
        posed = maegeri.analyze(MODELS["human0914"], path)
    wanted = {name.replace(".", "/"): value for name, value in row.items() if name.endswith(".excitation")}
    used = {name: driven[name][-1] for name in wanted if name in driven}  # the model lacks four muscles
    assert (len(used), used.items() <= wanted.items(), max(used.values()) > 0) == (14, True, True)
    assert posed["body/pelvis/y"][0] == row["pelvis_ty"]
