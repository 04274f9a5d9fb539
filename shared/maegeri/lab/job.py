"""The document of a lab job."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, PrivateAttr, field_validator, model_validator

from maegeri.client.sending import with_uploads
from maegeri.documents import Document, Names, Number, Text
from maegeri.dynamics.options import Sharing
from maegeri.errors import InputError
from maegeri.ik.marker_sets import Labels, MarkerSet, marker_set_named
from maegeri.ik.options import Options, Up, Weights
from maegeri.lab.recordings import Files, Recordings, read_recordings
from maegeri.model.model import Model
from maegeri.names.files import FileSources
from maegeri.names.objects import plain
from maegeri.names.places import replaced
from maegeri.names.resolving import MAX_TRIALS, Dropped, as_name, blaming, resolve
from maegeri.names.sources import Sources
from maegeri.scaling.setup import Mass, ScaleSetup, setup_named
from maegeri.store.files import is_file_id

_LONGEST_REASON = 2000
_FILE_KEYS = ("markers", "loads")
FileName = Annotated[
    str, BeforeValidator(lambda given: as_name(given) or given), Field(min_length=1, max_length=4096)
]


class Subject(Document):
    """The person who was recorded, and the trial to which the model is scaled."""

    static: FileName | None = None
    """The file of a trial in which the subject stands still. Without one, the model is taken to be scaled
    already.
    """

    mass: Mass | None = None
    """The body mass, in kilograms. By default it is that of the scaling's setup or the C3D files, or else
    what the plates weigh in the static trial; without a static trial it is the model's.
    """

    name: Text | None = None
    """The prefix of the subject's marker labels, if a file has several subjects."""


