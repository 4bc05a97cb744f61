"""What `argot bench` can time. A candidate imports what it needs only when it starts."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from argot_rtl import api, cuda
from argot_rtl.art import golden, reference
from argot_rtl.art.geometry import Geometry
from argot_rtl.art.problem import Problem, Sums
from argot_rtl.art.scaling import prepare
from argot_rtl.engines import ENGINES

Array = NDArray[np.float64]
Rows = NDArray[np.int64]

Call = Callable[[Rows | None], object]
"""One timed sweep: of all directions, or of these rows of the geometry table."""

Start = Callable[[Array, Array, int], Call]
"""Takes kappa, source and Nside. What it does before it returns the call is not timed."""


@dataclass(frozen=True)
class Candidate:
    """Something that the benchmark can time: an engine, a variant of one, or a baseline."""

    start: Start
    baseline: str | None = "baseline"
    """The candidate with which its speed is compared."""
    threaded: bool = False
    """Whether the number of threads matters."""
    guess: float = np.inf
    """Its rough speed in cell-directions per second on one thread, used only for planning."""
    divisible: bool = False
    """Whether it can be timed on a sample of the directions."""
    patience: float = 1
    """How many times the budget it may take."""
    whole_up_to: int = 0
    """Up to this side of the mesh all directions are timed, whatever the budget."""
    rehearses: bool = False
    """Whether its first call goes untimed. CuPy compiles more kernels for a larger mesh."""
    simulates: bool = False
    """Whether a step of a simulation is also timed with this engine."""
    why_unavailable: Callable[[], str | None] | None = None
    """As in the table of engines."""


def whole_call(engine: str) -> Start:
    """Time `argot_rtl.sweep`, from the user's arrays to the result."""

    def start(kappa: Array, source: Array, nside: int) -> Call:
        return lambda _: api.sweep(kappa, source, nside=nside, engine=engine)

    return start


def divisible_call(sums: Callable[[Problem], Sums]) -> Start:
    """Time the steps of `argot_rtl.sweep`, with sums that can be limited to some directions."""

    def call(kappa: Array, source: Array, nside: int, rows: Rows | None) -> object:
        problem, scaling = prepare(kappa, source, nside=nside)
        if rows is not None:
            problem = replace(problem, geometry=_only(problem.geometry, rows))
        return scaling.result(sums(problem), in_place=True)

    return lambda kappa, source, nside: partial(call, kappa, source, nside)


def _only(table: Geometry, rows: Rows) -> Geometry:
    columns = {field.name: getattr(table, field.name) for field in fields(table)}
    return replace(table, **{k: v[rows] for k, v in columns.items() if isinstance(v, np.ndarray)})  # type: ignore[arg-type]


def _ray_by_ray(problem: Problem) -> Sums:
    from argot_rtl.bench import baseline

    return baseline.sweep(problem)


def gpu_call(*, baseline: bool, resident: bool) -> Start:
    """Time a sweep on the GPU. If it is `resident`, its input and its result stay there."""

    def start(kappa: Array, source: Array, nside: int) -> Call:
        from argot_rtl.bench import gpu_baseline
        from argot_rtl.cuda import device, engine, sweep

        method = gpu_baseline.sweep if baseline else sweep.sweep
        function = engine.on_device if resident else engine.from_the_host
        if resident:
            kappa, source = device.put(kappa), device.put(source)

        def call(_: Rows | None) -> None:
            function(kappa, source, 1.0, nside, np.zeros(len(kappa)), method=method)
            device.wait()

        return call

    return start


def _on_the_gpu(start: Start, baseline: str | None = None) -> Candidate:
    return Candidate(start, baseline, rehearses=True, why_unavailable=cuda.problem)


def _engine(name: str, **fields: Any) -> Candidate:
    return Candidate(whole_call(name), why_unavailable=ENGINES[name].why_unavailable, **fields)


CANDIDATES = {
    "baseline": Candidate(
        divisible_call(_ray_by_ray),
        baseline=None,
        threaded=True,
        guess=1e7,
        divisible=True,
        patience=5,
        whole_up_to=128,
    ),
    "cpu": _engine("cpu", threaded=True, simulates=True),
    "gpu-baseline": _on_the_gpu(gpu_call(baseline=True, resident=False)),
    "cuda": _engine("cuda", baseline="gpu-baseline", rehearses=True, simulates=True),
    "gpu-baseline-resident": _on_the_gpu(gpu_call(baseline=True, resident=True)),
    "cuda-resident": _on_the_gpu(gpu_call(baseline=False, resident=True), "gpu-baseline-resident"),
    "reference": Candidate(divisible_call(reference.sweep), guess=1.5e6, divisible=True),
    "golden": Candidate(divisible_call(golden.sweep), guess=8e5, divisible=True),
    "rtl": _engine("rtl", guess=3e5, patience=3),
}
