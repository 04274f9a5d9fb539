"""A job's `biped` key, and what it does to the names in the job. See docs/how-to/own-walker.md."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from pydantic import Field

from maegeri.documents import Document, rejecting, require_known
from maegeri.errors import listed
from maegeri.gait.anatomy import OUT_OF_THE_PLANE, Anatomy, Signed, anatomy_of
from maegeri.model.changes import CHANGES, changed
from maegeri.model.library import builtin_document
from maegeri.model.model import Model
from maegeri.model.sides import without_side
from maegeri.model.values import Name
from maegeri.optimization.biped.calibrating import calibration
from maegeri.optimization.biped.preparing import prepared, require_a_free_pelvis
from maegeri.optimization.biped.wiring import Groups, groups_of, wired
from maegeri.optimization.parameters import take_searched
from maegeri.simulation.setup import model_in

_Data = dict[str, Any]


class Biped(Document):
    """How a gait job is fitted to a two-legged model with other names, joints and muscles."""

    planar: bool = False
    """If true, a spatial model is locked in its sagittal plane."""

    written_for: Literal["walker", "walker2d", "walker3d"] | None = None
    """The built-in model whose muscles the reflexes assume, from which they are scaled to this model's
    strengths and lengths. Without it they are not scaled.
    """

    muscles: dict[Name, list[Name]] = Field(default={})
    """By group, such as `soleus`, the names of its heads without their sides, in place of the usual ones. An
    empty list goes without that group.
    """

    free: list[Name] = Field(default=[])
    """The coordinates that the fit neither locks nor gives a limit."""


@dataclass(frozen=True)
class Fit:
    job: _Data  # in the model's own names
    prepared: Callable[[Model], Model]  # to be applied once all the job's other changes are in the model


def fit_to_model(job: Mapping[str, Any]) -> Fit:
    """`job` is plain data with every controller written out."""
    with rejecting(("biped",)):
        biped = Biped.parse({} if job["biped"] is True else job["biped"])
    # Overrides may name groups of muscles, so those must be known before the overrides can be applied.
    as_built = _changed_model(job, ("as_millard", "add"))
    groups = groups_of(as_built, biped.muscles)
    fitted: _Data = {**job, "biped": None} | _with_own_muscles(job, groups)
    model = _changed_model(fitted, CHANGES)
    with rejecting(("model",)):
        anatomy = anatomy_of(model)
        require_a_free_pelvis(anatomy)
    for index, name in enumerate(biped.free):
        require_known(("biped", "free", index), "coordinate", name, model.coordinate_names)
    # An override is the user's experiment, which the scaling of the reflexes must not undo.
    scales = calibration(as_built, anatomy, groups, _built_in(biped.written_for)) if biped.written_for else {}
    wiring = wired(job, model, anatomy, groups, scales)
    fitted |= {"encoding": wiring.encoding} if wiring.targets else {}
    fitted |= _with_own_start(job, anatomy, biped)
    fitted |= _with_own_bodies(job, anatomy)

    motors = [motor for motor in model.actuators if wiring.targets & {motor.name, without_side(motor.name)}]
    free = {*biped.free, *(motor.coordinate for motor in motors)}
    notes = (
        [f"The model has no {listed(wiring.lacking)}, so those reflexes are left out."]
        if wiring.lacking
        else []
    )
    return Fit(fitted, partial(prepared, anatomy=anatomy, planar=biped.planar, free=free, notes=notes))


def _built_in(name: str) -> Model:
    return Model.parse(builtin_document(name))


def _changed_model(job: Mapping[str, Any], keys: Iterable[str]) -> Model:
    """With its searched numbers at their means."""
    return changed(model_in(job), {key: take_searched(job.get(key), (key,), {}) for key in keys})


def _with_own_start(job: Mapping[str, Any], anatomy: Anatomy, biped: Biped) -> _Data:
    if not isinstance(job.get("initial"), Mapping):
        return {}
    initial = {}
    for key, value in job["initial"].items():
        usual, slash, word = str(key).partition("/")
        is_optional = usual in OUT_OF_THE_PLANE
        if is_optional and (biped.planar or usual not in anatomy.coordinates):
            continue
        own, sign = anatomy.coordinates.get(usual, Signed(usual, 1))
        initial[own + slash + word] = value if sign > 0 else _negated(value)
    return {"initial": initial}


def _negated(value: Any) -> Any:
    """A number or a searched one. Anything else is left for parsing to refuse."""
    if isinstance(value, Mapping):
        return {key: _negated(part) if key in ("mean", "bounds") else part for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_negated(end) for end in reversed(value)]
    return -value if type(value) in (int, float) else value


def _with_own_bodies(job: Mapping[str, Any], anatomy: Anatomy) -> _Data:
    disturbances = job.get("disturbances")
    if not isinstance(disturbances, Mapping) or not isinstance(disturbances.get("pushes"), list):
        return {}

    def on_its_own_body(push: Any) -> Any:
        is_usual = isinstance(push, Mapping) and str(push.get("body")) in anatomy.bodies
        return {**push, "body": anatomy.bodies[push["body"]]} if is_usual else push

    return {"disturbances": {**disturbances, "pushes": list(map(on_its_own_body, disturbances["pushes"]))}}


def _with_own_muscles(job: Mapping[str, Any], groups: Groups) -> _Data:
    """In its `overrides`, and in the draws of its model, which are written like those."""
    own = {"overrides": _of_each_head(job.get("overrides"), groups)}
    if isinstance(draws := job.get("draws"), Mapping):
        own["draws"] = {**draws, "model": _of_each_head(draws.get("model"), groups)}
    return own


def _of_each_head(overrides: Any, groups: Groups) -> Any:
    """What is said of a group is said of each of its heads."""
    if not isinstance(overrides, Mapping) or not isinstance(overrides.get("muscles"), Mapping):
        return overrides
    muscles: _Data = {}
    for name, change in overrides["muscles"].items():
        meant = [sided for sided in groups if name in (sided, without_side(sided))]
        heads = [head for sided in meant for head in groups[sided]]
        # Under its own name a searched number stays one number for both sides.
        muscles |= dict.fromkeys(heads if heads != meant else [name], change)
    return {**overrides, "muscles": muscles}
