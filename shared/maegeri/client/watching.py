"""Following a job from Python."""

import warnings
from collections.abc import Callable
from typing import Any

from maegeri.display.waiting import telling
from maegeri.errors import MaegeriWarning
from maegeri.queue.progress import Progress
from maegeri.queue.registry import kind_named

Watcher = Callable[[Progress], object]


def awaited(wait: Callable[..., Any], job_id: str, on_progress: Watcher | None) -> Any:
    """The job's result, whose warnings are issued. Without `on_progress`, a terminal or notebook shows it."""
    if on_progress:
        result = wait(job_id, on_progress=on_progress)
    else:
        with telling(f"Job {job_id}") as tell:
            result = wait(job_id, on_progress=lambda progress: tell(in_words(progress)))
    for warning in result.warnings:
        warnings.warn(warning, MaegeriWarning, stacklevel=3)
    return result


def in_words(progress: Progress) -> str:
    if progress.waiting_for:
        return f"waits for {progress.waiting_for}"
    if progress.compiling:
        return "compiling"
    return kind_named(progress.kind).describe_progress(progress)
