"""One sweep of a mesh that is split among ranks."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from argot_rtl import api
from argot_rtl.art.block import Block, Floats
from argot_rtl.art.problem import Problem, Progress, Sums
from argot_rtl.art.result import Result
from argot_rtl.art.scaling import Part, prepare
from argot_rtl.errors import InputError
from argot_rtl.parallel import wavefront
from argot_rtl.parallel.grid import Grid
from argot_rtl.parallel.split import Split
from argot_rtl.simulation.domain import Domain

ENGINES = ("cpu", "cuda")


def check_engine(engine: str, config: str) -> None:
    """Refuse what `argot_rtl.sweep` would, and an engine that cannot sweep a box."""
    api.check_engine(engine, config)
    if engine not in ENGINES:
        raise InputError(
            f"the engine {engine} runs on one rank only: "
            f"choose {' or '.join(ENGINES)}, or leave out mpiexec"
        )


def sweep_for(domain: Domain) -> Callable[..., Result]:
    """Return `argot_rtl.sweep`, or its form for a rank's box."""
    return partial(sweep, domain) if isinstance(domain, Split) else api.sweep


def sweep(
    split: Split,
    kappa: ArrayLike,
    source: ArrayLike,
    cell_size: float = 1.0,
    *,
    nside: int,
    background: ArrayLike,
    engine: str,
    progress: Progress | None = None,
    **_: object,
) -> Result:
    """Do `argot_rtl.sweep` with the other ranks. The cubes and the result are this rank's box."""
    part = Part(split.grid.cells, split.origin, lambda values: split.combine(values, np.maximum))
    problem, scaling = prepare(kappa, source, cell_size, nside, background, part)
    totals, traced = np.zeros((2, *problem.depth.shape), np.float32), 0
    with _engine(split, engine) as (make_block, at_once):
        for first in range(0, len(problem.depth), at_once):
            bands = slice(first, first + at_once)
            cubes = problem.depth[bands], problem.source[bands], problem.background[bands]
            some = Problem(*cubes, problem.geometry)
            for grid, axes in _grids(split.grid, engine).items():
                for rays in _trace(split, some, grid, axes, make_block, totals[:, bands]):
                    traced += rays
                    if progress:
                        progress(traced / len(problem.depth) / len(problem.geometry.axis))
    sums = Sums(totals[0], totals[1], {"ranks": split.ranks.size})
    return scaling.result(sums, engine, in_place=True)


def _trace(
    split: Split,
    problem: Problem,
    grid: Grid,
    axes: list[int],
    make_block: Callable[..., Block],
    totals: Floats,
) -> Iterator[int]:
    """Add the sums of some dominant axes. Yield each batch's directions times the bands."""
    home, rank, table = split.grid, split.ranks.rank, problem.geometry
    depth, source, background = problem.as_float32()
    depth, source = (split.moved(cube, home, grid) for cube in (depth, source))
    block = make_block(depth, source, background, table, grid.origin(rank))
    for batch in wavefront.schedule(table.nside, tuple(axes), grid, rank):
        wavefront.trace(block, batch, grid, split.ranks)
        yield len(batch.rows) * len(background)
    sums = block.sums()
    del block, depth, source
    for total, cube in zip(totals, (sums.a, sums.b), strict=True):
        total += split.moved(cube, grid, home)


def _grids(home: Grid, engine: str) -> dict[Grid, list[int]]:
    """Return the grids in which the sweep runs, each with its dominant axes.

    On a CPU, the mirror images of a direction share most of their work, but only in the same
    batch, and a cut along a side axis parts them. Moving the cells costs far less than that.
    """
    grids: dict[Grid, list[int]] = {}
    for axis in range(3):
        grids.setdefault(home.across(axis) if engine == "cpu" else home, []).append(axis)
    return grids


@contextmanager
def _engine(split: Split, engine: str) -> Iterator[tuple[Callable[..., Block], int]]:
    """Yield what makes the engine's blocks, and the bands in one. Fewer take less memory."""
    if engine == "cuda":
        split.take_gpu()
        from argot_rtl.cuda import device
        from argot_rtl.cuda import sweep as gpu

        with device.in_charge():
            yield gpu.Block, sys.maxsize
        return
    import numba  # It is slow to import.

    from argot_rtl.art import cpu

    threads = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    yield partial(cpu.Block, threads=threads), split.combine(threads, min)
