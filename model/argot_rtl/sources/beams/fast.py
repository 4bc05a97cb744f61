"""The compiled form of the beams, for any processor and any number of processes."""

from collections.abc import Sequence
from math import prod
from operator import add
from typing import Any, NamedTuple, Self

import numpy as np

from argot_rtl.chemistry.cells import Array, Light
from argot_rtl.constants import EV
from argot_rtl.placement import CPU, NO_PEERS, Peers, Processor
from argot_rtl.sources import tree
from argot_rtl.sources.absorption_kernel import SIGMA
from argot_rtl.sources.beams import boxes, near, remainder, unfolding
from argot_rtl.sources.beams.crossing import Work
from argot_rtl.sources.beams.geometry import Ints, Layout
from argot_rtl.sources.beams.marchers import Lockstep, Threads
from argot_rtl.sources.beams.memory import VECTOR_LENGTHS, room
from argot_rtl.sources.beams.plan import Batch, Handover, Plan, ranges, side_by_side
from argot_rtl.sources.beams.rates import Floats, Gas, Spectral, add_light, prepare
from argot_rtl.sources.beams.slabs import Slabs
from argot_rtl.sources.frequencies import Frequencies, frequencies
from argot_rtl.sources.method import Method, Settings, Tally
from argot_rtl.sources.scene import Scene
from argot_rtl.sources.spectra import Spectrum

_ALL_PHOTONS = 1e24
"""The beams' unit makes this the sum of all sources, high in the range of float32."""


class _Band(NamedTuple):
    """The frequencies that make up one vector. Those that only fill it up have no photons."""

    sigma: tuple[Spectral, ...]
    excess: tuple[Spectral, ...]
    photons: Floats

    @property
    def length(self) -> int:
        return len(self.sigma[0])


