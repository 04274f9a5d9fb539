"""What is done to a job's plain data before it is checked. What makes no sense is left for the checks."""

from collections.abc import Mapping
from typing import Any

from maegeri.documents import Location
from maegeri.model.changes import CHANGES, changed
from maegeri.optimization.biped.fitting import fit_to_model
from maegeri.optimization.draws import with_drawn_model
from maegeri.optimization.parameters import (
    Searched,
    model_parameters,
    name_at,
    sorting_key,
    take_searched,
    with_distinct_names,
)
from maegeri.optimization.reflexes.controller import controllers_in, with_preset
from maegeri.simulation.setup import model_in

_USUAL_FALL = 0.85
_CONTROLLERS = ("encoding", "controllers")
_Data = dict[str, Any]


def gathered(job: Mapping[str, Any]) -> _Data:
    """With its presets written out, fitted to its model, and its searched and drawn numbers listed apart."""
    data = _with_presets(_with_usual_fall(job))
    if data.get("biped") in (None, False):
        return with_drawn_model(_with_parameters(data))
    fit = fit_to_model(data)
    data = with_drawn_model(_with_parameters(fit.job))
    return data | dict.fromkeys(CHANGES) | {"model": fit.prepared(changed(model_in(data), data))}


def _with_usual_fall(job: Mapping[str, Any]) -> _Data:
    named = job["objectives"] if isinstance(job.get("objectives"), Mapping) else {}
    sums = [terms for terms in (job.get("objective"), *named.values()) if isinstance(terms, list)]
    terms = [term for terms in sums for term in terms]
    stays_up = any(isinstance(term, Mapping) and term.get("kind") in ("gait", "balance") for term in terms)
    return {"fall": _USUAL_FALL, **job} if stays_up else dict(job)


def _with_presets(job: _Data) -> _Data:
    if not (controllers := controllers_in(job)):
        return job
    whole = [with_preset(own, (*_CONTROLLERS, index)) for index, own in enumerate(controllers)]
    return job | {"encoding": {**job["encoding"], "controllers": whole}}


def _with_parameters(job: _Data) -> _Data:
    """Each searched number gives way to its mean, and joins the job's `parameters`."""
    job = dict(job)
    own: dict[Location, Searched] = {}
    if controllers := controllers_in(job):
        job["encoding"] = {**job["encoding"], "controllers": take_searched(controllers, _CONTROLLERS, own)}
    if isinstance(initial := job.get("initial"), Mapping):
        job["initial"] = {key: take_searched(value, ("initial", key), own) for key, value in initial.items()}
    # Sorted, so that the order in which keys were written does not change the genome.
    found = [
        own[at].to_dict() | {"name": name_at(job, at), "places": [{"path": at, "value": own[at].mean}]}
        for at in sorted(own, key=sorting_key)
    ]
    of_a_stored_job = job.get("parameters", [])
    found += of_a_stored_job if isinstance(of_a_stored_job, list) else [of_a_stored_job]
    if any(map(job.get, CHANGES)):
        of_model: dict[Location, Searched] = {}
        changes = {key: take_searched(job.get(key), (key,), of_model) for key in CHANGES}
        job |= changes | {"model": model_in(job)}
        found += model_parameters(job["model"], changes, of_model)
    return job | {"parameters": with_distinct_names(found)}
