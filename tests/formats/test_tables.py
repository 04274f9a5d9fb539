import re

import numpy as np
import pytest

import maegeri

CLEAN = "time,vasti,rectus_femoris\n0,1,0\n0.05,0.85,1\n0.1,0,0.9\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
pytestmark = pytest.mark.filterwarnings("ignore:.*(has no column for|is ignored)")


def simulate_file(tmp_path, content, name="table.csv", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return maegeri.simulate("leg6", 0.15, path, **options)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        ("Übung für das Knie\r\n" + SEMICOLONS.replace("\n", "\r\n")).encode("cp1252"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        CLEAN.upper(),
        CLEAN.replace("time", "Time (s)").replace("rectus_femoris", "Rectus Femoris"),
        "Excitation over time, trial 3,\nTime,12:30,\n2026,,\n,,\n" + CLEAN,
        CLEAN.replace("\n", ",,\n,,,,\n\n"),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        ",time,vasti,rectus_femoris\n0,0,1,0\n1,0.05,0.85,1\n2,0.1,0,0.9",
        "time,vasti,rectus_femoris\n(ms),%,-\n0,100,0\n50,85,1\n100,0,0.9\n",
        "time,Remarks,vasti,rectus_femoris\n0,,1,0\n0.05,trial 2,0.85,1\n0.1,ok,0,0.9\n",
        "time,vasti,rectus_femoris\ns,%,0-1\n0,100%,0\n0.05,85%,1\n0.1,0%,0.9\n",
        "notes,time,vasti,rectus_femoris\n2,0,1,0\n#1 burst,0.05,0.85,1\nrest time,0.1,0,0.9\n",
        "Time (msec),vasti,rectus_femoris\n# time in ms\n0,1,0\n50,0.85,1\n100,0,0.9\n",
        "# " + CLEAN + "# the end\n",
        '"time","vasti","rectus_femoris"\n"0","1","0"\n"0,05","0,85","1"\n"0,1","0","0,9"\n',
        "rectus_femoris,time [ms],vasti\n0%,0,100%\n100%,50,85%\n90%,1E+02,0%\n",
        '"controls"\n"endheader"\n' + re.sub(r"([\w.]+)", r'"\1"', CLEAN).replace(",", "\t"),
        "controls\nversion=1\nnRows=99\ninDegrees=no\nendheader\n" + CLEAN.replace(",", "\t"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    motion = simulate_file(tmp_path, content)
    expected = maegeri.simulate(
        "leg6", 0.15, {"time": [0, 0.05, 0.1], "vasti": [1, 0.85, 0], "rectus_femoris": [0, 1, 0.9]}
    )
    assert motion["vasti/excitation"][[0, 49, 50, 99, 100, 150]].tolist() == [1, 1, 0.85, 0.85, 0, 0]
    np.testing.assert_array_equal(motion["knee"], expected["knee"])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "no header line with a `time` column"),
        (b"PK\x03\x04" + bytes(range(256)), "no header line"),
        ("time,vasti\n", "no rows below the header"),
        ("time,vasty\n0,1\n", "Unknown muscle 'vasty'. Did you mean 'vasti'?"),
        ("time,vasti,VASTI\n0,1,1\n", "both 'vasti' and 'VASTI'"),
        ("time,vasti,vasti\n0,1,1\n", "appears twice"),
        ("time,vasti\n0,1\n0.1,NaN\n", "line 3, column 'vasti': 'NaN' is not a finite number"),
        ("time,vasti\n0,1\n0.1,\n", "line 3, column 'vasti': the cell is empty"),
        ("time,vasti\n0,1\n\n0.1,80\n", "line 4, column 'vasti': 80 is not from 0 to 1"),
        ("time,vasti\n#DIV/0!,1\n0.1,0\n", "line 2, column 'time': '#DIV/0!' is not a finite number"),
        ("time,vasti\n0,0\n#N/A,1\n", "line 3, column 'time': '#N/A' is not a finite number"),
        ("time,vasti\n0,on\n0.1,off\n", "the column 'vasti' holds text or nothing"),
        (
            "Time (ms);vasti\n0;0\n1.000;1\n2.000;0\n",
            "a decimal mark or a thousands separator ('1.000' on line 3)",
        ),
        ("Time (min),vasti\n0,1\n", "time is in 'min'"),
        ("time,vasti\n% cycle,-\n0,1\n", "time is in '% cycle'"),
        ("time,vasti\n0.1,1\n0,1\n", "line 3: time should increase"),
        ("time,vasti\n0,1\n0,05,0,9\n", "commas used both as separators and in numbers"),
        ("time;vasti\n0.5;1\n1,000;1\n", "both points and commas"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, content, words):
    with pytest.raises(maegeri.InputError, match=re.escape(words)):
        simulate_file(tmp_path, content)


@pytest.mark.parametrize("interpolate", [False, True])
def test_missing_muscles_and_a_late_start_are_at_rest_and_warned_of(tmp_path, interpolate):
    with pytest.warns(maegeri.MaegeriWarning) as caught:
        motion = simulate_file(tmp_path, "time,vasti\n0.1,1\n", interpolate=interpolate)
    assert [re.search("no column for hamstrings|starts at 0.1 s", str(w.message))[0] for w in caught] == [
        "no column for hamstrings",
        "starts at 0.1 s",
    ]
    assert motion["vasti/excitation"][[0, 99, 100]].tolist() == [0, 0, 1]
    assert motion["vasti/activation"][99] < 1e-9 < motion["vasti/activation"][120]


@pytest.mark.parametrize("name", ["motion.csv", "motion.STO"])
def test_a_saved_motion_can_drive_a_simulation(tmp_path, name):
    first = simulate_file(tmp_path, CLEAN, accuracy="fine")
    first.save(tmp_path / name)
    np.testing.assert_allclose(
        maegeri.simulate("leg6", 0.15, tmp_path / name, accuracy="fine")["knee"], first["knee"]
    )


def test_a_motor_without_a_column_is_at_rest_even_if_its_range_excludes_that():
    motor = {"name": "motor", "coordinate": "hip", "range": [0.2, 1], "gain": 50}
    with pytest.warns(maegeri.MaegeriWarning, match="no column for motor"):
        motion = maegeri.simulate("thigh", 0.1, {"rectus_femoris": 0}, add={"actuators": [motor]})
    assert not motion["motor/excitation"].any()
