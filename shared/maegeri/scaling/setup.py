"""What a user can choose about scaling."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from maegeri.documents import Document, Number, Text, parse_document, reject
from maegeri.errors import InputError
from maegeri.formats.osim.marker_sets import read_marker_set
from maegeri.formats.osim.scale_setups import read_scale_setup
from maegeri.ik.marker_sets import MarkerSet
from maegeri.ik.options import Weights
from maegeri.model.model import Model
from maegeri.model.values import Name, Range
from maegeri.names.resolving import as_name
from maegeri.names.sources import Sources

Factor = Annotated[Number, Field(ge=0.01, le=100)]
Mass = Annotated[Number, Field(gt=0, lt=1e6)]  # kg; beyond any animal, it is a mistake


class Size(Document):
    """Sets `segments` along some of their `axes`: to a `factor`, or by `pairs` of markers."""

    segments: Annotated[list[Name], Field(min_length=1)]
    axes: Annotated[str, Field(pattern="^[xyz]{1,3}$")] = "xyz"
    factor: Factor | tuple[Factor, Factor, Factor] | None = None
    pairs: list[tuple[Text, Text]] = Field(default=[], max_length=100)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.factor) == bool(self.pairs):
            reject((), "Give a `factor` or `pairs` of markers, and not both.")
        return self


class Placing(Document):
    """Markers are placed as by OpenSim: in the pose that inverse kinematics finds with these `weights`."""

    weights: Weights
    time_range: Range | None = None


class ScaleSetup(Document):
    """See docs/how-to/scaling.md. Without `fit`, whatever `sizes` leaves out keeps its size."""

    sizes: list[Size] = Field(default=[], max_length=2000)
    fit: bool = True
    per_axis: bool = False
    symmetric: bool = True
    keep_mass_distribution: bool = False
    mass: Mass | None = None
    time_range: Range | None = None  # of the static trial, in seconds
    placing: Placing | None = None
    markers: MarkerSet | None = None

    @model_validator(mode="after")
    def _places_one_way(self) -> Self:
        if self.placing and self.fit:
            reject(("placing",), "This goes with `fit: false`. A fit places the markers itself.")
        return self


def setup_named(given: Any, model: Model, sources: Sources, with_markers: bool) -> Any:
    """The plain data of the file that is `given` by name. Anything else is returned as it is.

    OpenSim's setup names a MarkerSet file, which is read too if `with_markers`.
    """
    name = as_name(given)
    if name is None:
        return given
    file = sources.file(name, "scale setup")
    if not file.name.lower().endswith(".xml"):
        return parse_document(*file)
    try:
        setup, marker_set = read_scale_setup(
            file.content, model, lambda other: sources.file_beside(name, other).content
        )
        if marker_set and with_markers:
            setup["markers"] = read_marker_set(*sources.file_beside(name, marker_set))
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
    return setup
