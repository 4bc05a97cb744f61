"""Print the cycle model's errors on random boxes, as a table for docs/results/performance.md."""

from contextlib import closing

import numpy as np

import argot_rtl
from argot_rtl.host import run_now
from argot_rtl.spec.torus import ONE_FPGA
from tb.support.rtl_runs import repeats_for, simulated
from tb.support.stimulus import random_problem

SHORT = 20_000
TORI = (2, 1, 1), (1, 2, 1), (1, 1, 2), (2, 2, 1), (1, 2, 2), (2, 2, 2), (1, 1, 3), (4, 1, 1)


def planned_and_error(rng, fpgas, longest, finest):
    mesh, nside = rng.integers(1, longest + 1, 3).tolist(), int(rng.integers(1, finest + 1))
    problem = random_problem(rng, 1, mesh, nside)
    planned = argot_rtl.plan(mesh, nside, "tiny", fpgas=fpgas).cycles
    simulation, _, driver = simulated("tiny", fpgas, int(rng.integers(1, 2**31)))
    with closing(simulation):
        sweeps = [run_now(driver.sweep(problem)) for _ in range(repeats_for(planned))]
    return planned, planned / np.mean([each.stats["cycles"] for each in sweeps]) - 1


def print_row(label, arrays, longest, finest):
    rng = np.random.default_rng(1)
    planned, errors = np.transpose([planned_and_error(rng, at, longest, finest) for at in arrays])
    kinds = errors[planned < SHORT], errors[planned >= SHORT]
    ranges = " | ".join(f"{each.min():+.1%} to {each.max():+.1%}" for each in kinds)
    boxes = f"{len(arrays)} on {label}, with sides up to {longest} and Nside up to {finest}"
    print(f"| {boxes} | {ranges} |", flush=True)


if __name__ == "__main__":
    print(f"| Boxes | Under {SHORT:,} cycles | Longer jobs |\n|---|---|---|")
    print_row("one FPGA", [ONE_FPGA] * 300, 24, 3)
    print_row("2 to 8 FPGAs", TORI * 20, 32, 2)
