"""The routes that serve the pages: previews, the quick view, the lists' search and a job as it was asked."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.gait import example
from tests.support.gait_lab import GAIT2392
from tests.support.public import needs_public
from tests.support.samples import HOLD, kick_job, small_job

MISTAKES = {
    "duration": {"duration": -1},
    "seed": {"seed": "6-"},
    "acuracy": {"acuracy": "fine"},
    "initial.hipp": {"initial": {"hipp": 3}},
    "objective[1].coordinate": {
        "objective": [HOLD | {"window": [0.4, 0.5]}, HOLD | {"coordinate": "x", "window": None}]
    },
    "stop.generations": {"stop": {"generations": 0}},
    "overrides.muscles.none": {"overrides": {"muscles": {"none": {}}}},
}
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2) | st.text("ab.-", max_size=3),
    lambda below: (
        st.lists(below, max_size=2) | st.dictionaries(st.sampled_from(["name", "static", "markers"]), below)
    ),
    max_leaves=4,
)
KEYS = [
    "model",
    "drop",
    "objective",
    "encoding",
    "job",
    "trials",
    "trial",
    "subject",
    "labels",
    "markers",
    "up",
    "units",
]


def preview(server, job, query=""):
    return server.http.post(f"/v1/previews{query}", json=job).raise_for_status().json()


@given(st.sets(st.sampled_from(list(MISTAKES)), max_size=4))
def test_every_mistake_is_found_and_no_other(server, made):
    job = kick_job()
    for name in made:
        job |= MISTAKES[name]
    found = preview(server, job)
    assert sorted(error["field"] for error in found["errors"]) == sorted(made)
    assert found["model"]["bodies"] == ["thigh", "shank", "foot"]


@given(
    st.sampled_from(["search", "study", "lab", "ik"]),
    st.dictionaries(st.sampled_from(KEYS), JUNK, max_size=3),
)
def test_an_unfinished_document_gets_its_faults(server, kind, keys):
    assert preview(server, {"kind": kind, "model": "thigh"} | keys)["errors"]


def test_the_start_is_the_jobs_own_with_its_loops_closed(server):
    [thigh] = preview(server, small_job(initial={"hip": 60}))["scene"]["bodies"][1:]
    assert thigh["rotations"] == [pytest.approx([0, 0, 0.5, np.sqrt(0.75)], abs=1e-4)]
    bodies = {body["name"]: body for body in preview(server, example("pedalling"))["scene"]["bodies"]}
    pedal = np.add(
        bodies["crank"]["positions"][0], [0.17 * np.sin(np.pi / 3), 0.17 * np.cos(np.pi / 3), 0.0835]
    )
    assert np.linalg.norm(pedal - bodies["foot_r"]["positions"][0]) == pytest.approx(
        np.hypot(0.13, 0.06), abs=1e-3
    )


def test_a_finished_job_has_its_verified_objective_its_request_and_a_quick_view(server):
    job = small_job(
        name="100%_sure", accuracy="fast", overrides={"muscles": {"all": {"max_force": {"times": 2}}}}
    )
    other = server.submit(small_job(name="100 is sure"))
    result = server.result(server.submit(job))
    [listed] = server.http.get("/v1/jobs", params={"search": "0%_SURE search"}).json()["items"]
    assert listed["id"] == result["id"] != other
    assert listed["verified_objective"] == result["best"]["verified_objective"] != listed["best_objective"]
    assert server.http.get(f"/v1/jobs/{result['id']}").json()["asked"] == job
    quick, whole = (server.get(result["id"], route) for route in ("live", "view"))
    assert (quick["scene"], quick["summary"]) == (whole["scene"], whole["summary"])
    resumed = server.http.post(f"/v1/jobs/{result['id']}/resume", json={"stop": {"seconds": 600}}).json()
    assert resumed["verified_objective"] is None
    server.http.delete(f"/v1/jobs/{result['id']}")


@needs_public
def test_opensims_setups_are_told_apart_and_a_bad_trial_is_not_called_missing(server):
    names = {
        "subject01_Setup_Scale.xml": "scale setup",
        "subject01_Setup_IK.xml": "weights",
        GAIT2392.walk: "trial",
    }
    uploads = [
        server.http.post(f"/v1/files?name={name}", content=Path(GAIT2392.path(name)).read_bytes()).json()
        for name in names
    ]
    assert [upload["kind"] for upload in uploads] == list(names.values())
    errors = preview(server, {"kind": "ik", "model": "leg9", "trial": [uploads[-1]["id"]] * 2})["errors"]
    assert [error["field"] for error in errors] == ["trial[0]"]
