"""What inverse kinematics has found, and the files that it is saved as."""

import os
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from maegeri.compiler.trace import Array
from maegeri.formats.motion import Motion, writer_for
from maegeri.formats.saving import save_together
from maegeri.ik.fitting import IkFindings
from maegeri.model.model import Model


@dataclass(frozen=True)
class IkResult(IkFindings):
    """The findings, with the `motion` and the `measured` markers (frames, markers, 3) in the model's axes."""

    motion: Motion = field(repr=False, compare=False)
    measured: Array = field(repr=False, compare=False)
    skeleton: Model = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """What `maegeri ik --json` prints."""
        return asdict(IkFindings(**{f.name: getattr(self, f.name) for f in fields(IkFindings)}))

    def report(self) -> str:
        """One HTML page that needs no network."""
        from maegeri.ik.view import ik_view

        return ik_view(self, self.skeleton, self.motion, self.measured).page()

    def save(self, path: str | os.PathLike[str], report: str | os.PathLike[str] | None = None) -> None:
        """Writes the motion to a `.mot`, `.csv` or `.sto` file, and the report if it is given a place."""
        texts = {} if report is None else {Path(report): self.report()}
        save_together(texts | {Path(path): writer_for(Path(path))(self.motion)})
