"""Try one mutant on its benches, until one of them kills it."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from argot_rtl.cosim.design import RTL, Design
from tb.signoff import ledger
from tb.signoff.benches import Recipe
from tb.signoff.mutants import cells, equivalence, source
from tb.signoff.mutants.mutant import Mutant, file_of
from tb.signoff.netlist import NETLIST_FLAGS
from tb.support.runner import SimulationError

KILLED, EQUIVALENT, SURVIVED = "killed", "equivalent", "survived"
MOST_SECONDS = 3600
"""Of processor time for one simulation. A mutant that stops simulated time gets no verdict."""


class Attempt(NamedTuple):
    """A bench on which a mutant is tried."""

    runs: dict[str, Recipe]
    company: Sequence[Mutant]
    """The mutants that are in the same build, including this one."""


def _code() -> str:
    return ledger.fingerprint(*ledger.code_of(__name__))


def _of_module(mutants: Sequence[Mutant], module: str) -> list[Mutant]:
    return [each for each in mutants if each.module == module]


def stand_in(module: str, mutants: Sequence[Mutant]) -> Path:
    """Return a folder with the file that holds these mutants of a module."""
    kind = cells if mutants[0].error == cells.ERROR else source
    sources = ledger.fingerprint(*Design(module).sources())

    def write(folder: Path) -> None:
        (folder / f"{module}.sv").write_text(kind.text(file_of(module), mutants), encoding="utf-8")

    folder = ledger.work_folder("mutate", "text", sources, _code(), mutants)
    ledger.remembered(folder, write)
    return folder


def _failure(
    recipe: Recipe, simulator: str, company: Sequence[Mutant], mutant: Mutant | None, seed: int
) -> str | None:
    """Return the first failure of a bench, with one mutant of its build or with none."""

    def work(folder: Path) -> str | None:
        names = dict.fromkeys(each.module for each in company)
        folders = (stand_in(name, _of_module(company, name)) for name in names)
        design = replace(recipe.design, folders=(*recipe.design.folders, *folders))
        options = {"build_flags": NETLIST_FLAGS} if simulator == "verilator" else {}
        if mutant:
            number = _of_module(company, mutant.module).index(mutant) + 1
            options["plusargs"] = (f"+{mutant.module}={number}",)
        if shutil.which("prlimit"):
            os.environ["SIM_CMD_PREFIX"] = f"prlimit --cpu={MOST_SECONDS}"
        mutated = replace(recipe, design=design)
        result = mutated.run(folder, seed, simulator=simulator, stop_at_failure=True, **options)
        if mutant and result["failure"] and _failure(recipe, simulator, company, None, seed):
            raise SimulationError(f"{recipe.test} fails with no mutant selected")
        if mutant or not result["failure"]:
            shutil.rmtree(folder)
        return result["failure"]

    inputs = recipe.fingerprint, _code(), mutant or company, seed
    return ledger.remembered(ledger.work_folder("mutate", "run", *inputs), work)


def _equivalent(mutant: Mutant) -> bool:
    """Say whether it is proved equivalent with every set of parameters in which it exists."""

    def work(folder: Path) -> bool:
        folders = RTL, stand_in(mutant.module, [mutant])
        designs = (Design(mutant.module, dict(each), folders) for each in mutant.variants)
        proved = all(equivalence.proved_equivalent(design, folder) for design in designs)
        shutil.rmtree(folder)
        return proved

    sources = ledger.fingerprint(*Design(mutant.module).sources())
    return ledger.remembered(ledger.work_folder("mutate", "proof", sources, _code(), mutant), work)


def judge(mutant: Mutant, attempts: Sequence[Attempt], seed: int) -> tuple[str, list[str]]:
    """Return the verdict, and why any simulation gave none.

    A bench runs on one simulator. The other one is tried if the first gives no verdict, and Icarus
    is tried for a missing reset, because only it simulates X. A proof is slower than a module's own
    benches, and faster than those of a larger module, so it comes between them.
    """
    troubles, tops = [], set()
    for runs, company in attempts:
        tops |= {recipe.design.top for recipe in runs.values() if "cold_start" not in recipe.marks}
        if len(tops) > 1 and _equivalent(mutant):
            return EQUIVALENT, []
        for simulator, recipe in runs.items():
            try:
                if _failure(recipe, simulator, company, mutant, seed):
                    return KILLED, []
            except SimulationError as error:
                troubles.append(str(error).partition("\n")[0])
                continue
            if simulator == "icarus" or mutant.error != source.RESET:
                break
    return (EQUIVALENT, []) if _equivalent(mutant) else (SURVIVED, troubles)
