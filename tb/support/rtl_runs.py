"""Run a sweep on the RTL in the C++ harness, and check its result and its cycle count."""

import math
import time
from contextlib import closing

import numpy as np
import pytest

import argot_rtl
from argot_rtl.art import golden
from argot_rtl.cosim.harness import Harness
from argot_rtl.cosim.torus import Torus
from argot_rtl.host import run_now
from argot_rtl.host.cluster import Cluster
from argot_rtl.host.driver import Accelerator
from argot_rtl.spec.configs import named
from argot_rtl.spec.torus import ONE_FPGA
from tb.support.exact import assert_same_sums
from tb.support.stimulus import random_problem

MODEL_TOLERANCE = 0.03
_SCATTER = 60
"""The standard deviation of a short sweep's cycles, from the memory's jitter and its refreshes."""
_MEAN_ERROR = 0.002
"""The model predicts the mean, so a sweep is repeated until its mean is known to this fraction."""


def repeats_for(cycles):
    """Return how often to run a sweep of so many cycles."""
    return math.ceil((_SCATTER / (_MEAN_ERROR * cycles)) ** 2)


def simulated(config, fpgas, seed):
    """Return a simulation of one FPGA or of a torus, its first board, and its driver."""
    if fpgas == ONE_FPGA:
        board = Harness(named(config), seed=seed)
        return board, board, run_now(Accelerator.open(board))
    torus = Torus(named(config), fpgas, seed=seed)
    return torus, next(iter(torus.boards.values())), run_now(Cluster.open(torus.boards))


def check_on_rtl(config, shape, nside, seed, fpgas=ONE_FPGA):
    """Sweep random [band, x, y, z] data with a background. Check every bit, and the cycle model.

    Return the mean of each counter.
    """
    bands, *mesh = shape
    problem = random_problem(np.random.default_rng(seed), bands, mesh, nside)
    planned = argot_rtl.plan(mesh, nside, config, bands, fpgas).cycles
    repeats = repeats_for(planned)
    simulation, board, driver = simulated(config, fpgas, seed)
    with closing(simulation):
        began = time.process_time()
        sweeps = [run_now(driver.sweep(problem)) for _ in range(repeats)]
        seconds = (time.process_time() - began) / repeats
    stats = {name: np.mean([each.stats[name] for each in sweeps]) for name in sweeps[0].stats}
    stats["descriptors"] = board.descriptors // repeats
    pe_cycles = stats["pes"] * stats["cycles"]
    print(
        f"\n{config} on {fpgas}, {shape}, Nside {nside}, mean of {repeats}: "
        f"{stats['cycles']:,.0f} cycles, model {planned / stats['cycles'] - 1:+.2%}, "
        f"utilisation {stats['utilisation']:.2%}, "
        f"stalls {stats['input_stalls'] / pe_cycles:.2%} in and "
        f"{stats['output_stalls'] / pe_cycles:.2%} out, {stats['descriptors']} descriptors, "
        f"{stats['cycles'] / seconds:,.0f} cycles per second of CPU",
        flush=True,
    )
    expected = golden.sweep(problem, significand=named(config).significand)
    for sums in sweeps:
        assert_same_sums(sums, expected)
    assert planned == pytest.approx(stats["cycles"], rel=MODEL_TOLERANCE, abs=0)
    return stats
