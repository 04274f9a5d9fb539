"""The kinds of job that come with Maegeri. Each is named as text, and imported only when it is used."""

from typing import NamedTuple


class BuiltInKind(NamedTuple):
    """The document is apart from the rest, so that reading a job need not import the database's packages."""

    document: str
    kind: str


DEFAULT_KIND = "search"
BUILT_IN_KINDS = {
    "search": BuiltInKind("maegeri.optimization.job:Job", "maegeri.optimization.kind:SearchKind"),
    "ik": BuiltInKind("maegeri.ik.job:IkJob", "maegeri.ik.kind:IkKind"),
    "lab": BuiltInKind("maegeri.lab.job:LabJob", "maegeri.lab.kind:LabKind"),
    "study": BuiltInKind("maegeri.study.job:Study", "maegeri.study.kind:StudyKind"),
}
