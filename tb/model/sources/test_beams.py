"""The compiled beams against the plain ones, on threads, and with the mesh split."""

import tracemalloc
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from queue import SimpleQueue

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from argot_rtl.constants import EV
from argot_rtl.parallel.grid import Grid
from argot_rtl.placement import Peers, Processor
from argot_rtl.simulation.lighting import arrange
from argot_rtl.simulation.mesh import Mesh
from argot_rtl.sources.beams import fast, memory
from argot_rtl.sources.beams.fast import Beams
from argot_rtl.sources.beams.plain import PlainBeams
from argot_rtl.sources.method import Settings
from argot_rtl.sources.spectra import Monochromatic
from tb.support.scenes import (
    SIGMA,
    SIZE,
    SPECTRA,
    WALLS,
    awkward_stars,
    imbalance,
    lumpy,
    scene,
    star,
    stars,
    trace,
)

SHAPE = 26, 19, 23


@pytest.fixture
def little_room(monkeypatch):
    """Make a small mesh take many batches and rounds."""
    monkeypatch.setattr(fast, "room", lambda cells, lockstep: memory.Room(faces=900, beams=4000))


def crowd(rng, count=40, shape=SHAPE):
    return [*stars(rng, count, shape), *awkward_stars(shape)]


@pytest.mark.parametrize(("shape", "stages"), [((14, 9, 17), 3), ((1, 1, 1), 1), ((2, 21, 1), 1)])
def test_it_equals_the_plain_form(shape, stages, seed):
    rng = np.random.default_rng(seed)
    cluster = [star(place, SPECTRA[2]) for place in (0.3 + 0.1 * rng.random((3, 3))) * shape]
    lit, density = scene(cluster + awkward_stars(shape), shape), lumpy(rng, shape, stages=stages)
    found, expected = trace(Beams, lit, density), trace(PlainBeams, lit, density)
    assert_allclose(found.light, expected.light, rtol=2e-5)
    assert_allclose(found.escaped(), expected.escaped(), rtol=1e-5)
    assert found.rays == expected.rays


@pytest.mark.parametrize(
    ("walls", "shape"),
    [*((walls, (5, 4, 6)) for walls in WALLS), ("periodic", (1, 2, 3)), ("mirrors", (2, 1, 1))],
    ids=str,
)
def test_it_equals_the_plain_form_behind_walls(walls, shape, seed):
    rng = np.random.default_rng(seed)
    sources = [star(place, SPECTRA[0]) for place in ((0, 0, 0), *rng.random((2, 3)) * shape)]
    lit, density = scene(sources, shape, WALLS[walls]), lumpy(rng, shape, high=-0.5)
    found, expected = (trace(each, lit, density, frequencies=16) for each in (Beams, PlainBeams))
    assert_allclose(found.light, expected.light, rtol=2e-5)
    assert_allclose(found.escaped(), expected.escaped(), rtol=2e-5)


@pytest.mark.parametrize("walls", WALLS)
def test_every_photon_is_counted_behind_walls(walls, seed):
    rng, shape = np.random.default_rng(seed), (12, 7, 10)
    lit = scene(crowd(rng, 5, shape), shape, WALLS[walls])
    method = Beams(lit, Settings(0.7, 16))
    # Between six mirrors, the faint light of 63 images is added to a bright cell's in float32.
    tolerance = 3e-6 if walls == "mirrors" else 1e-6
    for depth in -6, -2, 0, 4:
        for density in lumpy(rng, shape, depth, depth), lumpy(rng, shape, depth - 2, depth):
            assert abs(imbalance(lit, density, method.illuminate(density))) < tolerance


@pytest.mark.parametrize("depth", [-6, -4, -2, 0, 2, 4])
@pytest.mark.parametrize("uniform", [True, False])
def test_every_photon_is_absorbed_or_escapes(depth, uniform, seed):
    rng, shape = np.random.default_rng(seed), (48, 20, 22)
    density = lumpy(rng, shape, depth - 2 * (not uniform), depth)
    for sources in [star((0, 0, 0))], crowd(rng, 10, shape):
        lit = scene(sources, shape)
        assert abs(imbalance(lit, density, trace(Beams, lit, density))) < 1e-6


