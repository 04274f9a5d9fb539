"""Reading measured loads from whichever file holds them."""

from collections.abc import Callable
from typing import NamedTuple

from maegeri.errors import InputError
from maegeri.formats.captures import capture_from, is_c3d
from maegeri.formats.loads import Loads, loads_in_table, loads_of_plates
from maegeri.formats.osim.external_loads import LoadsSetup, read_loads_setup
from maegeri.formats.table import read_table


class File(NamedTuple):
    content: bytes
    name: str


def is_loads_setup(name: str) -> bool:
    return name.lower().endswith(".xml")


def read_loads(file: File, data_file: Callable[[str], File]) -> Loads:
    """From an ExternalLoads `.xml`, a `.c3d` or a table. `data_file` finds what the first of those names."""
    if is_c3d(file.name):
        capture = capture_from(*file)
        capture.require_plates()
        return loads_of_plates(capture)
    if not is_loads_setup(file.name):
        return loads_in_table(read_table(*file))
    setup = loads_setup_in(file)
    try:
        return setup.loads(read_table(*data_file(setup.data_file)))
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None


def loads_setup_in(file: File) -> LoadsSetup:
    try:
        return read_loads_setup(file.content)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
