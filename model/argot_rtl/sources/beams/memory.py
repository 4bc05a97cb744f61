"""How much memory the beams take. This module does not load the compiled code."""

from math import prod
from typing import NamedTuple

from argot_rtl.sources.beams.unfolding import largest_shape
from argot_rtl.sources.boundary import ALL_OPEN, Boundary

VECTOR_LENGTHS = 1, 8, 16
"""The lengths for which the kernels may be compiled. More frequencies take several vectors."""

_BYTES_PER_SOURCE = 3000
"""Its nodes and its chords' factors. The tasks come on top, and grow with the mesh's side."""


class Room(NamedTuple):
    """How many vectors may be under way at once, unless a single node or pyramid needs more."""

    faces: int
    """For each batch of nodes."""
    beams: int
    """For each round of pyramids."""


def room(cells: int, *, lockstep: bool) -> Room:
    """Return the room for a process with so many cells. A GPU needs more under way to be busy."""
    if lockstep:
        # Each round has waves of its own, so up to a middling mesh it pays to have few rounds.
        beams = max(cells, min(16 * cells, 1 << 26), 1 << 22)
        return Room(faces=beams // 4, beams=beams)
    return Room(faces=max(cells // 16, 1 << 16), beams=max(cells // 2, 1 << 18))


def bytes_needed(
    shape: tuple[int, int, int],
    sources: int,
    frequencies: int,
    *,
    boundary: Boundary = ALL_OPEN,
    processes: int = 1,
    lockstep: bool = False,
) -> int:
    """Return about the most that a process holds in a pass, besides the densities and the light.

    `frequencies` counts the lines too. `lockstep` is that of the `Processor`.
    """
    vector = 4 * next((each for each in VECTOR_LENGTHS if each >= frequencies), VECTOR_LENGTHS[-1])
    cells, (_, middle, longest) = prod(shape) // processes, sorted(largest_shape(shape, boundary))
    limit, wall = room(cells, lockstep=lockstep), middle * longest
    # A pyramid has at most 8 beams to each cell of a wall. The faces are those of the mesh, of
    # one node that is as large, and of a batch at each of a few levels.
    beams = min(max(limit.beams, 8 * wall), 30 * wall * sources)
    faces = 6 * wall + min(6 * wall + 3 * limit.faces, 6 * wall * (sources - 1))
    under_way = vector * ((beams * 3 // 2 if lockstep else beams) + faces)
    if processes == 1:
        gas = cells * (16 + vector)
    else:  # Three slabs, and the light of one, of which a third is on its way to the boxes.
        gas = (cells + 2 * prod(sorted(shape)[1:])) * (3 * (16 + vector) + 72 + 24)
    return gas + under_way + sources * (_BYTES_PER_SOURCE + (100 if lockstep else 10) * longest)
