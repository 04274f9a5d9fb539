"""Where the genes of one search come from in an earlier one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

NEW = -1
"""The source of a gene that the earlier search did not have."""


class Lineage(NamedTuple):
    """Each is (genes,), for the genes of the later search."""

    sources: NDArray[np.int_]  # the earlier gene that is most like it, or `NEW`
    slopes: NDArray[np.float64]  # how far it moves when that one moves by 1
    is_copy: NDArray[np.bool_]  # it stands for the same thing, and is not merely near it in time
