"""The shared segment: a header, a directory, and a mailbox in each direction."""

import contextlib
import os
import re
import struct
import time
import zlib
from collections.abc import Iterator
from multiprocessing import resource_tracker
from multiprocessing.shared_memory import SharedMemory
from typing import cast

from maegeri.errors import ConflictError, InputError

MAGIC, VERSION = b"MAEGERIP", 1
DEAD_SECONDS = 2.0
MAILBOX_BYTES = 65_536
HEADER = struct.Struct("<8sIIIIII")  # magic, version, mailbox size, both mailboxes, directory and its size
SERVER_BEAT, CLIENT_BEAT, REQUESTS, ANSWERS = 32, 40, 64, 64 + MAILBOX_BYTES
_DIRECTORY = ANSWERS + MAILBOX_BYTES
_ENVELOPE = struct.Struct("<QII")  # sequence, length and checksum


class Mailbox:
    """Holds the latest message of one writer. The sequence number is odd while it writes.

    The checksum catches what a processor that reorders stores could still tear.
    """

    def __init__(self, memory: memoryview, offset: int) -> None:
        self._memory, self._offset, self._start = memory, offset, offset + _ENVELOPE.size
        self.sequence = 0  # of the last message written or read

    def write(self, message: bytes) -> None:
        memory, sequence = self._memory, self.sequence
        set_counter(memory, self._offset, sequence + 1)
        struct.pack_into("<II", memory, self._offset + 8, len(message), zlib.crc32(message))
        memory[self._start : self._start + len(message)] = message
        self.sequence = sequence + 2
        set_counter(memory, self._offset, self.sequence)

    def read(self) -> bytes | None:
        """A whole new message, if there is one."""
        sequence, length, checksum = _ENVELOPE.unpack_from(self._memory, self._offset)
        if sequence == self.sequence or sequence & 1 or not 0 < length <= MAILBOX_BYTES - _ENVELOPE.size:
            return None
        message = self._memory[self._start : self._start + length].tobytes()
        if zlib.crc32(message) != checksum or counter(self._memory, self._offset) != sequence:
            return None
        self.sequence = sequence
        return message


def counter(memory: memoryview, offset: int) -> int:
    return memory[offset : offset + 8].cast("Q")[0]


def set_counter(memory: memoryview, offset: int, value: int) -> None:
    """In one store. `struct` would first clear the bytes, and the other side could see that."""
    memory[offset : offset + 8].cast("Q")[0] = value


@contextlib.contextmanager
def owned_segment(name: str, directory: bytes) -> Iterator[memoryview]:
    """If this process is killed, Python's resource tracker removes the segment."""
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,30}", name) or not name.strip("."):  # macOS allows no longer one
        raise InputError("--shared-memory: A name has at most 30 letters, digits, '_', '.' and '-'.")
    _remove_abandoned(name)
    segment = SharedMemory(name, create=True, size=_DIRECTORY + len(directory))
    try:
        memory = cast(memoryview, segment.buf)
        memory[_DIRECTORY : _DIRECTORY + len(directory)] = directory
        HEADER.pack_into(
            memory, 0, b"", VERSION, MAILBOX_BYTES, REQUESTS, ANSWERS, _DIRECTORY, len(directory)
        )
        memory[: len(MAGIC)] = MAGIC  # last, since it says that the rest is ready
        yield memory
    finally:
        segment.unlink()
        segment.close()


def _remove_abandoned(name: str) -> None:
    """What a server left when it was killed together with its resource tracker."""
    try:
        found = SharedMemory(name)
    except FileNotFoundError:
        return
    except (OSError, ValueError) as error:
        raise ConflictError(f"Cannot use the shared memory '{name}': {error}.") from None
    with contextlib.closing(found):
        memory = cast(memoryview, found.buf)
        if found.size > HEADER.size + 16 and memory[: len(MAGIC)] == MAGIC and not _beats(memory):
            found.unlink()
            return
    if os.name == "posix":  # or this process's tracker would remove another's segment
        resource_tracker.unregister(f"/{name}", "shared_memory")
    raise ConflictError(f"The shared memory '{name}' is in use. Choose another name.")


def _beats(memory: memoryview) -> bool:
    first, deadline = counter(memory, SERVER_BEAT), time.monotonic() + DEAD_SECONDS
    while counter(memory, SERVER_BEAT) == first and time.monotonic() < deadline:
        time.sleep(0.02)
    return counter(memory, SERVER_BEAT) != first
