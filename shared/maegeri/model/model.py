"""A whole model: it stands alone, and its parts fit together."""

import os
from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, Self
from weakref import WeakValueDictionary

from pydantic import field_validator, model_validator

from maegeri.documents import rejecting, require_known
from maegeri.errors import InputError, listed
from maegeri.model.checks import check_parts
from maegeri.model.dropping import without
from maegeri.model.human import Build, human_document
from maegeri.model.library import builtin_document, builtin_fiber_types, builtin_names, overlay
from maegeri.model.parts import Effect, Parts, Unsupported

_MOST_NAMED = 8
_AS_MILLARD = (
    " To read such muscles as Millard muscles with the same forces and lengths, use `--as-millard`, or "
    "`as_millard: true` in a job."
)

_checked = WeakValueDictionary[int, Parts]()  # by identity, since a changed copy would inherit any mark


class Model(Parts):
    """A musculoskeletal model: a tree of rigid bodies with its coordinates, muscles, markers and forces."""

    @model_validator(mode="before")
    @classmethod
    def _stand_alone(cls, data: Any) -> Any:
        """Copies in all that is built in, so that a stored model keeps its meaning in later releases."""
        return _with_fiber_types(_with_base(data)) if isinstance(data, Mapping) else data

    @field_validator("muscles", mode="before")
    @classmethod
    def _virtual_by_default(cls, muscles: Any) -> Any:
        if not isinstance(muscles, list):
            return muscles
        return [
            {"kind": "virtual", **muscle} if isinstance(muscle, Mapping) else muscle for muscle in muscles
        ]

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        """This runs for every job that the model is handed to, but only the first time can find a fault."""
        if _checked.get(id(self)) is not self:
            check_parts(self)
            _checked[id(self)] = self
        return self

    def __repr_args__(self) -> list[tuple[str, Any]]:
        """It counts its parts, since listing them would fill pages."""
        counted = ("bodies", "coordinates", "muscles", "markers")
        return [("name", self.name), *((key, len(getattr(self, key))) for key in counted)]

    def without(self, dropped: Iterable[str]) -> Self:
        """The model less the components that have one of these names or OpenSim types."""
        return without(self, dropped)

    def with_millard_muscles(self) -> Self:
        """Each muscle of a type that is not covered becomes a Millard muscle of its forces and lengths."""
        paths = {idle.name: idle.path for idle in self.idle_paths}
        old = {part.name: part.sizes for part in self.unsupported if part.sizes and part.name in paths}
        if not old:
            return self
        document = self.to_dict()
        document["muscles"] += [
            {"name": name, "kind": "millard", "path": paths[name].to_dict(), **sizes.to_dict()}
            for name, sizes in old.items()
        ]
        for key in ("idle_paths", "unsupported"):
            document[key] = [part for part in document[key] if part["name"] not in old]
        text = (
            f"{listed(list(old))} are read as Millard muscles. Their forces and lengths are the model's, but "
            "their curves and time constants are not, so movements differ from those of the original."
        )
        document["notes"] = [*document.get("notes", []), {"text": text}]
        return self.parse_stored(document)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a `.yaml`, `.json` or `.osim` file."""
        # The formats are built on models, so they are found only when one is needed.
        import_module("maegeri.formats.models").model_writer(Path(path))(self)

    def require_freedom(self) -> None:
        """Refuses a model that has only one pose."""
        if not any(coordinate.free for coordinate in self.coordinates):
            raise InputError("The model has no free coordinate, so there is no pose to be found.")

    def require_support(self, *needed: Effect) -> None:
        """Refuses the model if a part that cannot be computed would change something `needed`."""
        if parts := [part for part in self.unsupported if part.affects in needed]:
            types = list(dict.fromkeys(part.type for part in parts))
            named = "; ".join(f"{kind} {_some([p for p in parts if p.type == kind])}" for kind in types)
            raise InputError(
                f"Maegeri cannot compute these components of the model, and they would change the answer: "
                f"{named}. To go on without them, name them or their types, as in `--drop {types[0]}`, "
                f"or `drop: [{', '.join(types)}]` in a job." + _AS_MILLARD * any(part.sizes for part in parts)
            )


def _some(parts: list[Unsupported]) -> str:
    names = [f"'{part.name}'" + f" ({part.detail})" * bool(part.detail) for part in parts]
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _with_base(data: Mapping[str, Any]) -> dict[str, Any]:
    changes = dict(data)
    if (base := changes.pop("base", None)) is None:
        return changes
    if isinstance(base, Model | Mapping):  # a file's, which has been read
        with rejecting(("base",)):
            whole = base if isinstance(base, Model) else Model.parse(base)
        return overlay(whole.to_dict(), changes)
    require_known(("base",), "built-in model", str(base).lower(), builtin_names())
    if base.lower() == "human":
        build = Build.model_validate({key: changes.pop(key) for key in Build.model_fields if key in changes})
        return overlay(human_document(build), changes)
    return overlay(_with_base(builtin_document(base.lower())), changes)


def _with_fiber_types(data: dict[str, Any]) -> dict[str, Any]:
    given, muscles = data.get("fiber_types", []), data.get("muscles")
    has_fibers = isinstance(muscles, list) and any(
        not isinstance(muscle, Mapping) or muscle.get("kind", "virtual") == "virtual" for muscle in muscles
    )
    if not isinstance(given, list) or not (given or has_fibers):
        return data
    builtin, fibers = builtin_fiber_types(), []
    for index, fiber in enumerate(given):
        if isinstance(fiber, Mapping) and fiber.get("base") is not None:
            require_known(("fiber_types", index, "base"), "built-in fibre type", fiber["base"], builtin)
            fiber = {**builtin[fiber["base"]], **fiber, "base": None}
        fibers.append(fiber)
    own = [
        fiber.get("name") if isinstance(fiber, Mapping) else getattr(fiber, "name", None) for fiber in fibers
    ]
    return data | {"fiber_types": fibers + [fiber for name, fiber in builtin.items() if name not in own]}
