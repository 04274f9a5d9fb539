"""A job's `biped` key, and what it does to the names in the job. See docs/locomotion.md."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from maegeri.documents import Document, Location, reject, rejecting, require_known
from maegeri.errors import listed
from maegeri.gait.anatomy import Anatomy, Signed, anatomy_of
from maegeri.gait.muscle_groups import GROUPS, muscle_groups
from maegeri.model.changes import CHANGES, changed
from maegeri.model.model import Model
from maegeri.model.sides import SIDES, side_of, without_side
from maegeri.model.values import Name
from maegeri.optimization.biped.preparing import OUT_OF_THE_PLANE, prepared, require_a_free_pelvis
from maegeri.optimization.parameters import take_searched
from maegeri.simulation.setup import model_in

# The other groups only refine a gait, so their reflexes are left out of a model that lacks them.
_NEEDED = ("hamstrings", "glut_max", "iliopsoas", "vasti", "gastroc", "soleus", "tib_ant")
_Data = dict[str, Any]


class Biped(Document):
    """`planar` holds a model in its sagittal plane, and `free` coordinates are never held.

    `muscles` gives the heads of a group, without their sides, where their names are not the usual ones.
    """

    planar: bool = False
    muscles: dict[Name, list[Name]] = Field(default={})
    free: list[Name] = Field(default=[])


@dataclass(frozen=True)
class Fit:
    job: _Data  # in the model's own names
    prepared: Callable[[Model], Model]  # to be applied once all the job's other changes are in the model


def fit_to_model(job: Mapping[str, Any]) -> Fit:
    """`job` is plain data with every controller written out."""
    with rejecting(("biped",)):
        biped = Biped.parse({} if job["biped"] is True else job["biped"])
    # Overrides may name groups of muscles, so those must be known before the overrides can be applied.
    groups = _groups(_changed_model(job, ("as_millard", "add")), biped)
    fitted: _Data = {**job, "biped": None} | _with_own_overrides(job, groups)
    model = _changed_model(fitted, CHANGES)
    with rejecting(("model",)):
        anatomy = anatomy_of(model)
        require_a_free_pelvis(anatomy)
    for index, name in enumerate(biped.free):
        require_known(("biped", "free", index), "coordinate", name, model.coordinate_names)
    fitted |= _with_own_reflexes(job, model, anatomy, groups)
    fitted |= _with_own_start(job, anatomy, biped)
    fitted |= _with_own_bodies(job, anatomy)

    targets = {reflex.get("target") for reflex in _reflexes_of(fitted)}
    motors = [motor for motor in model.actuators if targets & {motor.name, without_side(motor.name)}]
    free = {*biped.free, *(motor.coordinate for motor in motors)}
    lacking = [group for group in GROUPS if _is_used(group, job) and not _is_used(group, fitted)]
    notes = [f"The model has no {listed(lacking)}, so those reflexes are left out."] if lacking else []
    return Fit(fitted, lambda final: prepared(final, anatomy, biped.planar, free, notes))


def _changed_model(job: Mapping[str, Any], keys: Iterable[str]) -> Model:
    """With its searched numbers at their means."""
    return changed(model_in(job), {key: take_searched(job.get(key), (key,), {}) for key in keys})


def _groups(model: Model, biped: Biped) -> dict[str, list[str]]:
    """The heads of each group, by its name with its side."""
    chosen: dict[str, list[str]] = {}
    for group, heads in biped.muscles.items():
        at: Location = ("biped", "muscles", group)
        require_known(at, "group", group, GROUPS)
        chosen |= {group + side: [] for side in SIDES}
        for index, head in enumerate(heads):
            meant = [
                name for name in model.muscle_names if head in (name, without_side(name)) and side_of(name)
            ]
            if not meant:
                require_known(
                    (*at, index), "muscle", head, map(without_side, filter(side_of, model.muscle_names))
                )
            for name in meant:
                chosen[group + side_of(name)].append(name)
    taken = {name for heads in chosen.values() for name in heads}
    return muscle_groups(name for name in model.muscle_names if name not in taken) | chosen


def _with_own_reflexes(
    job: Mapping[str, Any], model: Model, anatomy: Anatomy, groups: Mapping[str, list[str]]
) -> _Data:
    """Reflexes keep their usual names, and the encoding learns what those stand for."""
    if not _reflexes_of(job):
        return {}
    absent = {group for group in GROUPS if not all(groups.get(group + side) for side in SIDES)}
    if unnamed := [g for g in _NEEDED if g in absent and g + SIDES[0] not in groups and _is_used(g, job)]:
        reject(
            ("biped", "muscles"),
            f"No muscles have a usual name for {listed(unnamed)} on both sides. Name them, as in "
            f"`biped: {{muscles: {{{unnamed[0]}: [NAME, NAME]}}}}`, or give an empty list to go without. The "
            f"model has {listed(list(dict.fromkeys(map(without_side, model.muscle_names))))}.",
        )
    absent |= {without_side(name) for name in OUT_OF_THE_PLANE if name not in anatomy.coordinates}

    def kept(controller: Any) -> Any:
        if not _reflexes_in(controller):
            return controller
        fitting = [
            r for r in controller["reflexes"] if not (isinstance(r, Mapping) and _words_of(r) & absent)
        ]
        return {**controller, "reflexes": fitting}

    aliases = {usual: own for usual, own in anatomy.bodies.items() if usual != own}
    for usual, (own, sign) in anatomy.coordinates.items():
        if (own, sign) != (usual, 1):
            aliases[usual] = own if sign > 0 else f"-{own}"
    encoding = job["encoding"]
    found = {
        "groups": {name: heads for name, heads in groups.items() if heads not in ([], [name])},
        "aliases": aliases,
    }
    stated = {
        key: value | encoding[key] if isinstance(encoding.get(key), Mapping) else value
        for key, value in found.items()
    }
    controllers = [
        own
        for own in map(kept, encoding["controllers"])
        if not (isinstance(own, Mapping) and own.get("reflexes") == [])
    ]
    return {"encoding": {**encoding, **stated, "controllers": controllers}}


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


def _with_own_overrides(job: Mapping[str, Any], groups: Mapping[str, list[str]]) -> _Data:
    """What is said of a group is said of each of its heads."""
    overrides = job.get("overrides")
    if not isinstance(overrides, Mapping) or not isinstance(overrides.get("muscles"), Mapping):
        return {}
    muscles: _Data = {}
    for name, change in overrides["muscles"].items():
        meant = [sided for sided in groups if name in (sided, without_side(sided))]
        heads = [head for sided in meant for head in groups[sided]]
        # Under its own name a searched number stays one number for both sides.
        muscles |= dict.fromkeys(heads if heads != meant else [name], change)
    return {"overrides": {**overrides, "muscles": muscles}}


def _is_used(group: str, job: Mapping[str, Any]) -> bool:
    return any(group in _words_of(reflex) for reflex in _reflexes_of(job))


def _words_of(reflex: Mapping[str, Any]) -> set[str]:
    """Of its target and its sensor, without their sides."""
    return {without_side(word) for key in ("target", "sensor") for word in str(reflex.get(key)).split(".")}


def _reflexes_of(job: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    encoding = job.get("encoding")
    controllers = encoding.get("controllers") if isinstance(encoding, Mapping) else None
    return (
        [reflex for own in controllers for reflex in _reflexes_in(own)]
        if isinstance(controllers, list)
        else []
    )


def _reflexes_in(controller: Any) -> list[Mapping[str, Any]]:
    reflexes = controller.get("reflexes") if isinstance(controller, Mapping) else None
    return (
        [reflex for reflex in reflexes if isinstance(reflex, Mapping)] if isinstance(reflexes, list) else []
    )
