"""Time a periodic box that many sources reionize, slice by slice.

`python -m tb.validation.gpu reionization` runs it at full size. To try it on the CPU:
`python -m tb.validation.sliced_box CELLS SOURCES SLICES`.
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

import numpy as np

import argot_rtl
from argot_rtl.runs.recorder import Recorder
from argot_rtl.simulation.lights import Lights

_CELL = 0.8  # cMpc
_RATE_PER_CELL = 5e50  # s^-1, at z = 8. It ionizes the box by z = 6.


def write_inputs(folder, cells, sources, slices):
    """Write a lognormal field, and for each slice other sources on it. Return the configuration."""
    rng, redshifts = np.random.default_rng(0), np.linspace(12, 6, slices + 1).round(3)
    k = np.sqrt(sum(each**2 for each in np.ix_(*[np.fft.fftfreq(cells)] * 3)))
    noise = np.fft.fftn(rng.normal(size=k.shape))
    field = np.fft.ifftn(noise * np.where(k > 0, k, np.inf) ** -1.1).real
    for z in redshifts[:-1]:
        density = np.exp(field / field.std() * 3.5 / (1 + z))
        np.save(folder / f"gas_{z:.3f}.npy", (density / density.mean()).astype(np.float32))
        homes = rng.choice(density.size, sources, p=density.ravel() ** 4 / (density**4).sum())
        places = np.transpose(np.unravel_index(homes, k.shape)) + rng.random((sources, 3))
        rates = rng.lognormal(sigma=1.2, size=sources)
        rates *= _RATE_PER_CELL * cells**3 * np.exp(0.45 * (8 - z)) / rates.sum()
        rows = np.c_[places * _CELL, rates]
        np.savetxt(folder / f"stars_{z:.3f}.csv", rows, "%.7g", ",", header="x,y,z,rate")
    gas = {"overdensity": {"file": folder / "gas_{redshift}.npy"}, "overdensity_kind": "1+delta"}
    stars = {"file": folder / "stars_{redshift}.csv", "position_unit": "cMpc"}
    return {
        "cosmology": {"redshift": 12, "h": 0.7, "omega_m": 0.3, "omega_b": 0.045, "expand": True},
        "mesh": {"cells": k.shape, "size": f"{cells * _CELL} cMpc", "boundary": "periodic"},
        "gas": {"temperature": "4 K", "hydrogen_mass_fraction": 0.76, "clumping": 2},
        "slices": [{"gas": gas, "catalogue": {**stars, "spectrum": {"blackbody": "5e4 K"}}}],
        "radiation": {"diffuse": "on-the-spot", "mean_free_path": "20 cMpc"},
        "output": {"redshifts": redshifts[slices // 4 or 1 :: slices // 4 or 1]},
    }


def timed_run(cells, sources, slices, engine, show=print):
    """Run it with its files and report, and show where the time has gone after each step."""
    spent, plan, add = Counter(), Lights._plan, Recorder.add

    def timed_plan(*arguments):
        began, method = perf_counter(), plan(*arguments)
        spent["all planning, also for the snapshots"] += perf_counter() - began
        return method

    def timed_add(recorder, step, gas):
        began = perf_counter()
        if not recorder.digest.steps:
            spent["checking the input"] = began - start - sum(vars(step.seconds).values())
        add(recorder, step, gas)
        spent["outputs"] += perf_counter() - began
        steps, seconds = recorder.digest.steps, recorder.digest.seconds
        split = {
            "beams": seconds.argot,
            "chemistry and reading slices": seconds.rest,
            **spent,
        }
        show(
            f"z = {step.redshift:.2f}, x_HII = {float(gas.x_HII.mean()):.3f}: {len(steps)} steps, "
            f"{sum(each.passes for each in steps)} passes, {perf_counter() - start:.1f} s ("
            + ", ".join(f"{name} {each:.1f}" for name, each in split.items())
            + ")"
        )

    with TemporaryDirectory() as folder:
        config = write_inputs(Path(folder), cells, sources, slices)
        with patch.object(Lights, "_plan", timed_plan), patch.object(Recorder, "add", timed_add):
            start = perf_counter()
            run = argot_rtl.run(config, Path(folder, "out"), engine=engine, keep=False)
    show(
        f"{cells}³ cells, {sources:,} sources and {slices} slices, with the report: "
        f"{perf_counter() - start:.1f} s, photon budget {run.budget.imbalance:+.3%}"
    )


if __name__ == "__main__":
    timed_run(*map(int, sys.argv[1:]), engine="cpu")