def test_an_angle_of_zero_gives_the_sum_of_the_sources(seed):
    rng = np.random.default_rng(seed)
    sources, density = (
        [star(place) for place in 5 + 2 * rng.random((4, 3))],
        lumpy(rng, SHAPE, stages=1),
    )
    alone = sum(trace(Beams, scene([each], SHAPE), density).light.rate for each in sources)
    direct, merged = (trace(Beams, scene(sources, SHAPE), density, angle) for angle in (0, 0.7))
    assert_allclose(direct.light.rate, alone, rtol=1e-5)
    assert np.abs(merged.light.rate / alone - 1).max() > 1e-3


def test_the_core_of_a_shadow_is_dark():
    density = np.zeros((1, 32, 24, 24))
    lit = scene([star((2.3, 12.2, 11.9))], density.shape[1:])
    clear = trace(Beams, lit, density).light.rate.reshape(density.shape)
    density[0, 10:12, 9:15, 9:15] = 1e3 / (SIGMA * SIZE)
    fraction = (trace(Beams, lit, density).light.rate.reshape(density.shape) / clear)[0]
    assert 0 <= fraction[12:, 10:14, 10:14].min() <= fraction[12:, 10:14, 10:14].max() < 1e-6
    assert_allclose(fraction[12:16, :4], 1, rtol=1e-5)


def test_the_most_extreme_gas_and_sources_give_finite_rates():
    sources = [star((1.5, 2, 3), SPECTRA[0], 1e58), star((20, 10, 20.5), SPECTRA[1], 1e30)]
    density = np.zeros((3, *SHAPE))
    density[:, 10] = 1e30
    lit = scene(sources, SHAPE)
    found = trace(Beams, lit, density)
    assert np.isfinite(found.light).all()
    assert np.min(found.light) >= 0


def test_a_line_takes_one_number_for_each_cell_and_a_spectrum_sixteen():
    def lengths(*spectra):
        lit = scene([star((1, 2, 3), each) for each in spectra])
        return [band.length for band in Beams(lit, Settings(0.7, 16))._bands]

    assert lengths(SPECTRA[2]) == [1]
    assert lengths(SPECTRA[2], Monochromatic(20 * EV)) == [8]
    assert lengths(*SPECTRA[:2]) == [16]
    assert lengths(*SPECTRA) == [16, 1]


@pytest.mark.parametrize(
    ("walls", "shape"), [("open", SHAPE), ("periodic", (13, 9, 12)), ("mixed", (8, 9, 7))], ids=str
)
def test_the_bits_do_not_depend_on_the_threads(walls, shape, seed):
    rng = np.random.default_rng(seed)
    lit, density = scene(crowd(rng, 40, shape), shape, WALLS.get(walls, walls)), lumpy(rng, shape)
    one, *others = (trace(Beams, lit, density, processor=Processor(count)) for count in (1, 2, 7))
    for other in others:
        assert_array_equal(other.light, one.light)
        assert other.escaped() == one.escaped()


def test_little_room_changes_only_the_rounding(seed, request):
    rng = np.random.default_rng(seed)
    lit, density = scene(crowd(rng), SHAPE), lumpy(rng, SHAPE)
    expected = trace(Beams, lit, density)
    request.getfixturevalue("little_room")
    assert_allclose(trace(Beams, lit, density).light, expected.light, rtol=1e-5)


class Mailboxes(Peers):
    """Threads in place of processes."""

    def __init__(self, grid, rank, mail):
        self.rank, self.mail = rank, mail
        self.boxes = {other: grid.box(other) for other in range(grid.count) if other != rank}

    def send(self, rank, array):
        self.mail[self.rank, rank].put(array.copy())

    def receive(self, rank):
        return self.mail[rank, self.rank].get(timeout=300)

    def combine(self, value, how):
        for rank in self.boxes:
            self.mail[self.rank, rank].put(value)
        ranks = range(len(self.boxes) + 1)
        return reduce(how, [value if rank == self.rank else self.receive(rank) for rank in ranks])


