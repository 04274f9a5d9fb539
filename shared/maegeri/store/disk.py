"""The disk that holds a SQLite database: who else may reach it, and how much room it has."""

import contextlib
import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from maegeri.errors import DiskFullError, ReadOnlyError, UnwritableError

# Any other kind, such as NFS, Lustre, GPFS or one of FUSE, may be mounted on several hosts.
_LOCAL_FILE_SYSTEMS = frozenset(
    {"apfs", "btrfs", "ext2", "ext3", "ext4", "f2fs", "hfs", "ntfs", "overlay", "refs", "tmpfs", "xfs", "zfs"}
)
_PROBE_BYTES = 250_000  # about what one slice of a search commits
_OBSTACLES: dict[int | None, type[UnwritableError]] = {
    errno.ENOSPC: DiskFullError,
    errno.EDQUOT: DiskFullError,
    errno.EFBIG: DiskFullError,
    errno.EROFS: ReadOnlyError,
    errno.EACCES: ReadOnlyError,
}


def may_be_shared(path: Path) -> bool:
    """Whether other hosts may open the file too."""
    # A cluster's login node may hold the homes on a disk of its own, and export them.
    is_in_a_cluster = "SLURM_JOB_ID" in os.environ or shutil.which("sbatch") is not None
    return is_in_a_cluster or _file_system_of(path.resolve()) not in _LOCAL_FILE_SYSTEMS


def _file_system_of(path: Path) -> str | None:
    # Of two mounts at one place, the later hides the earlier.
    mounted = {Path(each.mountpoint): each.fstype.lower() for each in psutil.disk_partitions(all=True)}
    return next((mounted[folder] for folder in path.parents if folder in mounted), None)


def obstacle_at(path: Path) -> UnwritableError | None:
    """What keeps the file from growing. It tries to write, since a quota does not show in the free space."""
    if path.exists() and not os.access(path, os.W_OK):
        return ReadOnlyError()
    try:
        with tempfile.TemporaryFile(dir=path.parent) as trial:
            trial.write(bytes(_PROBE_BYTES))
    except OSError as error:
        return _OBSTACLES[error.errno]() if error.errno in _OBSTACLES else None
    return None


class Reserve:
    """A file that holds some of the disk, for when it is full: SQLite needs room even to delete."""

    def __init__(self, path: Path, size: int) -> None:
        self._path = path
        self._size = size
        self._is_lent = False

    def fill(self) -> None:
        """As far as there is room."""
        with contextlib.suppress(OSError):
            if not self._is_lent and (missing := self._size - self._held()) > 0:
                with self._path.open("ab") as file:
                    file.write(os.urandom(missing))  # a disk that compresses would keep no room for zeros

    @contextlib.contextmanager
    def lent(self) -> Iterator[None]:
        """All of it, for as long as the block lasts."""
        self._is_lent = True
        self.release(self._size)
        try:
            yield
        finally:
            self._is_lent = False
            self.fill()

    def release(self, size: int) -> None:
        with contextlib.suppress(OSError):
            os.truncate(self._path, max(0, self._held() - size))

    def _held(self) -> int:
        return self._path.stat().st_size if self._path.exists() else 0
