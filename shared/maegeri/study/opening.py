"""Opening an earlier result: from this machine's database, or else from the folder that it was saved in."""

import os
from pathlib import Path
from typing import Any

from maegeri.client.local import Local
from maegeri.documents import read_bytes, typed
from maegeri.errors import InputError, NotFoundError
from maegeri.formats.motion import Motion
from maegeri.formats.table import MAX_TABLE_BYTES, read_table
from maegeri.names.files import read_findings
from maegeri.optimization.again import job_in
from maegeri.optimization.result import JOB_FILE, Findings, Result
from maegeri.study.result import StudyFindings, StudyResult


def load_result(result: str | os.PathLike[str]) -> Any:
    """What `optimize` gave for a job, such as one row of a study. `result` is the job's id or its folder.

    The folder of a search or a study also opens where its job is not stored, but without the history of a
    search or the movements of a study.
    """
    path = Path(result)
    if not os.path.exists(path) or not os.fspath(result):
        with Local() as local:
            return local.result(os.fspath(result))
    findings_file = path / "result.json" if path.is_dir() else path
    try:
        return _saved(read_findings(findings_file), findings_file.parent)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{findings_file} is not the result of a job.") from None


def _saved(findings: dict[str, Any], folder: Path) -> Any:
    """A job may have been resumed since, so the stored one counts only while it is the one that was saved."""
    try:
        with Local() as local:
            if local.progress(findings["id"]).evaluations == findings.get("evaluations", 0):
                return local.result(findings["id"])
    except NotFoundError:
        pass
    if findings.get("kind") == "study":
        return StudyResult(**vars(typed(StudyFindings, findings)), movements=[])
    if "best" not in findings or not (folder / JOB_FILE).exists():
        raise InputError(
            f"Job {findings['id']} is not stored on this machine, and {folder} has no {JOB_FILE}."
        )
    job = job_in(folder / JOB_FILE)
    table = read_table(read_bytes(folder / "motion.csv", MAX_TABLE_BYTES), "motion.csv")
    motion = Motion.of(job.model, {"time": table.times} | table.columns, findings["best"]["outcome"])
    return Result(**vars(typed(Findings, findings)), job=job, motion=motion, history=[], migrants=[])
