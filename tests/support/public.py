"""Other people's models and recordings, which are read in place beside the checkout."""

import csv
import re

import numpy as np
import pytest

from tests.support.samples import ROOT

PUBLIC = ROOT.parent / "shared" / "data" / "public"
MODELS = {
    "arm26": PUBLIC / "arm26" / "arm26.osim",
    "gait10dof18musc": PUBLIC / "gait10dof18musc" / "gait10dof18musc.osim",
    "human0914": PUBLIC / "human0914" / "Human0914.osim",
    "gait2392": PUBLIC / "gait2392" / "subject01_simbody.osim",
}
RAJAGOPAL = PUBLIC / "rajagopal" / "Rajagopal2016.osim"
WALKERS = {
    "Human0914": ("gait", MODELS["human0914"]),
    "H0918v3": ("gait", PUBLIC / "walkers" / "H0918v3.osim"),
    "2D_gait": ("gait", PUBLIC / "walkers" / "2D_gait.osim"),
    "gait1018": ("gait", PUBLIC / "components" / "gait1018.osim"),
    "H1922": ("gait_3d", PUBLIC / "walkers" / "H1922_osim3.osim"),
    "H1922, adapted": ("gait_3d", PUBLIC / "walkers" / "H1922_adapted.json"),
}
"""Each with the example that suits it."""
needs_public = pytest.mark.skipif(not PUBLIC.is_dir(), reason="../shared/data/public is not here")


def reference(folder, name):
    """The columns of one of OpenSim's answers."""
    with (PUBLIC / folder / f"ref_{name}.csv").open() as file:
        headings, *rows = csv.reader(file)
    columns = dict(zip(headings, zip(*rows, strict=True), strict=True))
    return {key: list(cells) if key == "muscle" else np.array(cells, float) for key, cells in columns.items()}


EVERY_MODEL = sorted(PUBLIC.glob("*/*.osim"))
_LIFTED = 1.5  # metres of the pelvis, at which the feet clear any floor


def ready_to_fall(source, path, pelvis_height=_LIFTED):
    """A copy that both engines can simulate: without custom controllers, and lifted if it has contacts."""
    text = source.read_text(errors="replace")
    text = re.sub(r"<ToyReflexController.*?</ToyReflexController>", "", text, flags=re.DOTALL)
    height = re.search(r'(<Coordinate name="pelvis_ty">).*?(</Coordinate>)', text, re.DOTALL)
    if height and "<ContactSphere" in text:
        text = text.replace(
            height[0], f"{height[1]}<default_value>{pelvis_height}</default_value>{height[2]}"
        )
    path.write_text(text)
    return path


def half_stride_job(**changes):
    """Tracks the recorded half stride of 2D_gait, with its forces."""
    folder = PUBLIC / "walkers"
    recordings = {"motion": folder / "referenceCoordinates.sto", "forces": folder / "referenceGRF.sto"}
    return {
        "model": folder / "2D_gait.osim",
        "duration": 0.47,
        "encoding": {"kind": "spline", "points": 8},
        "objective": [
            {"kind": "track", **recordings, "start_as_recorded": True},
            {"kind": "effort", "weight": 0.2},
            {"kind": "periodic", "symmetric": True, "weight": 0.05},
        ],
        "regions": [{"strategy": "cma", "size": 64}],
        "stop": {"evaluations": 100_000},
    } | changes
