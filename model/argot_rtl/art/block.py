"""A part of a mesh that is swept by itself, and the rays that cross its faces."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from argot_rtl.art.geometry import Geometry
from argot_rtl.art.problem import Sums

Floats = NDArray[np.float32]


class Faces(NamedTuple):
    """The intensities that cross a block's three upstream faces, or its three downstream faces.

    u and v are the side axes of the dominant one, and count up the mesh's axes, whichever way the
    rays run. Layers count from the block's upstream face. A row of a layer in which the rays do
    not cross that side means nothing. None stands for a wall of the mesh.
    """

    plane: Floats | None
    """[band, direction, u, v] Across the dominant axis."""
    across_u: Floats | None
    """[band, direction, layer, v]"""
    across_v: Floats | None
    """[band, direction, layer, u]"""


class Block(Protocol):
    """An engine's hold on a box of cells within the mesh that `table` describes."""

    def __init__(
        self,
        depth: Floats,
        source: Floats,
        background: Floats,
        table: Geometry,
        origin: tuple[int, int, int],
    ) -> None:
        """Take the box's part of `Problem.as_float32`, and the index of its first cell."""

    def trace(self, directions: NDArray[np.int64], inflow: Faces) -> Faces:
        """Add rows of the table that share an octant and a dominant axis. Return what leaves."""

    def sums(self) -> Sums:
        """Return the box's sums over all that was traced."""
