"""Looking at a job before it is submitted: all its faults at once, its model, and how it would start."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from maegeri.documents import check_size
from maegeri.documents.mending import Mended, mended
from maegeri.errors import Fault, InputError
from maegeri.ik.marker_sets import MarkerSet, marker_set_named
from maegeri.lab.matching import Chosen, Matching, matching_of
from maegeri.model.model import Model
from maegeri.model.outline import ModelOutline, outline_of
from maegeri.names.resolving import parse_resolved, resolve
from maegeri.names.uploads import UploadedSources
from maegeri.optimization.job import Job
from maegeri.optimization.kind import SearchKind
from maegeri.optimization.view.start import starting_movement, starting_pose
from maegeri.queue.registry import kind_name_in, kind_named
from maegeri.report.scene import Scene
from maegeri.report.staging import still_scene
from maegeri.store.database import Database
from maegeri.study.job import Study
from maegeri_api.access import Called
from maegeri_api.bodies import Body, Sent
from maegeri_api.desks import Sort
from maegeri_api.errors import FieldError, failures
from maegeri_api.results import json_response

router = APIRouter(prefix="/v1", tags=["Jobs"])
Data = Mapping[str, Any]
# What cannot be at fault itself, and lets the rest of a search be checked.
_ANY_OBJECTIVE = [{"kind": "effort"}]
_STAND_INS: dict[str, Any] = {
    "encoding": {"kind": "linear", "points": 2},
    "objective": _ANY_OBJECTIVE,
    "objectives": {"first": _ANY_OBJECTIVE, "second": _ANY_OBJECTIVE},
}
_SHORT, _LONGEST = 1, 300  # seconds that stand in for a duration


@dataclass(frozen=True)
class Preview:
    """What can be said of a job's document without running it."""

    errors: list[FieldError] = field(default_factory=list)
    """Its faults. Unlike a refusal, this goes on past the first."""
    warnings: list[str] = field(default_factory=list)
    """What is doubtful, though the job would be accepted."""
    model: ModelOutline | None = None
    """The names in its model, if that can be read."""
    scene: Scene | None = None
    """The model at the start with its targets, or beside the markers of the first recording."""
    recording: Matching | None = None
    """For a job with recordings, how the first one's labels, axis and unit fit the model."""


@router.post("/previews", response_model=Preview, responses=failures(413, 415, 429))
async def preview_job(
    caller: Called,
    body: Sent,
    play: Annotated[
        bool, Query(description="Simulate a search's start, with searched numbers at their means.")
    ] = False,
) -> Response:
    """Checks the same document as `POST /v1/jobs` takes, even an unfinished one, and stores nothing."""
    return await caller.compute(Sort.PREVIEWS, partial(_respond, body, caller.database, play))


def _respond(body: Body, database: Database, play: bool) -> Response:
    data = body.document()
    check_size(data)
    if not isinstance(data, Mapping):
        raise InputError("A job is a mapping of keys to values.")
    kind = kind_named(kind_name_in(data))
    sources = UploadedSources(database)
    if kind.document is Job:
        return json_response(_of_a_search(data, sources, play))
    if kind.document is Study:
        return json_response(_of_a_study(data, sources))
    return json_response(_of_recordings(data, sources))


def _of_a_search(data: Data, sources: UploadedSources, play: bool) -> Preview:
    model = _model_in(data, sources)
    data = _with_model(data, model)
    job, faults = _mended_search(data, sources)
    preview = _of_the_model(model, faults)
    if job is None:
        return preview
    try:
        if play and not faults:
            SearchKind().check(job)
        scene = starting_movement(job) if play and not faults else starting_pose(job)
        warnings = [] if faults else job.input_warnings()
    except InputError as error:
        return _of_the_model(model, [*faults, *error.faults])
    return replace(preview, warnings=warnings, model=outline_of(job.model), scene=scene)


def _mended_search(data: Data, sources: UploadedSources) -> Mended[Job]:
    """Without a valid duration, only those faults count that a short and a long one both have."""
    parse = partial(parse_resolved, Job, sources=sources)
    job, faults = mended(parse, data, _STAND_INS | {"duration": _SHORT})
    if not any(fault.field == "duration" for fault in faults):
        return Mended(job, faults)
    _, if_long = mended(parse, data, _STAND_INS | {"duration": _LONGEST})
    return Mended(job, [fault for fault in faults if fault in if_long])


def _of_a_study(data: Data, sources: UploadedSources) -> Preview:
    job = data.get("job")
    of_job = _of_a_search(job, sources, play=False) if isinstance(job, Mapping) else Preview()
    _, faults = mended(partial(parse_resolved, Study, sources=sources), data, {})
    in_job = [FieldError(field=f"job.{error.field}", message=error.message) for error in of_job.errors]
    return replace(of_job, errors=[*_field_errors(faults), *in_job])


def _of_recordings(data: Data, sources: UploadedSources) -> Preview:
    kind = kind_named(kind_name_in(data))
    model = _model_in(data, sources)

    def checked(document: Data) -> list[str]:
        return kind.check(parse_resolved(kind.document, document, sources))

    warnings, faults = mended(checked, _with_model(data, model), {})
    preview = replace(_of_the_model(model, faults), warnings=warnings or [])
    # Whatever keeps the recording from being matched is among the faults already.
    with contextlib.suppress(InputError):
        if model and (name := _first_recording(data)):
            capture = sources.capture(name, _text_in(data, "units"))
            matching, scene = matching_of(model, capture, _chosen_in(data, sources))
            return replace(preview, recording=matching, scene=scene)
    return preview


def _model_in(data: Data, sources: UploadedSources) -> Model | None:
    """Less what is dropped from it. It is read once, however often the rest is parsed."""
    with contextlib.suppress(InputError):
        model = resolve({key: data.get(key) for key in ("model", "drop")}, {"model": "model"}, sources)[
            "model"
        ]
        return model if isinstance(model, Model) else Model.parse(model)
    return None


def _with_model(data: Data, model: Model | None) -> Data:
    return {**data, "model": model, "drop": None} if model else data


def _of_the_model(model: Model | None, faults: list[Fault]) -> Preview:
    preview = Preview(errors=_field_errors(faults))
    return replace(preview, model=outline_of(model), scene=still_scene(model, {})) if model else preview


def _field_errors(faults: list[Fault]) -> list[FieldError]:
    return [FieldError(**fault._asdict()) for fault in faults]


def _first_recording(data: Data) -> str | None:
    """A lab's static trial, or else the first trial."""
    trials = data.get("trials", data.get("trial"))
    first = trials[0] if isinstance(trials, list) and trials else trials
    own = first if isinstance(first, str) else _text_in(first, "markers")
    return _text_in(data.get("subject"), "static") or own


def _chosen_in(data: Data, sources: UploadedSources) -> Chosen:
    marker_set = marker_set_named(data.get("markers"), sources)
    given = data.get("labels")
    # A label that is refused is still matched, so that the list in which to mend it stays.
    labels = {name: str(label) for name, label in given.items()} if isinstance(given, Mapping) else {}
    subject = _text_in(data, "subject") or _text_in(data.get("subject"), "name")
    return Chosen(MarkerSet.parse(marker_set) if marker_set else None, labels, subject, _text_in(data, "up"))


def _text_in(data: Any, key: str) -> str | None:
    value = data.get(key) if isinstance(data, Mapping) else None
    return value if isinstance(value, str) else None
