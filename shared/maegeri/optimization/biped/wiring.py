"""Wiring reflexes that are written in the usual names to a model's own muscles, joints and bodies."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from maegeri.documents import Location, reject, require_known
from maegeri.errors import listed
from maegeri.gait.anatomy import OUT_OF_THE_PLANE, Anatomy
from maegeri.gait.muscle_groups import GROUPS, muscle_groups
from maegeri.model.model import Model
from maegeri.model.sides import SIDES, side_of, without_side
from maegeri.optimization.reflexes.controller import controllers_in

Groups = Mapping[str, list[str]]
"""The heads of each group of muscles, by its name with its side."""
# The other groups only refine a gait, so their reflexes are left out of a model that lacks them.
_NEEDED = ("hamstrings", "glut_max", "iliopsoas", "vasti", "gastroc", "soleus", "tib_ant")
_MAPPING: Location = ("biped", "muscles")


class Wiring(NamedTuple):
    encoding: Any  # plain data
    targets: set[str]  # as its reflexes name them
    lacking: list[str]  # groups whose reflexes are left out


def groups_of(model: Model, mapping: Mapping[str, list[str]]) -> Groups:
    """Those of the user's `mapping`, and of the other muscles by their usual names."""
    sided = [name for name in model.muscle_names if side_of(name)]
    mapped: dict[str, list[str]] = {}
    for group, heads in mapping.items():
        require_known((*_MAPPING, group), "group", group, GROUPS)
        for index, head in enumerate(heads):
            choices = dict.fromkeys([*map(without_side, sided), *sided])
            require_known((*_MAPPING, group, index), "muscle", head, choices)
        meant = [name for name in sided if name in heads or without_side(name) in heads]
        mapped |= {group + side: [name for name in meant if side_of(name) == side] for side in SIDES}
    taken = {name for heads in mapped.values() for name in heads}
    return muscle_groups(name for name in sided if name not in taken) | mapped


def wired(
    job: Mapping[str, Any], model: Model, anatomy: Anatomy, groups: Groups, calibration: Mapping[str, Any]
) -> Wiring:
    """Reflexes keep their usual names, and the encoding learns what those stand for."""
    encoding = job.get("encoding")
    reflexes = [reflex for controller in controllers_in(job) for reflex in _reflexes_in(controller)]
    if not reflexes:
        return Wiring(encoding, set(), [])
    assert isinstance(encoding, Mapping)
    used = {word for reflex in reflexes for word in _words_of(reflex)}
    lacking = [g for g in GROUPS if g in used and not all(groups.get(g + side) for side in SIDES)]
    _require_needed(lacking, groups, model)
    absent = {*lacking, *(without_side(name) for name in OUT_OF_THE_PLANE if name not in anatomy.coordinates)}

    controllers = [_without(controller, absent) for controller in controllers_in(job)]
    fitted = {**encoding, "controllers": [own for own in controllers if own is not None]}
    of_many_names = {name: heads for name, heads in groups.items() if heads not in ([], [name])}
    learnt: dict[str, Mapping[str, Any]] = {
        "groups": of_many_names,
        "aliases": _aliases(anatomy),
        "calibration": calibration,
    }
    for key, found in learnt.items():
        stated = encoding.get(key, {})
        fitted[key] = {**found, **stated} if isinstance(stated, Mapping) else stated
    return Wiring(fitted, {str(reflex.get("target")) for reflex in reflexes}, lacking)


def _require_needed(lacking: Collection[str], groups: Groups, model: Model) -> None:
    """An empty list in the user's mapping says that a group is not to be looked for."""
    unnamed = [g for g in _NEEDED if g in lacking and not all(g + side in groups for side in SIDES)]
    if unnamed:
        names = listed(list(dict.fromkeys(map(without_side, model.muscle_names))))
        reject(
            _MAPPING,
            f"No muscles have a usual name for {listed(unnamed)} on both sides. Name them, as in "
            f"`biped: {{muscles: {{{unnamed[0]}: [NAME, NAME]}}}}`, or give an empty list to go without. The "
            f"model has {names or 'none'}.",
        )


def _aliases(anatomy: Anatomy) -> dict[str, str]:
    aliases = {usual: own for usual, own in anatomy.bodies.items() if usual != own}
    for usual, (own, sign) in anatomy.coordinates.items():
        if (own, sign) != (usual, 1):
            aliases[usual] = own if sign > 0 else f"-{own}"
    return aliases


def _without(controller: Any, absent: set[str]) -> Any:
    """The controller less its reflexes that name something `absent`, or None if that leaves it none."""
    dropped = [reflex for reflex in _reflexes_in(controller) if _words_of(reflex) & absent]
    if not dropped:
        return controller
    kept = [reflex for reflex in controller["reflexes"] if reflex not in dropped]
    return {**controller, "reflexes": kept} if kept else None


def _words_of(reflex: Mapping[str, Any]) -> set[str]:
    """Of its target and its sensor, without their sides."""
    return {without_side(word) for key in ("target", "sensor") for word in str(reflex.get(key)).split(".")}


def _reflexes_in(controller: Any) -> list[Mapping[str, Any]]:
    reflexes = controller.get("reflexes") if isinstance(controller, Mapping) else None
    return [own for own in reflexes if isinstance(own, Mapping)] if isinstance(reflexes, list) else []
