"""The sources that shine at one time, in the form that the rays need. Lengths are in cells."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from argot_rtl.chemistry import atomic
from argot_rtl.sources import tree
from argot_rtl.sources.emitters import FACES, PlaneSource, PointSource, Source
from argot_rtl.sources.frequencies import frequencies
from argot_rtl.sources.tree import Array, Tree

NEAR = 4.0
"""A cell this near to a source, along every axis, gets a ray to each of its lit faces."""

MARGIN = 0.35
"""A source's core is its own cell, and those beyond any face that is nearer to it than this."""

STRETCH = 0.8
"""A ray through the core is longer by this times its share of the source's photons.

The ray to a face's centre is the shortest of a wide beam. The beam's mean chord would need 1.3, but
the cells beyond see the ray as it is, and would count some photons again. 0.8 balances the errors.
"""

GRAZING = 1e-12
"""A ray with no more than this share of its length in a cell misses it."""

WINDOW = 3.0
"""Most of a face's solid angle lies within so many times its distance of its nearest point."""

# A source this near to a cell's face lies on it, so that rounding does not pick one side.
_SNAP = 1e-6


class Plane(NamedTuple):
    """All the parallel light that enters through one wall."""

    axis: int
    backward: bool
    """True if it travels down the axis."""
    rate: float
    """Photons per second into each cell of the wall."""
    share: Array
    """[frequency]"""


class Scene(NamedTuple):
    """The mesh and its sources."""

    shape: tuple[int, int, int]
    cell_size: float
    cross_section: Array
    """[absorber, frequency] cm²."""
    excess: Array
    """[absorber, frequency] The heat of one ionization."""
    tree: Tree
    opening_angle: float
    planes: tuple[Plane, ...]
    emitted: float
    """The photons per second that enter the mesh."""


def arrange(
    sources: Sequence[Source], shape: tuple[int, int, int], cell_size: float, opening_angle: float
) -> Scene:
    """Return the scene in which all these sources shine."""
    points = [its for its in sources if isinstance(its, PointSource) and its.rate > 0]
    walls = [its for its in sources if isinstance(its, PlaneSource) and its.flux > 0]
    shining: list[Source] = [*points, *walls]
    energy, share = frequencies([its.spectrum for its in shining])

    position = np.array([its.position for its in points]).reshape(-1, 3) / cell_size
    nearest = np.rint(position)
    position = np.clip(np.where(np.abs(position - nearest) < _SNAP, nearest, position), 0, shape)
    rate = np.array([its.rate for its in points])
    on_walls = ((position == 0) | (position == shape)).sum(axis=1)
    emitted = float((rate / 2.0**on_walls).sum())

    planes = []
    for index, face in enumerate(FACES):
        photons = np.array([its.flux * cell_size**2 * (its.face == face) for its in walls])
        if photons.any():
            axis, total = index // 2, float(photons.sum())
            planes.append(
                Plane(axis, index % 2 == 1, total, photons @ share[len(points) :] / total)
            )
            emitted += total * shape[axis - 1] * shape[axis - 2]

    return Scene(
        shape,
        cell_size,
        atomic.cross_sections(energy),
        atomic.excess_energy(energy),
        tree.build(position, rate, share[: len(points)], shape),
        opening_angle,
        tuple(planes),
        emitted,
    )


def columns_before(plane: Plane, density: Array) -> Array:
    """Return [absorber, x, y, z] the sum of the densities between the wall and each cell."""
    columns = np.zeros_like(density)
    step = -1 if plane.backward else 1
    source, target = (np.moveaxis(cube, 1 + plane.axis, 0)[::step] for cube in (density, columns))
    target[1:] = np.cumsum(source[:-1], axis=0)
    return columns


def wall_faces(shape: tuple[int, int, int]) -> tuple[Array, Array]:
    """Return [face, axis] the centre of each cell's face on the walls, and its outward normal."""
    points, normals = [], []
    for axis in range(3):
        layer = np.indices((*shape[:axis], 1, *shape[axis + 1 :])).reshape(3, -1).T + 0.5
        for wall, sign in ((0, -1), (shape[axis], 1)):
            points.append(np.where(np.arange(3) == axis, wall, layer))
            normals.append(np.tile(sign * np.eye(3)[axis], (len(layer), 1)))
    return np.concatenate(points), np.concatenate(normals)


def escaped_from_planes(scene: Scene, density: Array) -> float:
    """Return the photons per second of parallel light that reach the opposite wall."""
    sigma = np.asarray(scene.cross_section[: len(density)] * scene.cell_size, like=density)
    total = 0.0
    for plane in scene.planes:
        depth = np.einsum("af,auv->uvf", sigma, density.sum(axis=1 + plane.axis))
        total += plane.rate * float((np.exp(-depth) * np.asarray(plane.share, like=depth)).sum())
    return total
