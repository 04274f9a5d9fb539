"""Small studies of the thigh."""

import csv

from tests.support.samples import thigh_job

TARGET = "objective.0.target"
MASS = "overrides.bodies.thigh.mass.times"


def short_job(**changes):
    return thigh_job(**{"regions": [{"size": 32}] * 2, "stop": {"generations": 10}} | changes)


def small_study(**changes):
    return {"kind": "study", "job": short_job(), "vary": {TARGET: [10, 20]}} | changes


def figures(findings):
    """What must be the same however a study was run, from its `result.json`."""
    kept = (
        "values",
        "seed",
        "state",
        "outcome",
        "objective",
        "verified_objective",
        "measures",
        "evaluations",
    )
    return [{key: row[key] for key in kept} for row in findings["rows"]]


def table_in(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
