"""The masses and inertias of bodies."""

import numpy as np

from maegeri.formats.osim.components import ZEROS, Data
from maegeri.formats.osim.properties import is_retired
from maegeri.formats.osim.xml import Element

_ROUNDING = 1e-12  # kg m²


def mass_of(body: Element) -> Data:
    mass = body.number("mass")
    return {
        "name": body.name,
        "mass": mass,
        "center_of_mass": body.numbers("mass_center", ZEROS),
        "inertia": inertia_of(body) if mass else [0.0] * 6,  # as OpenSim corrects it
    }


def inertia_of(body: Element) -> list[float]:
    if is_retired("inertia_xx", body):
        return body.numbers("inertia", (0.0,) * 6)
    by_entry = (body.upgraded(f"inertia_{axes}", (0,))[0] for axes in ("xx", "yy", "zz", "xy", "xz", "yz"))
    return body.numbers("inertia", tuple(by_entry))


def mend_inertia(inertia: list[float]) -> tuple[list[float], float]:
    """The inertia with any negative principal moment made zero, and the lowest such moment or else 0."""
    xx, yy, zz, xy, xz, yz = inertia
    moments, axes = np.linalg.eigh([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
    if moments[0] >= -_ROUNDING:
        return inertia, 0.0
    tensor = axes * np.maximum(moments, 0) @ axes.T
    return [*tensor.diagonal().tolist(), *tensor[np.triu_indices(3, 1)].tolist()], float(moments[0])
