"""A job's progress on standard error: one line that updates on a terminal, and a log elsewhere."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from maegeri.client.watching import in_words
from maegeri.queue.progress import Progress
from maegeri_cli.output import say

_LOG_SECONDS = 2.0


@contextlib.contextmanager
def live_progress() -> Iterator[Callable[[Progress], None]]:
    """Yields the function to call with each new state of the job."""
    if not sys.stderr.isatty():
        yield _Log().show
        return
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn
    from rich.progress import Progress as Bar

    columns = BarColumn(bar_width=12), TextColumn("{task.description}", markup=False)
    with Bar(*columns, console=Console(stderr=True), refresh_per_second=4, redirect_stdout=False) as bar:
        task = bar.add_task("starting", total=None)

        def show(progress: Progress) -> None:
            total = None if progress.seconds_left is None else progress.seconds + progress.seconds_left
            bar.update(task, description=in_words(progress), completed=progress.seconds, total=total)

        yield show


class _Log:
    def __init__(self) -> None:
        self._due, self._started = time.monotonic() + _LOG_SECONDS, False

    def show(self, progress: Progress) -> None:
        has_just_started = progress.evaluations and not self._started
        if has_just_started or time.monotonic() >= self._due or not progress.active:
            self._due, self._started = time.monotonic() + _LOG_SECONDS, bool(progress.evaluations)
            say(in_words(progress))
