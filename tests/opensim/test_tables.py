"""Tables and recordings, against OpenSim's own readers."""

import numpy as np
import opensim as osim
import pytest
from hypothesis import given
from hypothesis import strategies as st

import maegeri
from maegeri.formats.table import read_table
from tests.support.public import PUBLIC, needs_public
from tests.support.samples import FAULTS


def assert_as_opensim_reads(path):
    ours, theirs = read_table(path.read_bytes(), path.name), osim.Storage(str(path))
    assert ours.angle_unit.in_degrees == theirs.isInDegrees() or ours.angle_unit.is_doubtful
    labels, times = theirs.getColumnLabels(), osim.ArrayDouble()
    assert list(ours.columns) == [labels.get(k) for k in range(1, labels.getSize())]
    theirs.getTimeColumn(times)
    assert ours.times.tolist() == [times.get(row) for row in range(times.getSize())]
    for place, values in enumerate(ours.columns.values()):
        theirs.getDataColumn(place, column := osim.ArrayDouble())
        assert values.tolist() == [column.get(row) for row in range(column.getSize())]


@needs_public
def test_every_public_table():
    paths = [*PUBLIC.rglob("*.mot"), *PUBLIC.rglob("*.sto")]
    assert len(paths) >= 10
    for path in paths:
        assert_as_opensim_reads(path)
        assert not read_table(path.read_bytes(), path.name).angle_unit.is_doubtful


@pytest.mark.parametrize("name", ["states_in_radians", "radians_in_words", "repeated_time"])
def test_the_odd_tables(name):
    assert_as_opensim_reads(FAULTS / f"{name}.sto")


@given(
    st.sampled_from([".sto", ".mot"]),
    st.sampled_from(["", "version=1", "version=3\nDataType=double"]),
    st.sampled_from(
        ["", "inDegrees=yes", "inDegrees=no", "inDegrees=Y", "inDegrees=false", "inDegrees=true"]
    ),
    st.sampled_from(["", "Angles are in degrees.", "Angles are in radians."]),
)
def test_the_rule_for_degrees(tmp_path, suffix, version, flag, words):
    header = "\n".join(filter(None, ["title", version, "nRows=2", "nColumns=2", words, flag, "endheader"]))
    (path := tmp_path / f"table{suffix}").write_text(f"{header}\ntime\tq\n0\t1\n1\t2\n")
    assert_as_opensim_reads(path)


@needs_public
@pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
def test_every_public_recording():
    paths = list(PUBLIC.rglob("*.trc"))
    assert len(paths) >= 7
    for path in paths:
        ours, theirs = maegeri.read_markers(path), osim.TimeSeriesTableVec3(str(path))
        metres = {"mm": 1e-3, "m": 1}[theirs.getTableMetaDataString("Units")]
        flat = theirs.flatten()  # which must outlive the view of its matrix
        positions = flat.getMatrix().to_numpy().reshape(theirs.getNumRows(), -1, 3) * metres
        positions[~positions.any(axis=2)] = np.nan  # where a gap is written as zeros
        assert ours.labels == list(theirs.getColumnLabels())
        assert ours.times.tolist() == list(theirs.getIndependentColumn())
        np.testing.assert_allclose(ours.positions, positions, rtol=1e-12)


def test_opensim_reads_a_mot_file(tmp_path):
    motion = maegeri.simulate("leg6", 0.15, initial={"hip": 20})
    motion.save(tmp_path / "motion.mot")
    table = osim.TimeSeriesTable(str(tmp_path / "motion.mot"))
    assert table.getColumnLabels() == ("hip", "knee", "ankle")
    assert table.getTableMetaDataAsString("inDegrees") == "yes"
    np.testing.assert_allclose(table.getIndependentColumn(), motion["time"])
    np.testing.assert_allclose(table.getDependentColumn("knee").to_numpy(), motion["knee"], rtol=1e-9)
