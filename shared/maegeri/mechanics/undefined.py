"""Which of a skeleton's formulas have no value, or no slope, at given poses."""

from collections.abc import Sequence

import numpy as np

from maegeri.compiler.trace import Scalar
from maegeri.mechanics.kinematics import Tree


@np.errstate(all="ignore")
def undefined_formulas(tree: Tree, q: Sequence[Scalar]) -> list[str]:
    """The coordinates that follow such a formula, and the bodies whose joints have one."""
    model = tree.model
    curves = [(c.name, c.follows) for c in model.coordinates if c.follows]
    curves += [
        (body.name, axis)
        for body in model.bodies
        for axis in [*body.joint.translations, *body.joint.rotations]
    ]
    names = []
    for name, curve in curves:
        if curve.formula:
            driven = tree.driven(curve, output_factor=1.0)
            values = [driven.value(q), *driven.slopes(q).values()]
            if not all(np.isfinite(np.asarray(value)).all() for value in values):
                names.append(name)
    return list(dict.fromkeys(names))
