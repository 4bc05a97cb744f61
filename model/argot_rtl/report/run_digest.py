"""The data that a run's report shows. It is collected step by step, so no cube is kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from argot_rtl.config.parsing import parse
from argot_rtl.constants import KPC
from argot_rtl.examples.measures import Profile, axis_line, shells_of_each
from argot_rtl.examples.published import PUBLISHED, Published
from argot_rtl.examples.simulations import EXAMPLES
from argot_rtl.simulation.domain import WHOLE, Domain
from argot_rtl.simulation.history import evolving_fields, history_table, means_of
from argot_rtl.simulation.observables import brightness_21cm
from argot_rtl.simulation.records import Budget, Seconds, State, Step
from argot_rtl.simulation.setup import PlaneSource, PointSource, Setup
from argot_rtl.sources.boundary import Boundary

Array = NDArray[np.float64]

MOST_MARKED = 100
"""A slice shows only the brightest of the sources near it, up to this number."""

SLAB = 0.05
"""A source is near a slice within this fraction of the box, or within one cell."""


@dataclass(frozen=True)
class OutputViews:
    """The slices and the profiles at one output time, by the name of the field."""

    time: float
    redshift: float
    slices: dict[str, Array]
    profiles: dict[str, Profile]
    """Lengths are in kpc on the mesh of time 0. There are none in a box of cosmic sources."""
    sources: Array
    """[source] Its two coordinates in the slices, in cm on the mesh of time 0, and its rate."""


@dataclass(frozen=True)
class Measurement:
    """A quantity measured in this run, and the range (`span`) of its published values."""

    published: Published
    time: float
    value: float
    span: tuple[float, float]


@dataclass
class Digest:
    """The steps, means, slices and profiles of a run so far.

    With a single point source, the slices pass through it and the profiles are averages over shells
    around it. Otherwise both pass through the centre of the box, along the light of a plane source
    if there is one.
    """

    setup: Setup
    published: Sequence[Published] = ()
    domain: Domain = WHOLE
    """Under MPI, only the leading rank collects `outputs` and `measurements`."""
    steps: list[Step] = field(default_factory=list)
    means: list[dict[str, float]] = field(default_factory=list)
    """The means of the gas after each step. See `history.Means`."""
    outputs: list[OutputViews] = field(default_factory=list)
    measurements: list[Measurement] = field(default_factory=list)

    @property
    def budget(self) -> Budget:
        """The photon budget, summed over all steps so far."""
        return sum((step.budget for step in self.steps), Budget())

    @property
    def seconds(self) -> Seconds:
        """The wall-clock time, summed over all steps so far."""
        return sum((step.seconds for step in self.steps), Seconds())

    @property
    def escapes(self) -> bool:
        """Whether light can leave. With no open wall, only a rounding error usually does."""
        budget = self.budget
        return not self.setup.mesh.boundary.closed or budget.escaped > 1e-4 * budget.emitted

    @property
    def comoving(self) -> bool:
        """Whether the box is a piece of the universe, whose lengths are best given as comoving."""
        cosmology = self.setup.cosmology
        return cosmology.expand or bool(cosmology.h and cosmology.redshift)

    @property
    def star(self) -> PointSource | None:
        """The source, if there is just one and it is a point source."""
        sources = self.setup.sources
        if any(each.sources for each in self.setup.slices):
            return None
        return sources[0] if len(sources) == 1 and isinstance(sources[0], PointSource) else None

    @property
    def axis(self) -> int:
        """The axis of the profiles, unless they are shells."""
        faces = [each.face for each in self.setup.sources if isinstance(each, PlaneSource)]
        return "xyz".index(faces[0][0]) if faces else int(np.argmax(self.setup.mesh.cells))

    @property
    def cut(self) -> tuple[int, int]:
        """The axis that is normal to the slices, and their cell index along it."""
        mesh = self.setup.mesh
        across = min((a for a in (2, 1, 0) if a != self.axis), key=lambda a: mesh.cells[a])
        cells = mesh.cells[across]
        at = self.star.position[across] / mesh.cell_size if self.star else cells / 2
        return across, min(int(at), cells - 1)

    def add(self, step: Step, gas: State) -> None:
        """Add a step, given the gas at its end. At an output time, `add_output` must follow."""
        means = means_of(gas, self.setup, self.domain)
        self.steps.append(step)
        self.means.append(means)

    def history(self, count: int | None = None) -> Any:
        """Return the table of the means after each step, or after the first `count`."""
        return history_table(self.steps[:count], self.means[:count], self.setup)

    def add_output(self, gas: State) -> None:
        """Add the slices, profiles and measurements of the gas at an output time."""
        self.domain.lead(lambda whole: self.viewing(replace(gas, **whole))(), gas.cubes())

    def viewing(self, gas: State) -> Callable[[], None]:
        """Do the part of `add_output` that reads files, and return the rest, for any thread.

        A reader changes the filters of warnings, which is safe only on the main thread.
        """
        return partial(
            self._measure, gas, self._slices(gas), self._sources_near_the_slices(gas.time)
        )

    def _measure(self, gas: State, slices: dict[str, Array], sources: Array) -> None:
        views = slices, self._profiles(gas), sources
        self.outputs.append(OutputViews(gas.time, gas.redshift, *views))
        for each in self.published:
            if span := each.range_at(gas.time):
                value = each.measure(gas, self.setup.mesh.cell_size)
                self.measurements.append(Measurement(each, gas.time, value, span))

    def _slices(self, gas: State) -> dict[str, Array]:
        cubes, (across, index), cosmology = gas.cubes(), self.cut, self.setup.cosmology
        layer = tuple(slice(index, index + 1) if a == across else slice(None) for a in range(3))
        names = "n_H", *evolving_fields(self.setup), "gamma_HI"
        slices = {name: cubes[name][layer].sum(across) for name in names if name in cubes}
        if cosmology.expand:
            n_H, times = slices.pop("n_H"), [step.time for step in self.steps]
            mean = self.means[times.index(gas.time)]["n_H"]
            brightness = 1e3 * brightness_21cm(n_H * slices["x_HI"], cosmology.at(gas.time))
            slices = {"overdensity": n_H / (mean or 1), **slices, "brightness_21cm": brightness}
        return slices

    def _profiles(self, gas: State) -> dict[str, Profile]:
        names, cell_size = evolving_fields(self.setup), self.setup.mesh.cell_size / KPC
        cubes = [getattr(gas, name) for name in names]
        if self.star:
            profiles = shells_of_each(cubes, cell_size, [at / KPC for at in self.star.position])
        elif self.comoving and not any(isinstance(s, PlaneSource) for s in self.setup.sources):
            return {}
        else:
            profiles = [axis_line(cube, cell_size, self.axis) for cube in cubes]
        return dict(zip(names, profiles, strict=True))

    def _sources_near_the_slices(self, time: float) -> Array:
        """Return `OutputViews.sources`: those that shine from this time on."""
        mesh, (across, index) = self.setup.mesh, self.cut
        lists = [each.sources for each in self.setup.slices if each.sources and each.time <= time]
        rows = [
            (*source.position, source.rate)
            for source in (lists[-1]() if lists else self.setup.sources)
            if isinstance(source, PointSource) and source.start <= time < source.until
        ]
        table = np.reshape(rows, (-1, 4))
        distance = np.abs(table[:, across] / mesh.cell_size - index - 0.5)
        kept = (distance <= max(SLAB * mesh.cells[across], 1)) & (table[:, -1] > 0)
        near = np.delete(table[kept], across, axis=1)
        return np.asarray(near[np.argsort(-near[:, -1], kind="stable")[:MOST_MARKED]])


def published_for(record: dict[str, Any]) -> tuple[Published, ...]:
    """Return the published results, if a configuration is a standard test at any resolution."""
    for name, results in PUBLISHED.items():
        if _physics(parse(EXAMPLES[name].tables()).record) == _physics(record):
            return results
    return ()


def _physics(record: dict[str, Any]) -> list[object]:
    """Return the parts of a configuration that define the problem, without numerical settings."""
    mesh, light = record["mesh"], record["radiation"]
    box = mesh["size"], len(set(mesh["cells"])), Boundary.of(mesh["boundary"]).periodic
    keys = "diffuse", "background", "mean_free_path", "helium_lines", "secondary_ionizations"
    tables = [record.get(name) for name in ("gas", "sources", "catalogue", "cosmology", "slices")]
    return [box, *(light[key] for key in keys), *tables]