@pytest.mark.usefixtures("little_room")
@pytest.mark.parametrize(
    ("shape", "ranks", "walls"),
    [
        (SHAPE, 2, "open"),
        (SHAPE, 6, "open"),
        ((20, 3, 9), 8, "open"),
        ((9, 2, 8), 2, "periodic"),
        ((3, 9, 8), 4, "periodic"),
        ((7, 6, 5), 3, "mixed"),
    ],
    ids=str,
)
def test_a_split_mesh_gives_the_same_light(shape, ranks, walls, seed):
    rng, grid = np.random.default_rng(seed), Grid.of(shape, ranks)
    sources, density = crowd(rng, 20, shape), lumpy(rng, shape)
    mesh = Mesh(shape, SIZE, WALLS.get(walls, walls))
    expected = trace(Beams, arrange(mesh, sources), density)
    mail = defaultdict(SimpleQueue, {pair: SimpleQueue() for pair in np.ndindex(ranks, ranks)})

    def on_rank(rank):
        lit = arrange(mesh, sources, grid.box(rank))
        method = Beams(lit, Settings(0.7), Processor(1), Mailboxes(grid, rank, mail))
        found = method.illuminate(density[:, *lit.box])
        assert_allclose(found.escaped(), expected.escaped(), rtol=1e-6)
        return found

    with ThreadPoolExecutor(ranks) as pool:
        parts = list(pool.map(on_rank, range(ranks)))
    for rank, part in enumerate(parts):
        whole = np.reshape(expected.light, (3, 3, *shape))[..., *grid.box(rank)]
        assert_allclose(part.light, whole.reshape(3, 3, -1), rtol=1e-5)
    assert sum(part.rays for part in parts) == expected.rays
    assert all(queue.empty() for queue in mail.values())


@pytest.mark.parametrize("count", [1, 100])
@pytest.mark.parametrize(("walls", "side"), [("open", 40), ("periodic", 32), ("mirror", 20)])
def test_the_estimate_of_memory_is_enough_and_not_far_more(walls, side, count, seed):
    rng, shape = np.random.default_rng(seed), (side,) * 3
    lit = scene([star(at, SPECTRA[0]) for at in rng.random((count, 3)) * shape], shape, walls)
    density = np.zeros((1, *shape))
    Beams(scene([star((1, 1, 1), SPECTRA[0])]), Settings(0.7, 16)).illuminate(lumpy(rng))
    tracemalloc.start()
    try:
        light = Beams(lit, Settings(0.7, 16)).illuminate(density).light
        peak = tracemalloc.get_traced_memory()[1] - 3 * light.rate.nbytes
    finally:
        tracemalloc.stop()
    assert 0.5 < peak / memory.bytes_needed(shape, count, 16, boundary=lit.boundary) < 1


def test_the_estimate_of_memory_is_enough_for_two_ranks(seed):
    """The ranks are threads here, so the peak is that of both."""
    rng, shape, mail = np.random.default_rng(seed), (48,) * 3, defaultdict(SimpleQueue)
    mesh, grid = Mesh(shape, SIZE), Grid.of(shape, 2)
    sources = [star(at, SPECTRA[0]) for at in rng.random((30, 3)) * shape]
    mail.update({pair: SimpleQueue() for pair in np.ndindex(2, 2)})
    density = np.zeros((3, *shape))

    def on_rank(rank):
        lit = arrange(mesh, sources, grid.box(rank))
        method = Beams(lit, Settings(0.7, 16), Processor(1), Mailboxes(grid, rank, mail))
        return method.illuminate(density[:, *lit.box]).light.rate.nbytes

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(on_rank, range(2)))  # This loads the compiled code.
        tracemalloc.start()
        try:
            light = 3 * sum(pool.map(on_rank, range(2)))
            peak = (tracemalloc.get_traced_memory()[1] - light) / 2
        finally:
            tracemalloc.stop()
    assert 0.5 < peak / memory.bytes_needed(shape, len(sources), 16, processes=2) < 1