class TrialFiles(Document):
    """The files of one moving trial. The name of the markers' file alone may stand for it."""

    markers: FileName
    """The `.c3d`, `.trc` or `.csv` file with the trial's markers."""

    loads: FileName | tuple[FileName, FileName] | None = None
    """A file of ground forces, in place of the plates in the markers' file. Two names are an ExternalLoads
    file and its table.
    """

    skip: Annotated[Text, Field(min_length=1, max_length=_LONGEST_REASON)] | None = None
    """A reason to leave the trial out, which the result then gives as its error."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, data: Any) -> Any:
        return {"markers": data} if as_name(data) else data


class LabJob(Document):
    """A gait analysis of one subject, from a lab's files to angles, moments, muscle forces and joint loads.

    Over HTTP, each file is named by the id of its upload.
    """

    NAMES: ClassVar[Names] = {"model": "model", "weights": "weights"}

    kind: Literal["lab"] = "lab"
    """`lab` selects this kind of job."""

    format: Literal[1] = 1
    """The version of the job file's format."""

    name: Text = "Gait analysis"
    """The job's name in lists, and the title of its report. A job that is read from a file takes the file's
    name by default.
    """

    drop: Dropped = Field(default=None, exclude=True, repr=False)
    """The names or types of components of an OpenSim model to go on without, such as those that Maegeri
    cannot compute.
    """

    model: Model
    """The generic model to scale to the subject: a built-in name such as `human`, a model file or `.osim`
    file, or the model itself.
    """

    markers: MarkerSet | None = None
    """Where the markers lie on the model: `plug-in-gait`, `plug-in-gait-lower`, OpenSim's MarkerSet file or a
    list of markers. By default they are those of the `scaling` setup, or else the model's own.
    """

    labels: Labels = Field(default={})
    """What the recordings call the markers of the set, where that differs, as in `{LASI: L_ASIS}`."""

    up: Up | None = None
    """The axis that points up in the recordings. By default it is that of the force plates, or else `y`."""

    units: Literal["mm", "cm", "dm", "m", "in"] | None = None
    """The unit of length in the recordings, in place of what their files say."""

    subject: Subject = Field(default_factory=Subject)
    """The subject's static trial and mass. Without it, the model is used as it is."""

    trials: Annotated[list[TrialFiles], Field(min_length=1, max_length=MAX_TRIALS)]
    """The moving trials to analyse, up to 200. One that fails is named in a warning, and the others go on."""

    scaling: ScaleSetup = Field(default_factory=lambda: ScaleSetup(keep_mass_distribution=True))
    """A scaling setup or its file, which may be OpenSim's. By default the segments' sizes are fitted to the
    markers, and each segment keeps its share of the mass.
    """

    refine: bool = True
    """Whether the moving trials refine the segments' sizes and the markers' places, beside the static trial.
    """

    weights: Weights = Field(default_factory=Weights)
    """The weights of the markers in the moving trials, or a file of them. By default all count alike."""

    lowpass: Annotated[Number, Field(ge=0)] = 6
    """The cutoff in hertz of the filter on the motion and the loads, or 0 for none. Running needs a higher
    one than walking.
    """

    muscles: bool | Sharing = True
    """Whether static optimisation estimates muscle forces and joint loads. Its options may stand in the place
    of true.
    """

    _recordings: Recordings | None = PrivateAttr(None)

    @field_validator(
        "model", "markers", "weights", "scaling", mode="before", json_schema_input_type=str | dict[str, Any]
    )
    @classmethod
    def _may_be_a_name(cls, given: Any) -> Any:
        """Only says so in the JSON schema; the name has been looked up by now."""
        return given

    @field_validator("trials", mode="before", json_schema_input_type=list[str | TrialFiles])
    @classmethod
    def _one_or_several(cls, trials: Any) -> Any:
        return [trials] if as_name(trials) else trials

    @field_validator("muscles", mode="before")
    @classmethod
    def _switch_or_options(cls, muscles: Any) -> Any:
        """Spares the user an error from each of the two."""
        return Sharing.model_validate(muscles) if isinstance(muscles, Mapping) else muscles

    @property
    def recordings(self) -> Recordings:
        if self._recordings is None:
            raise InputError("The job's recordings have not been read. Use `maegeri.load_job`.")
        return self._recordings

    @property
    def sharing(self) -> Sharing | None:
        """None if no muscle's force is to be found."""
        if not (self.muscles and self.model.muscles):
            return None
        return self.muscles if isinstance(self.muscles, Sharing) else Sharing()

    def ik_options(self, weights: Weights) -> Options:
        return Options(weights=weights, up=self.up or "y", subject=self.subject.name)

    @classmethod
    def resolved(cls, data: Mapping[str, Any], sources: Sources) -> Self:
        """With its names looked up and its recordings read."""
        job = cls.parse_stored(_with_setups_read(resolve(data, cls.NAMES, sources), sources))
        trials = [Files(trial.markers, trial.loads, trial.skip) for trial in job.trials]
        recordings = read_recordings(job.subject.static, trials, job.units, job.up, sources)

        def found_anywhere(files: Any) -> Any:
            if isinstance(files, str):
                return sources.lasting_name(files)
            return files and list(map(found_anywhere, files))

        subject = job.subject.model_copy(update={"static": found_anywhere(job.subject.static)})
        lasting = [TrialFiles(**_with_files(trial.model_dump(), found_anywhere)) for trial in job.trials]
        job = job.model_copy(update={"up": recordings.up, "subject": subject, "trials": lasting})
        job._recordings = recordings
        return job

    @classmethod
    def uploaded(cls, data: Mapping[str, Any], sources: FileSources, upload: Callable[[Path], str]) -> Any:
        """With ids in the place of its files. A trial that cannot be sent is left to fail alone."""
        if not is_file_id(str(data.get("model"))):  # OpenSim's setups name files beside them
            model = resolve({"model": data.get("model")}, {"model": "model"}, sources)["model"]
            data = {**_with_setups_read({**data, "model": model}, sources), "model": data.get("model")}

        def sent(files: Any) -> Any:
            return with_uploads({"files": files}, {"files": "loads"}, sources, upload)["files"]

        def sent_if_possible(trial: Any) -> Any:
            files = {"markers": as_name(trial)} if as_name(trial) else trial
            if not isinstance(files, Mapping) or files.get("skip"):
                return plain(trial)
            try:
                return _with_files(files, sent)
            except InputError as error:
                return plain(files) | {"skip": " ".join(str(error).split())[:_LONGEST_REASON]}

        def all_sent(trials: Any) -> Any:
            return [sent_if_possible(trial) for trial in (trials if isinstance(trials, list) else [trials])]

        job = with_uploads(data, cls.NAMES, sources, upload)
        job = replaced(job, "subject.static", lambda static, _: sent(static))
        return replaced(job, "trials", lambda trials, _: all_sent(trials))


def _with_setups_read(data: Mapping[str, Any], sources: Sources) -> dict[str, Any]:
    """`markers` and `scaling` as plain data.

    A lab keeps the model's distribution of mass unless it is told.
    """
    job = dict(data)
    if job.get("markers") is not None:
        with blaming(("markers",)):
            job["markers"] = marker_set_named(job["markers"], sources)
    if as_name(job.get("scaling")) and "model" in job:
        with blaming(("model",)):
            model = job["model"] if isinstance(job["model"], Model) else Model.parse(job["model"])
        with blaming(("scaling",)):
            job["scaling"] = setup_named(job["scaling"], model, sources, with_markers=not job.get("markers"))
    if isinstance(job.get("scaling"), Mapping):
        job["scaling"] = {"keep_mass_distribution": True, **job["scaling"]}
    return job


def _with_files(trial: Mapping[str, Any], converted: Callable[[Any], Any]) -> dict[str, Any]:
    return {key: converted(value) if key in _FILE_KEYS else value for key, value in trial.items()}
