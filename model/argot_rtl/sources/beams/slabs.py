"""The cells that a process marches through, and their exchange with the boxes that it holds.

Under MPI each process takes one slab of the mesh across each axis, for the pyramids along that
axis. So a pyramid crosses whole layers, and changes hands only between slabs. A slab has one more
layer on each side, since a plane reaches into the next layer. At a periodic wall that layer
lies outside the mesh, and stands for the one at the opposite wall. A single process has one slab in
all: the mesh.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from argot_rtl.chemistry.cells import Array
from argot_rtl.placement import Box, Peers
from argot_rtl.sources.scene import Scene
from argot_rtl.sources.tree import Indices

_Boxes = Callable[[int], list[Box]]
"""Given a rank, returns the places of its array's cells: more than one if they have images."""


class Slabs:
    """The slabs of all processes. Those of a rank are empty if there are too few layers."""

    def __init__(self, scene: Scene, peers: Peers) -> None:
        self._shape, self._peers = scene.shape, peers
        self.count = len(peers.boxes) + 1
        self._wraps = [each and self.count > 1 for each in scene.boundary.periodic]
        (self.rank,) = set(range(self.count)) - set(peers.boxes)
        self._boxes = [peers.boxes.get(rank, scene.box) for rank in range(self.count)]
        self.axes = range(1 if self.count == 1 else 3)
        """The axes across which this process has a slab."""

    def layers(self, axis: int, rank: int) -> tuple[int, int]:
        """Return the first layer that a rank owns, and the end of its layers."""
        return rank * self._shape[axis] // self.count, (rank + 1) * self._shape[axis] // self.count

    def owner(self, axis: Indices, layer: Indices) -> Indices:
        """Return the rank that owns each layer."""
        return np.asarray(((layer + 1) * self.count - 1) // np.take(self._shape, axis))

    def cells(self, axis: int, rank: int) -> Box:
        """Return a rank's slab, with the layer on each side."""
        low, high = self.layers(axis, rank)
        cells = [slice(0, side) for side in self._shape]
        beyond = int(self._wraps[axis])
        cells[axis] = slice(max(low - 1, -beyond), min(high + 1, self._shape[axis] + beyond))
        return cells[0], cells[1], cells[2]

    def shape(self, axis: int) -> tuple[int, ...]:
        """Return the shape of this process's slab."""
        return tuple(each.stop - each.start for each in self.cells(axis, self.rank))

    def places(self, axis: int) -> Indices:
        """Return [layer of the mesh] its place in this process's slab, if it has one."""
        slab, (low, high) = self.cells(axis, self.rank)[axis], self.layers(axis, self.rank)
        places = np.zeros(self._shape[axis], np.int64)
        # A layer that is there twice gets the place where this process owns it.
        for layers in np.arange(slab.start, slab.stop), np.arange(low, high):
            places[layers % len(places)] = layers - slab.start
        return places

    def to_slab(self, axis: int, values: Array) -> Array:
        """Return the values [row, x, y, z] in this process's slab, given those in its box."""
        if self.count == 1:
            return values
        slab = np.zeros((len(values), *self.shape(axis)), like=values)
        self._add(values, partial(self._box_images, axis), slab, partial(self._slab, axis))
        return slab

    def add_to_box(self, axis: int, slab: Array, box: Array) -> None:
        """Add the values [row, x, y, z] of all processes' slabs to those of their boxes."""
        self._add(slab, partial(self._slab, axis), box, partial(self._box_images, axis))

    def _slab(self, axis: int, rank: int) -> list[Box]:
        return [self.cells(axis, rank)]

    def _box_images(self, axis: int, rank: int) -> list[Box]:
        """Return a rank's box, and its images beyond this axis's walls if they are periodic."""
        images, side = [], self._shape[axis]
        for shift in (0, -side, side) if self._wraps[axis] else (0,):
            cells = list(self._boxes[rank])
            cells[axis] = slice(cells[axis].start + shift, cells[axis].stop + shift)
            images.append((cells[0], cells[1], cells[2]))
        return images

    def _add(self, source: Array, source_of: _Boxes, target: Array, target_of: _Boxes) -> None:
        own = []
        for rank, cells in self._overlaps(source_of, target_of):
            if rank == self.rank:
                own.append(source[cells])
            else:
                self._peers.send(rank, source[cells])
        for rank, cells in self._overlaps(target_of, source_of):
            target[cells] += own.pop(0) if rank == self.rank else self._peers.receive(rank)

    def _overlaps(self, own_of: _Boxes, other_of: _Boxes) -> Iterator[tuple[int, Any]]:
        """Yield each rank whose cells overlap this process's, and their index in its array."""
        for rank in range(self.count):
            for own, other in product(own_of(self.rank), other_of(rank)):
                common = [
                    slice(max(a.start, b.start) - a.start, min(a.stop, b.stop) - a.start)
                    for a, b in zip(own, other, strict=True)
                ]
                if all(each.start < each.stop for each in common):
                    yield rank, (..., *common)
