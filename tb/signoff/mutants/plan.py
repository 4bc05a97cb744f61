"""Which mutants a campaign has, and on which benches each one is tried."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from pathlib import Path

from argot_rtl.cosim.design import RTL, Design
from argot_rtl.spec.configs import CONFIGS
from argot_rtl.spec.generate import TOPS
from tb.signoff import benches
from tb.signoff.mutants import cells, source
from tb.signoff.mutants.mutant import Mutant, Parameters
from tb.signoff.mutants.survey import Survey

COUNTS = {"netlist": 1_000, "source": 300}
"""The fewest mutants of each kind. The modules get them in proportion to their lines."""

NEAREST_TOPS = 2
"""A mutant is tried on the benches of this many of the smallest modules that hold it."""

LARGEST_FOR_ICARUS = 40_000
"""In bytes of Verilog. Up to this size, Verilator's speed does not pay for its build."""


def modules() -> list[Path]:
    """Return the files of rtl/ that hold logic. The others are constants and the assertion."""
    paths = RTL.rglob("*.sv")
    return sorted(path for path in paths if not path.stem.endswith(("_pkg", "argot_assert")))


def folder_of(path: Path) -> str:
    return path.parent.relative_to(RTL).as_posix()


def _lines(path: Path) -> int:
    return len(re.findall(r"^ *[^ /\n]", path.read_text(), re.MULTILINE))


@dataclass(frozen=True)
class Bench:
    """A bench with one set of parameters."""

    runs: dict[str, benches.Recipe]
    """For each simulator that runs it, with the cheaper one first."""
    size: int
    holds: frozenset[tuple[str, Parameters]]

    @property
    def first(self) -> benches.Recipe:
        return next(iter(self.runs.values()))

    @property
    def starts_cold(self) -> bool:
        return "cold_start" in self.first.marks

    @property
    def cost(self) -> tuple[int, bool, bool]:
        """It orders the benches. At one size, those of rules are the fastest and the strictest."""
        return self.size, "rules" not in self.first.marks, "verilator" not in self.runs


class Plan:
    """The benches and the shipped designs, elaborated."""

    def __init__(self) -> None:
        self.survey, runs = Survey(), defaultdict(dict)
        for simulator in "verilator", "icarus":
            for recipe in benches.recipes(simulator):
                runs[re.sub(rf"\[{simulator}\]|{simulator}-", "", recipe.test)][simulator] = recipe
        self.benches = sorted(map(self._bench, runs.values()), key=lambda bench: bench.cost)

    def _bench(self, runs: dict[str, benches.Recipe]) -> Bench:
        recipe = next(iter(runs.values()))
        design, files = recipe.design, recipe.design.sources()
        if recipe.hollow:
            whole = self.survey.add(replace(design, folders=design.folders[:-1]))
            holds, files = frozenset(each for each in whole if each[0] == design.top), files[-1:]
        else:
            holds = self.survey.add(design)
        size = sum(path.stat().st_size for path in files)
        order = sorted(runs, key=lambda name: (name == "icarus") != (size <= LARGEST_FOR_ICARUS))
        return Bench({name: runs[name] for name in order}, size, holds)

    @cached_property
    def _with_shipped(self) -> Survey:
        """An error that only a shipped design has is drawn too, and then no bench can kill it."""
        for top in TOPS:
            self.survey.add(Design(top.name))
        for config in CONFIGS.values():
            self.survey.add(Design("argot_top", config.parameters))
        return self.survey

    def nearest(self, module: str, variants: Iterable[Parameters] | None = None) -> list[Bench]:
        """Return the benches for a module with any of these parameters, the smallest first."""
        wanted = {(module, each) for each in variants or self.survey.bodies[module]}
        found = [each for each in self.benches if each.holds & wanted and not each.starts_cold]
        whole = (each.first.design.top for each in found if not each.first.hollow)
        tops = list(dict.fromkeys(whole))[:NEAREST_TOPS]
        return [each for each in found if each.first.hollow or each.first.design.top in tops]

    def benches_for(self, mutant: Mutant) -> list[Bench]:
        """Return the nearest benches, and the cold starts if the error may concern a reset."""
        wanted = {(mutant.module, each) for each in mutant.variants}
        cold = [each for each in self.benches if each.starts_cold and each.holds & wanted]
        near = self.nearest(mutant.module, mutant.variants)
        if mutant.error not in (source.RESET, source.PRIORITY):
            return near
        return sorted(cold + near, key=lambda bench: bench.cost)

    @cached_property
    def _all_lines(self) -> int:
        return sum(map(_lines, modules()))

    def draw(self, kind: str, path: Path, seed: int, fraction: float = 1) -> list[Mutant]:
        """Return a module's mutants. Those of a smaller fraction are the first of a larger."""
        count = ceil(fraction * COUNTS[kind] * _lines(path) / self._all_lines)
        bodies = self._with_shipped.bodies[path.stem]
        if kind == "source":
            return source.draw(path, bodies, count, seed)
        # A netlist is for one set of parameters, which is taken from the smallest benches.
        if not (near := self.nearest(path.stem)):
            return []
        own = [each for each in near if each.cost == near[0].cost]
        variants = sorted(
            {values for each in own for name, values in each.holds if name == path.stem}
        )
        parameters = random.Random(f"{path.stem} {seed}").choice(variants)
        return cells.draw(path, parameters, bodies[parameters], count, seed)

    def gaps(self, paths: Iterable[Path]) -> list[str]:
        """Say which of these modules would get no mutant of one kind, without running Yosys."""
        found = []
        for path in paths:
            bodies = self.survey.bodies[path.stem]
            if not self.nearest(path.stem):
                found.append(f"no bench holds {path.stem}")
            elif not any(any(source.every(path, dict([each]))) for each in bodies.items()):
                found.append(f"{path.stem} has no place for an error in the source")
        return found
