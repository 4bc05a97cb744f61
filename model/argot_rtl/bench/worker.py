"""One measurement, in a process of its own: `python -m argot_rtl.bench.worker KIND JOB`.

The job is JSON, and so is the last line of the output.
"""

import json
import re
import resource
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from argot_rtl.art.geometry import geometry
from argot_rtl.bench.candidates import CANDIDATES, Array, Rows
from argot_rtl.bench.records import BANDS, Job, SourceJob

STEP_EXAMPLE, STEP_UNTIL = "clumpy", "1 kyr"

_ENOUGH_REPETITIONS, _ENOUGH_SECONDS = 7, 0.5
"""A call of milliseconds is repeated more often, so that one busy moment does not decide."""
_WARM_UP_SIDE = 4


def random_input(side: int) -> tuple[Array, Array]:
    """Return kappa and source, log-uniform from 1e-3 to 10. No third array is ever made."""
    cubes = np.random.default_rng(0).uniform(np.log(1e-3), np.log(10), (2, BANDS, *[side] * 3))
    kappa, source = np.exp(cubes, out=cubes)
    return kappa, source


def spread(job: Job) -> Rows:
    """Return the rows of the geometry table to time: evenly spread over the dominant axes too."""
    order = np.argsort(geometry((1, 1, 1), job.nside).axis, kind="stable")
    return order[(2 * np.arange(job.directions) + 1) * len(order) // (2 * job.directions)]


def time_sweep(job: Job) -> dict[str, Any]:
    """Return the fields of a `SweepTime`."""
    start = CANDIDATES[job.engine].start
    start(*random_input(_WARM_UP_SIDE), 1)(None)  # Imports, and compiles or loads the code.
    idle = peak_bytes()
    call = start(*random_input(job.side), job.nside)
    if CANDIDATES[job.engine].rehearses:
        call(None)

    def timed(rows: Rows | None) -> float:
        started = perf_counter()
        call(rows)
        return perf_counter() - started

    if job.estimated:
        # The set-up, which is a call with no directions, counts only once.
        rows, table = spread(job), geometry((job.side,) * 3, job.nside)
        fraction = float(table.passes[rows].sum() / table.passes.sum())
        some, none = timed(rows), timed(rows[:0])
        seconds = [none + max(some - none, 0) / fraction]
    else:
        seconds = [timed(None)]
        while sum(seconds) + min(seconds) < job.budget and (
            len(seconds) < _ENOUGH_REPETITIONS or sum(seconds) < _ENOUGH_SECONDS
        ):
            seconds.append(timed(None))
    return {"seconds": seconds, "peak_bytes": peak_bytes(), "idle_bytes": idle}


def time_step(job: Job) -> dict[str, Any]:
    """Return the fields of a `StepTime`."""
    from argot_rtl.examples.simulations import EXAMPLES
    from argot_rtl.runs.workflow import run

    for side in _WARM_UP_SIDE, job.side:
        tables = EXAMPLES[STEP_EXAMPLE].tables(side)
        tables["radiation"].update(nside=job.nside, engine=job.engine)
        tables["output"]["times"] = [STEP_UNTIL]
        steps = run(tables).steps
    parts = {
        part: sum(getattr(step.seconds, part) for step in steps) / len(steps)
        for part in ("argot", "art", "rest")
    }
    passes = sum(step.passes for step in steps) / len(steps)
    return {"steps": len(steps), "passes": passes, **parts, "peak_bytes": peak_bytes()}


def time_pass(job: SourceJob) -> dict[str, Any]:
    """Return the fields of a `PassTime`."""
    from argot_rtl.bench import point_sources

    return {**point_sources.time_pass(job), "peak_bytes": peak_bytes()}


def peak_bytes() -> int:
    """Return the most memory that this process has had resident."""
    status = Path("/proc/self/status")
    # Linux's getrusage would count the parent's memory at the fork too. macOS's counts bytes.
    if status.exists() and (found := re.search(r"VmHWM:\s*(\d+) kB", status.read_text())):
        return 1024 * int(found[1])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else 1024 * peak


KINDS: dict[str, tuple[type, Callable[[Any], dict[str, Any]]]] = {
    "sweep": (Job, time_sweep),
    "step": (Job, time_step),
    "pass": (SourceJob, time_pass),
}

if __name__ == "__main__":
    kind, measure = KINDS[sys.argv[1]]
    print(json.dumps(measure(kind(**json.loads(sys.argv[2])))))
