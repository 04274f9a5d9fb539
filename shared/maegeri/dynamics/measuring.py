"""From a motion and its measured loads to joint moments and muscle forces."""

import math
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from maegeri.display.waiting import telling
from maegeri.dynamics.options import Sharing
from maegeri.dynamics.outside import has_contact_forces
from maegeri.dynamics.solving import solve_dynamics
from maegeri.errors import Fault, InputError, MaegeriWarning
from maegeri.formats.captures import Capture, is_c3d
from maegeri.formats.load_files import is_loads_setup
from maegeri.formats.loads import Loads, loads_in_table, loads_of_plates
from maegeri.formats.models import ModelSource, load_model
from maegeri.formats.motion import Motion
from maegeri.formats.table import Table
from maegeri.model.model import Model
from maegeri.names.files import FileSources
from maegeri.names.resolving import as_name, loads_named

File = str | os.PathLike[str]
Columns = Mapping[str, ArrayLike]


def inverse_dynamics(
    model: ModelSource,
    motion: File | Columns,
    loads: File | Sequence[File] | Columns | Capture | None = None,
    *,
    lowpass: float | None = None,
    muscles: bool | Mapping[str, Any] = False,
    drop: Iterable[str] = (),
) -> Motion:
    """The joint moments (N m) and powers (W) that a motion takes, with a row for each of its rows.

        result = inverse_dynamics("subject.osim", "walk.mot", "walk.c3d", lowpass=6, muscles=True)
        print(np.nanmax(result["soleus_r/tendon_force"]))

    `motion` is a table's file, its columns in degrees and metres, or a result or a fit. `loads` is an
    ExternalLoads `.xml`, a `.c3d`, or a table of forces. `lowpass` (Hz) filters both alike. `muscles` adds
    activations, tendon forces, reserves and joint reactions, and may hold the options of
    docs/reference/dynamics.md.
    Whatever depends on a force that was not measured is NaN.
    """
    if lowpass is not None and not 0 < lowpass < math.inf:
        raise InputError(f"lowpass: It should be a positive number of hertz, not {lowpass}.")
    loaded = load_model(model, drop=drop)
    sources = FileSources(Path())
    table = sources.table_of(motion, "motion")
    with telling(f"Solving {len(table.times):,} rows"):
        kinetics = solve_dynamics(loaded, table, _loads(loads, loaded, sources), lowpass, _sharing(muscles))
    for warning in kinetics.warnings:
        warnings.warn(warning, MaegeriWarning, stacklevel=2)
    return kinetics.motion


def _sharing(muscles: bool | Mapping[str, Any]) -> Sharing | None:
    if not isinstance(muscles, Mapping):
        return Sharing() if muscles else None
    try:
        return Sharing.parse(muscles)
    except InputError as error:
        raise InputError([Fault(f"muscles.{field}", cause) for field, cause in error.faults]) from None


def _loads(given: Any, model: Model, sources: FileSources) -> Loads | Table | None:
    """A table is kept whole if it is a simulated motion, whose contacts the model knows."""
    if given is None:
        return None
    if isinstance(given, Capture):
        given.require_plates()
        return loads_of_plates(given)
    name = as_name(given) or ""
    if is_c3d(name) or is_loads_setup(name) or isinstance(given, list | tuple):
        loads = loads_named(given, sources)
        if not isinstance(loads, Loads):
            raise TypeError("`loads` takes one file, or an ExternalLoads file and its table.")
        return loads
    table = sources.table_of(given, "loads")
    return table if has_contact_forces(table, model) else loads_in_table(table)
