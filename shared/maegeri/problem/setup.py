"""What every simulation needs: a model, how long, from where, and how accurately."""

from typing import Annotated, Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from maegeri.documents import Document, Number, reject, require_known
from maegeri.errors import InputError
from maegeri.model.model import Accuracy, Model, find_model
from maegeri.model.values import Bounded, Name

MAX_DURATION = 300.0


class Setup(Document):
    """A `model` given as text is built in, unless `parse` is given a `find_model` to look it up with."""

    model: Model
    duration: Annotated[Number, Field(ge=1e-3, le=MAX_DURATION)]
    initial: dict[Name, Bounded] = Field(default={})
    accuracy: Accuracy = "standard"

    @field_validator("model", mode="before", json_schema_input_type=str | Model)
    @classmethod
    def _look_up_model(cls, model: Any, info: ValidationInfo) -> Any:
        if not isinstance(model, str):
            return model
        find = (info.context or {}).get("find_model")
        try:
            return find(model) if find else find_model(model, None)
        except InputError as error:
            reject((), str(error))

    @model_validator(mode="after")
    def _initial_fits_model(self) -> Self:
        coordinates = {coordinate.name: coordinate for coordinate in self.model.coordinates}
        for name, value in self.initial.items():
            require_known(("initial", name), "coordinate", name, coordinates)
            if not coordinates[name].free:
                reject(
                    ("initial", name),
                    f"'{name}' is locked or follows another coordinate, so it cannot be set.",
                )
            # A start somewhat beyond the range is a fair question, since stops are soft.
            low, high = coordinates[name].range or (value, value)
            if not low - (high - low) / 2 <= value <= high + (high - low) / 2:
                reject(
                    ("initial", name), f"{value:g} is far outside the range of '{name}', {low:g} to {high:g}."
                )
        return self
