"""The regression's benches as data, so that the sign-off can run them in other ways."""

import io
import re
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from argot_rtl.cosim.design import RTL, Design
from tb.signoff.ledger import ROOT, code_of, fingerprint
from tb.support.bench import design_of
from tb.support.runner import Simulation, SimulationError

BLOCKS = tuple(sorted({path.relative_to(RTL).parts[0] for path in RTL.rglob("*.sv")}))
"""The folders of rtl/. Each has its benches in the folder of tb/ that has the same name."""

_STOPPED = re.compile("KeyboardInterrupt|SimFailure|MemoryError")
"""How cocotb reports a test that was ended from outside."""


@dataclass(frozen=True)
class Recipe:
    """The arguments of one `bench.run`."""

    test: str
    """The pytest ID."""
    module: str
    path: Path
    design: Design
    only: str | None
    settings: dict
    hollow: str | None = None
    """A pattern for the inner modules that the design's last folder replaces."""
    marks: tuple[str, ...] = ()
    """The names of the test's pytest marks."""

    @property
    def fingerprint(self):
        """A value that changes whenever the result of the bench could change."""
        files = *self.design.sources(), *code_of(self.module, __name__)
        return self.test, self.only, self.settings, self.design.parameters, fingerprint(*files)

    def simulation(self, seed=1, simulator="verilator", **options):
        return Simulation(self.design, simulator, seed, **options)

    def run(self, folder, seed, **options):
        """Return the names of the cocotb tests that ran, and one failure, if any.

        A crash or a stop raises `SimulationError`, so that it is not cached as a result.
        """
        simulation = self.simulation(seed, **options)
        outcomes = simulation.run(self.module, folder, self.only, self.settings)
        failures = (f"{each.name}: {each.failure}" for each in outcomes if each.failure)
        failure = next(failures, None)
        if failure and _STOPPED.search(failure):
            raise SimulationError(f"{self.test} was stopped: {failure}")
        return {"tests": [each.name for each in outcomes], "failure": failure}


class _Recorder:
    """A pytest plugin that calls each bench with a stub that records its arguments."""

    def __init__(self):
        self.recipes = []

    def pytest_runtestloop(self, session):
        for item in (each for each in session.items if "bench" in each.fixturenames):

            def run(top, parameters=None, *, only=None, hollow=None, item=item, **settings):
                design = design_of(item, top, parameters, hollow)
                marks = tuple(sorted({mark.name for mark in item.iter_markers()}))
                known = item.nodeid, item.module.__name__, item.path
                self.recipes.append(Recipe(*known, design, only, settings, hollow, marks))

            arguments = dict(item.callspec.params)
            item.obj(SimpleNamespace(simulator=arguments.pop("simulator"), run=run), **arguments)
        return True


@cache
def recipes(simulator="verilator"):
    """Return the benches of all blocks."""
    recorder, folders = _Recorder(), [str(ROOT / "tb" / block) for block in BLOCKS]
    with redirect_stdout(io.StringIO()) as output:
        options = "--sim", simulator, "--signoff", "--assert=plain"
        status = pytest.main([*folders, *options], plugins=[recorder])
    if status or not recorder.recipes:
        raise RuntimeError(f"pytest did not collect the benches:\n{output.getvalue()}")
    return recorder.recipes


def chosen(options, simulator="verilator"):
    """Return the benches of the blocks or the files that `--only` names."""
    wanted = set(options.only)
    return [
        each
        for each in recipes(simulator)
        if wanted & {each.design.top, *each.path.relative_to(ROOT / "tb").with_suffix("").parts}
    ]


def named(*tests):
    """Return the Verilator benches with these IDs, which omit "tb/" and the simulator."""
    known = {}
    for recipe in recipes():
        name = recipe.test.removeprefix("tb/").replace("[verilator]", "").replace("verilator-", "")
        known[name] = recipe
    return [known[test] for test in tests]
