"""An operator of a genetic algorithm, as a kind with that kind's own settings."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import model_validator

from maegeri.documents import Document, reject


class Operator(Document):
    """Written as its kind alone (`tournament`) or with settings (`{kind: tournament, size: 4}`)."""

    SETTINGS: ClassVar[Mapping[str, Mapping[str, float]]]
    """For each kind that has settings, their names and defaults."""

    kind: str

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, data: Any) -> Any:
        data = {"kind": data} if isinstance(data, str) else data
        if not isinstance(data, Mapping):
            return data
        defaults = cls.SETTINGS.get(str(data.get("kind", cls.model_fields["kind"].default)), {})
        return {**data, **{name: value for name, value in defaults.items() if data.get(name) is None}}

    @model_validator(mode="after")
    def _only_own_settings(self) -> Self:
        for kind, settings in self.SETTINGS.items():
            for name in settings:
                if getattr(self, name) is not None and name not in self.SETTINGS.get(self.kind, {}):
                    reject((name,), f"This is a setting of '{kind}', not of '{self.kind}'.")
        return self

    def setting(self, name: str) -> float:
        value: float = getattr(self, name)
        return value
