"""One sweep of a mesh that is split among ranks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from argot_rtl import api
from argot_rtl.art.block import Block
from argot_rtl.art.problem import Progress, Sums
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
    home, ranks = split.grid, split.ranks
    part = Part(home.cells, split.origin, lambda values: split.combine(values, np.maximum))
    problem, scaling = prepare(kappa, source, cell_size, nside, background, part)
    depth, scaled_source, light = problem.as_float32()
    table, totals = problem.geometry, np.zeros((2, *depth.shape), np.float32)

    traced = 0
    with _engine(split, engine) as make_block:
        for grid, axes in _grids(home, engine).items():
            cubes = (split.moved(cube, home, grid) for cube in (depth, scaled_source))
            block = make_block(*cubes, light, table, grid.origin(ranks.rank))
            for batch in wavefront.schedule(table.nside, tuple(axes), grid, ranks.rank):
                wavefront.trace(block, batch, grid, ranks)
                traced += len(batch.rows)
                if progress:
                    progress(traced / len(table.axis))
            sums = block.sums()
            del block
            for total, cube in zip(totals, (sums.a, sums.b), strict=True):
                total += split.moved(cube, grid, home)
    return scaling.result(Sums(totals[0], totals[1], {**sums.stats, "ranks": ranks.size}), engine)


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
def _engine(split: Split, engine: str) -> Iterator[Callable[..., Block]]:
    """Yield what makes the engine's blocks."""
    if engine == "cuda":
        split.take_gpu()
        from argot_rtl.cuda import device
        from argot_rtl.cuda import sweep as gpu

        with device.in_charge():
            yield gpu.Block
        return
    import numba  # It is slow to import.

    from argot_rtl.art import cpu

    yield partial(cpu.Block, threads=numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
