"""The `bench` fixture: it builds a module and runs the calling file's cocotb tests on it."""

import json
import re
from dataclasses import asdict, dataclass

import pytest

from argot_rtl.cosim.design import RTL, Design
from tb.support.hollow import hollowed
from tb.support.runner import Simulation

CARD_RESULTS = "card.json"
"""A PCIe card's bench leaves its measurements in this file, for the report."""


def design_of(item, top, parameters, hollow):
    """Return the design that a test names. Its top may lie beside the test's file."""
    design = Design(top, parameters or {}, folders=(RTL, item.path.parent))
    return hollowed(design, hollow) if hollow else design


@dataclass
class Bench:
    item: pytest.Item
    simulator: str
    seed: int
    waves: bool

    @property
    def folder(self):
        """Where the run's log and waves go. It is the simulation's working directory."""
        name = re.sub(r"[^\w.-]+", "-", self.item.name).strip("-")
        runs = self.item.config.rootpath / "build" / "runs"
        return runs / self.item.path.parent.name / f"{self.item.path.stem}.{name}"

    def run(self, top, parameters=None, *, only=None, hollow=None, **settings):
        """Run the cocotb tests of the calling file, or those that match the pattern `only`.

        In the simulation, `argot_rtl.cosim.runner.settings()` gives the parameters and `settings`.
        Inner modules that match the pattern `hollow` have no logic: see `tb.support.hollow`.
        """
        __tracebackhide__ = True
        design = design_of(self.item, top, parameters, hollow)
        simulation = Simulation(design, self.simulator, self.seed, self.waves)
        outcomes = simulation.run(self.item.module.__name__, self.folder, only, settings)
        self.item.user_properties.append(("outcomes", [asdict(each) for each in outcomes]))
        if (card := self.folder / CARD_RESULTS).exists():
            self.item.user_properties.append(("card", json.loads(card.read_text())))
        failures = [f"{each.name}: {each.failure}" for each in outcomes if each.failure]
        if failures:
            pytest.fail("\n\n".join([*failures, f"log: {self.folder / 'sim.log'}"]), pytrace=False)
