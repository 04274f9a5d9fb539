"""A whole model: it stands alone, and its parts fit together."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from pydantic import field_validator, model_validator

from maegeri.documents import require_known
from maegeri.errors import InputError, unknown
from maegeri.model.checks import check_parts
from maegeri.model.human import Build, human_document
from maegeri.model.library import builtin_document, builtin_fiber_types, builtin_names, overlay
from maegeri.model.parts import Effect, Parts, Unsupported

_MOST_NAMED = 8


class Model(Parts):
    """A tree of rigid bodies with its coordinates, muscles and markers. See docs/model-file.md."""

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
        check_parts(self)
        return self

    def without(self, dropped: Iterable[str]) -> Self:
        """The model less the unsupported parts that have one of these names or types."""
        choices = dict.fromkeys(word for part in self.unsupported for word in (part.type, part.name))
        for word in (dropped := list(dropped)):
            if word not in choices:
                raise InputError(unknown("unsupported component to drop", word, choices))
        kept = [part for part in self.unsupported if not {part.name, part.type} & set(dropped)]
        return self.model_copy(update={"unsupported": kept})

    def require_support(self, *needed: Effect) -> None:
        """Refuses the model if a part that cannot be computed would change something `needed`."""
        if parts := [part for part in self.unsupported if part.affects in needed]:
            types = list(dict.fromkeys(part.type for part in parts))
            listed = "; ".join(f"{kind} {_some([p for p in parts if p.type == kind])}" for kind in types)
            raise InputError(
                f"Maegeri cannot compute these components of the model, and they would change the answer: "
                f"{listed}. To go on without them, name them or their types, as in `--drop {types[0]}`, "
                f"or `drop: [{', '.join(types)}]` in a job."
            )


def _some(parts: list[Unsupported]) -> str:
    names = [f"'{part.name}'" + f" ({part.detail})" * bool(part.detail) for part in parts]
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _with_base(data: Mapping[str, Any]) -> dict[str, Any]:
    changes = dict(data)
    if (base := changes.pop("base", None)) is None:
        return changes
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
