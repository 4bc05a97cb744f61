"""The host's threads, and numpy's work on whole cubes spread over them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

Box = tuple[int, slice]
"""A band, and some of its planes."""
Found = TypeVar("Found")

_BOX_CELLS = 1 << 16


def default_threads() -> int:
    """Return the number of cores, or NUMBA_NUM_THREADS."""
    import numba  # It is slow to import, and a small mesh may do without.

    return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


def by_boxes(work: Callable[[Box], Found], shape: tuple[int, ...]) -> list[list[Found]]:
    """Return [band, box] `work` of boxes that stay in the cache. A large mesh is given threads."""
    bands, x, y, z = shape
    step = -(-_BOX_CELLS // (y * z))

    def quietly(box: Box) -> Found:
        with np.errstate(over="ignore", under="ignore"):
            return work(box)

    boxes = [(band, slice(i, i + step)) for band in range(bands) for i in range(0, x, step)]
    with ThreadPoolExecutor(default_threads() if x > step else 1) as pool:
        found = list((pool.map if x > step else map)(quietly, boxes))
    each = len(found) // bands
    return [found[first : first + each] for first in range(0, len(found), each)]
