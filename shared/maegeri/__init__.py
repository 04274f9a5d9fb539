"""Finds optimal human movements by evolutionary search over compiled musculoskeletal simulations.

    result = maegeri.optimize(maegeri.load_job("examples/static_thigh.yaml"))
    result.save("results")

The names in `__all__` are the public interface. Submodules are internal and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from maegeri.errors import (
    BusyError,
    DatabaseError,
    InputError,
    JobError,
    MaegeriError,
    MaegeriWarning,
    NotFoundError,
    ServerError,
    StoredDataError,
)
from maegeri.version import VERSION as __version__

if TYPE_CHECKING:
    from maegeri.analysis import analyze
    from maegeri.client import Client
    from maegeri.formats.markers import read_markers
    from maegeri.formats.markers.trial import Trial
    from maegeri.formats.models import load_model
    from maegeri.formats.motion import Motion
    from maegeri.ik.scaling import Scaled
    from maegeri.jobs.description import Job, load_job
    from maegeri.jobs.ik_results import IkResult
    from maegeri.jobs.local import optimize
    from maegeri.jobs.progress import Progress, Summary
    from maegeri.jobs.results import Result
    from maegeri.measuring import inverse_kinematics, scale
    from maegeri.model.model import Model
    from maegeri.posing import predict_posture
    from maegeri.posture.answer import Posture
    from maegeri.problem.problem import Problem
    from maegeri.problem.replay import Replay
    from maegeri.simulation import simulate

# Loaded on first use, so that a command pays only for the packages that it needs.
_MODULES = {
    "Client": "client",
    "IkResult": "jobs.ik_results",
    "Job": "jobs.description",
    "Model": "model.model",
    "Motion": "formats.motion",
    "Posture": "posture.answer",
    "Problem": "problem.problem",
    "Progress": "jobs.progress",
    "Replay": "problem.replay",
    "Result": "jobs.results",
    "Scaled": "ik.scaling",
    "Summary": "jobs.progress",
    "Trial": "formats.markers.trial",
    "analyze": "analysis",
    "inverse_kinematics": "measuring",
    "load_job": "jobs.description",
    "load_model": "formats.models",
    "optimize": "jobs.local",
    "predict_posture": "posing",
    "read_markers": "formats.markers",
    "scale": "measuring",
    "simulate": "simulation",
}

__all__ = [
    "BusyError",
    "Client",
    "DatabaseError",
    "IkResult",
    "InputError",
    "Job",
    "JobError",
    "MaegeriError",
    "MaegeriWarning",
    "Model",
    "Motion",
    "NotFoundError",
    "Posture",
    "Problem",
    "Progress",
    "Replay",
    "Result",
    "Scaled",
    "ServerError",
    "StoredDataError",
    "Summary",
    "Trial",
    "__version__",
    "analyze",
    "inverse_kinematics",
    "load_job",
    "load_model",
    "optimize",
    "predict_posture",
    "read_markers",
    "scale",
    "simulate",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'maegeri' has no attribute '{name}'")
    return getattr(import_module(f"maegeri.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