class Beams(Method):
    """Follows a `Plan` once for each vector of frequencies."""

    def __init__(
        self, scene: Scene, settings: Settings, processor: Processor = CPU, peers: Peers = NO_PEERS
    ) -> None:
        super().__init__(scene, settings, processor, peers)
        if not len(scene.points.rate):
            return
        nodes = boxes.build(scene, self.frequencies.photon_fraction, settings.opening_angle)
        self._slabs = Slabs(scene, peers)
        cells = prod(scene.shape) // self._slabs.count
        self._plan = Plan(nodes, self._slabs, room(cells, lockstep=processor.lockstep))
        self._layout = Layout(*map(processor.put, self._plan.layout))
        self._marcher = (Lockstep if processor.lockstep else Threads)(self._plan, processor)
        self._unfolded, self._planned_rate = nodes.unfolded, scene.points.rate
        self._cells = [processor.put(self._cells_in_slab(axis)) for axis in self._slabs.axes]
        first, stretch = near.stretches(nodes.centre[nodes.source >= 0], self._unfolded.shape)
        self._near = processor.put(first), processor.put(stretch.ravel())
        self._beam_count = nodes.first_beams() if self._slabs.rank == 0 else 0
        self._load(nodes.photons)

    def relit(self, scene: Scene) -> Self:
        """Keep the plan. The merged nodes stay where the former rates have put them."""
        other = self._copy_for(scene)
        if not np.array_equal(scene.points.rate, self.scene.points.rate):
            points = self._unfolded.points  # Their rates are halved on mirrors.
            rate = points.rate * (scene.points.rate / self._planned_rate)
            photons = rate[:, None] * self.frequencies.photon_fraction
            other._load(tree.leaf_sums(scene._replace(points=points), photons))
        return other

    def _load(self, photons: Array) -> None:
        """Take the photons per second [source, frequency] that the beams start with."""
        self._unit = float(photons.sum()) / _ALL_PHOTONS
        count, longest = len(self.frequencies.energy), VECTOR_LENGTHS[-1]
        bands = (slice(at, min(at + longest, count)) for at in range(0, count, longest))
        self._bands = [self._band(each, photons) for each in bands]

    def sample(self, spectra: Sequence[Spectrum]) -> Frequencies:
        """Return the spectra on nodes in wavelength, of which fewer are needed."""
        return frequencies(spectra, self.settings.frequencies, in_wavelength=True)

    def _cells_in_slab(self, axis: int) -> Ints:
        """Return `Gas.cells` for the slab across an axis."""
        cells = list(self._unfolded.cells)
        cells[axis] = self._slabs.places(axis)[cells[axis]]
        return side_by_side(cells).astype(np.int32)

    def _band(self, part: slice, photons: Array) -> _Band:
        count = part.stop - part.start
        length = next(each for each in VECTOR_LENGTHS if each >= count)

        def padded(table: Array) -> Floats:
            return np.pad(table[:, part], ((0, 0), (0, length - count))).astype(np.float32)

        return _Band(
            sigma=tuple(map(tuple, padded(self.frequencies.cross_section / SIGMA))),
            excess=tuple(map(tuple, padded(self.frequencies.excess_energy / EV))),
            photons=self.processor.put(padded(photons / self._unit).ravel()),
        )

    def trace_points(self, density: Array, light: Light) -> Tally:
        """Add the point sources' light to `light`."""
        escaped = [each for band in self._bands for each in self._trace(band, density, light)]
        return Tally(self._beam_count, lambda: self._unit * float(sum(escaped)))

    def _trace(self, band: _Band, density: Array, light: Light) -> list[Any]:
        """Add the light of one vector of frequencies. Return sums of the photons that escape."""
        gases = [self._gas(band, axis, density) for axis in self._slabs.axes]
        escaped, at_reach = self._march_all(band, gases)
        if any(self._unfolded.endless):
            escaped.append(self._spread(sum(at_reach), gases[0], self._slabs.shape(0)))
        for axis in self._slabs.axes:
            stages, shape, alone = len(density), self._slabs.shape(axis), self._slabs.count == 1
            found = light if alone else Light.dark(stages, prod(shape), like=density)
            units = band.excess, self._unit, float(self.scene.cell_size)
            self.processor.run(add_light, 0, prod(shape), gases.pop(0), shape, *units, found)
            box = [each.stop - each.start for each in self.scene.box]
            for part, whole in () if alone else zip(found, light, strict=True):
                self._slabs.add_to_box(axis, part.reshape(stages, *shape), whole.reshape(-1, *box))
        return escaped

    def _spread(self, photons: Any, gas: Gas, shape: tuple[int, ...]) -> float:
        """Let the slab across x absorb its part of the remainder. Return the photons that leak.

        `photons` [frequency] is the part of the remainder that this process has found.
        """
        processor, slabs, length = self.processor, self._slabs, len(photons)
        start = slabs.cells(0, slabs.rank)[0].start
        first, end = (
            (layer - start) * shape[1] * shape[2] for layer in slabs.layers(0, slabs.rank)
        )
        runs = -((first - end) // remainder.RUN)
        uptakes = processor.zeros(length * runs)
        processor.run(remainder.sum_uptakes, 0, runs, gas, shape, (first, end), uptakes)
        own = photons, uptakes.reshape(runs, length).sum(axis=0, dtype=np.float64)
        photons, uptake = self.peers.combine(np.array([*map(processor.get, own)]), add)

        leak, field = unfolding.leak(self.scene), processor.zeros(length)
        field[:] = processor.put((photons / (uptake + leak)).astype(np.float32))
        processor.run(remainder.absorb_field, first, end, gas, shape, field)
        return float((photons * leak / (uptake + leak)).sum()) if slabs.rank == 0 else 0.0

    def _gas(self, band: _Band, axis: int, density: Array) -> Gas:
        """Return the gas of a slab, which has absorbed nothing yet, from the boxes' densities."""
        shape, density = self._slabs.shape(axis), self._slabs.to_slab(axis, density)
        # Odd strides keep the cells of a plane from competing for the same few lines of a cache.
        y_stride = shape[2] | 1
        x_stride = shape[1] * y_stride | 1
        size, zeros, cells = shape[0] * x_stride, self.processor.zeros, self._cells[axis]
        gas = Gas(zeros(4 * size), zeros(band.length * size), cells, x_stride, y_stride, band.sigma)
        flat = density.ravel().reshape(len(density), -1)
        self.processor.run(prepare, 0, prod(shape), gas, shape, flat, float(self.scene.cell_size))
        return gas

    def _march_all(self, band: _Band, gases: list[Gas]) -> tuple[list[Any], list[Any]]:
        """Return for each batch the photons that escape, and [frequency] those at the reach."""
        zeros, length, escaped, at_reach = self.processor.zeros, band.length, [], []
        margin = 16 * (max(self._unfolded.shape) + 4)  # Four of the longest rows of beams.
        work = Work(
            band.photons,
            *self._near,
            beams=zeros(length * (self._plan.beams + margin)),
            faces=zeros(length * self._plan.faces),
            lost=zeros(length * (self._marcher.losses + margin)),
            tables=zeros(4 * self._marcher.entries),
        )
        beams, faces = work.beams.reshape(-1, length), work.faces.reshape(-1, length)
        for batch, schedules in zip(self._plan.batches, self._marcher.schedules, strict=True):
            self._collect(batch, faces)
            for each, schedule in zip(batch.rounds, schedules, strict=True):
                if each.arriving:
                    beams[self._index(each.arriving)] = self.peers.receive(each.arriving.rank)
                self._marcher.march(schedule, self._layout, gases[each.axis], work)
                if each.leaving:
                    self.peers.send(each.leaving.rank, beams[self._index(each.leaving)])
            escaped.append(faces[batch.on_walls].sum(dtype=np.float64))
            if batch.at_reach.start < batch.at_reach.stop:
                at_reach.append(faces[batch.at_reach].sum(axis=0, dtype=np.float64))
            faces[batch.on_walls.start : batch.by_rank[-1].stop] = 0
        return escaped, at_reach

    def _collect(self, batch: Batch, faces: Floats) -> None:
        """Sum each face of a batch over the processes, on the one where its pyramid starts."""
        own = faces[batch.by_rank[self._slabs.rank]]
        for rank in self.peers.boxes:
            if len(theirs := faces[batch.by_rank[rank]]):
                self.peers.send(rank, theirs)
        for rank in self.peers.boxes if len(own) else ():
            own += self.peers.receive(rank)

    def _index(self, handover: Handover) -> Any:
        return self.processor.put(ranges(handover.start, handover.size))
