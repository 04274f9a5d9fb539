"""Marker sets, which take the place of a model's own markers."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from maegeri.documents import Document, optional, reject
from maegeri.errors import Fault, InputError, listed, unknown
from maegeri.formats.markers.labels import match_labels
from maegeri.formats.markers.trial import Trial
from maegeri.formats.osim.marker_sets import read_marker_set
from maegeri.ik.presets import PRESETS, preset_markers, with_rigid_feet
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND, Marker
from maegeri.model.values import Name, Point
from maegeri.names.resolving import as_name
from maegeri.names.sources import Sources

Labels = dict[Name, Name]
"""For a marker of the set or the model, what the recordings call it."""


class MarkerSet(Document):
    """Markers that take the place of a model's own: a preset, or a list of them."""

    preset: Literal["plug-in-gait", "plug-in-gait-lower"] | None = None
    """A built-in protocol: Plug-in-Gait for the whole body, or for the lower body alone. Give either this or
    `markers`.
    """

    markers: list[Marker] = optional([])
    """The markers themselves. Any on bodies that the model lacks are left out, with a warning."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_list(cls, data: Any) -> Any:
        return {"markers": data} if isinstance(data, list | tuple) else data

    @model_validator(mode="after")
    def _one_of_both(self) -> Self:
        if bool(self.preset) == bool(self.markers):
            reject((), "Give a preset's name, a MarkerSet file or a list of markers.")
        return self


class Marked(NamedTuple):
    """A model with its set. `spreads` say how loosely a preset knows each marker's place."""

    model: Model
    spreads: Mapping[str, Point]
    warnings: list[str]


def marker_set_named(given: Any, sources: Sources) -> Any:
    """The plain data of the preset or file that is `given` by name. Anything else is returned as it is."""
    name = as_name(given)
    if name is None:
        return given
    if preset := preset_named(name):
        return {"preset": preset}
    if "." not in name and not name.startswith("file-"):
        raise InputError(f"{unknown('marker set', name, PRESETS)} Or name a MarkerSet file.")
    return {"markers": read_marker_set(*sources.file(name, "marker set"))}


def preset_named(name: str) -> str | None:
    """However it is hyphenated, as in `PlugInGait`."""
    letters = "".join(filter(str.isalnum, name.lower()))
    return next((preset for preset in PRESETS if preset.replace("-", "") == letters), None)


def marked(
    model: Model, marker_set: MarkerSet | None, labels: Labels, trial: Trial, subject: str | None
) -> Marked:
    """Each marker takes the name that `labels` gives it.

    Of a preset, only those stay that the `trial` has.
    """
    if marker_set is None:
        return Marked(_with_markers(model, _renamed(model.markers, labels)) if labels else model, {}, [])
    if marker_set.preset is None:
        return _with_listed(model, _renamed(marker_set.markers, labels))

    presets = preset_markers(model, marker_set.preset)
    markers = _renamed([each.marker for each in presets], labels)
    recorded = match_labels([marker.name for marker in markers], trial.markers_only(), subject).columns
    by_name = {marker.name: each for marker, each in zip(markers, presets, strict=True)}
    needed = [name for name, each in by_name.items() if each.is_needed]
    absent = [name for name in needed if name not in recorded]
    alternatives = [name for name, each in by_name.items() if each.is_alternative]
    if not recorded.keys() & alternatives:
        absent.append(" or ".join(alternatives))
    advice = (
        "If it has them under other labels, map those, as with `--label LASI=L_ASIS` or a job's `labels`."
    )
    if 2 * len(absent) > len(needed):
        raise InputError(
            f"{trial.name} lacks {listed(absent)} of {marker_set.preset}. It has {listed(trial.labels)}. "
            f"{advice}"
        )
    return Marked(
        _with_markers(with_rigid_feet(model), [marker for marker in markers if marker.name in recorded]),
        {name: by_name[name].spread for name in recorded},
        [f"{trial.name} lacks {listed(absent)} of {marker_set.preset}. {advice}"] if absent else [],
    )


def _with_listed(model: Model, markers: list[Marker]) -> Marked:
    """A set for the whole body also serves a model without arms."""
    bodies = {GROUND, *(body.name for body in model.bodies)}
    lacking = listed(list(dict.fromkeys(marker.body for marker in markers if marker.body not in bodies)))
    kept = [marker for marker in markers if marker.body in bodies]
    if 2 * len(kept) < len(markers):
        raise InputError([Fault("markers", f"Most of them lie on bodies that the model lacks: {lacking}.")])
    warnings = [f"The markers on these bodies are left out, since the model lacks them: {lacking}."]
    return Marked(_with_markers(model, kept), {}, warnings if lacking else [])


def _renamed(markers: list[Marker], labels: Labels) -> list[Marker]:
    names = [marker.name for marker in markers]
    for name in labels.keys() - names:
        cause = f"{unknown('marker', name, names)} The set's name comes first, and then the recording's."
        raise InputError([Fault(f"labels.{name}", cause)])
    return [marker.model_copy(update={"name": labels.get(marker.name, marker.name)}) for marker in markers]


def _with_markers(model: Model, markers: list[Marker]) -> Model:
    names = [marker.name for marker in markers]
    if twice := [name for name in dict.fromkeys(names) if names.count(name) > 1]:
        raise InputError([Fault("markers", f"Several markers are named {listed(twice)}.")])
    return model.model_copy(update={"markers": markers})


class Marking(Document):
    """The keys with which a document or a function chooses its markers."""

    markers: MarkerSet | None = None
    labels: Labels = Field(default={})


def unscaled_warnings(marking: Marking) -> list[str]:
    """For inverse kinematics with a preset, which knows where markers lie only roughly."""
    if not (marking.markers and marking.markers.preset):
        return []
    return [
        "The preset's markers lie where they usually do, and not where they are on this subject, so angles "
        "can be several degrees off. Use `maegeri scale` on a static trial first, and then its model "
        "without a set."
    ]
