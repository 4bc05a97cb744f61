"""`make soak`: every bench on many seeds, jobs with PCIe faults, and a million descriptors."""

import re
import shlex
import shutil
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from math import ceil

from argot_rtl.spec import generate
from tb.signoff import benches, ledger
from tb.support.report.signoff import Figure, Section, Table
from tb.support.runner import SimulationError

SEEDS, SEEDS_IN_A_RUN = 100, 10
TOPS, SEEDS_ON_ICARUS = tuple(top.name for top in generate.TOPS), 5
"""These benches check every output for X, which only Icarus has. It is slow, and gets few seeds."""
CARDS = "tb.pcie.test_cards"
"""The bench that runs whole jobs on both cards, with each fault of PCIe."""
DESCRIPTORS, DESCRIPTORS_IN_A_RUN = 1_000_000, 4_000
"""Many more descriptors in one run would not fit in the bench's simulated memory."""


def one_run(recipe, seed, simulator):
    """Return a failure, if any. Only then is the log kept, which has all of them."""

    def work(folder):
        failure = recipe.run(folder, seed, simulator=simulator)["failure"]
        if failure:  # The summary may be hours away.
            print(f"\nfailed: {replay(recipe, seed, failure)}", flush=True)
        else:
            shutil.rmtree(folder)
        return failure

    try:
        folder = ledger.work_folder("soak", recipe.fingerprint, seed, simulator)
        return ledger.remembered(folder, work)
    except SimulationError as error:
        return str(error)


def with_seeds(recipe, seeds):
    """Return a recipe that runs a bench on several seeds, and still depends on its files."""
    more = {"bench": recipe.module, "seeds": list(seeds), "files": recipe.fingerprint[-1]}
    return replace(recipe, module="tb.signoff.many_seeds", settings=recipe.settings | more)


def replay(recipe, seed, failure):
    if recipe.module == "tb.dma.marathon":
        return f"{recipe.module} with seed {seed}"
    own = re.search(r"\bseed (\d+): ", failure)
    return f"make sim TEST={shlex.quote(recipe.test)} SEED={own[1] if own else seed}"


def by_bench(recipes):
    """Return {bench: [(a set of its parameters, the simulator)]}. Verilator is preferred."""
    found = {}
    for simulator in "verilator", "icarus":
        for recipe in recipes(simulator):
            bench, _, case = recipe.test.partition("[")
            variants = found.setdefault(bench, {})
            variants.setdefault(case.replace(simulator, ""), (recipe, simulator))
    return {bench: list(variants.values()) for bench, variants in found.items()}


def in_turns(variants, seeds):
    """Yield the runs of a bench. It gets all the seeds, and each set of parameters at least one."""
    for turn, first in enumerate(range(0, len(seeds), SEEDS_IN_A_RUN)):
        recipe, simulator = variants[turn % len(variants)]
        yield with_seeds(recipe, seeds[first : first + SEEDS_IN_A_RUN]), seeds[first], simulator
    for recipe, simulator in variants[ceil(len(seeds) / SEEDS_IN_A_RUN) :]:
        yield with_seeds(recipe, seeds[:1]), seeds[0], simulator


def run(options):
    def seeds(count):
        return range(options.seed, options.seed + ceil(count * options.fraction))

    chosen, known = by_bench(partial(benches.chosen, options)), by_bench(benches.recipes)
    on_icarus = benches.chosen(options, "icarus")
    tops = [each for each in on_icarus if each.design.top in TOPS and not each.hollow]
    (controller,) = benches.named("dma/test_controller.py::test_controller[default]")
    marathon = replace(
        controller, module="tb.dma.marathon", settings={"descriptors": DESCRIPTORS_IN_A_RUN}
    )
    runs = seeds(DESCRIPTORS / DESCRIPTORS_IN_A_RUN if "dma" in options.only else 0)
    # The benches take turns too, so that each of them has run early on.
    turns = zip_longest(*(in_turns(variants, seeds(SEEDS)) for variants in chosen.values()))
    tasks = [task for turn in turns for task in turn if task]
    cases, tried = sum(map(len, known.values())), len({recipe.test for recipe, *_ in tasks})
    tasks += [(recipe, seed, "icarus") for seed in seeds(SEEDS_ON_ICARUS) for recipe in tops]
    tasks += [(marathon, seed, "verilator") for seed in runs]
    failures = ledger.in_parallel(one_run, tasks, options.jobs, "runs")

    rows = [
        [replay(recipe, seed, failure), failure.strip().splitlines()[-1][:200]]
        for (recipe, seed, _), failure in zip(tasks, failures, strict=True)
        if failure
    ]
    each, sent = len(seeds(SEEDS)), len(runs) * DESCRIPTORS_IN_A_RUN
    watched = {recipe.design.top for recipe in tops}
    faulty = sum(len(r.settings["seeds"]) for r, *_ in tasks if r.settings.get("bench") == CARDS)
    figures = [
        Figure("Benches", f"{len(chosen)} of {len(known)}", "all", len(chosen) == len(known)),
        Figure("Sets of parameters", f"{tried} of {cases}", "all", tried == cases),
        Figure("Seeds of each bench", str(each), f"{SEEDS}", each >= SEEDS),
        Figure("Tops watched for X", f"{len(watched)}", f"{len(TOPS)}", watched == set(TOPS)),
        Figure("Seeds of whole jobs with PCIe faults", str(faulty), f"{SEEDS}", faulty >= SEEDS),
        Figure("Descriptors", f"{sent:,}", f"{DESCRIPTORS:,}", sent >= DESCRIPTORS),
        Figure("Runs that failed", f"{len(rows)} of {len(tasks):,}", "none", not rows),
    ]
    method = (
        f"The block benches, from seed {options.seed} on, with synchronisers that "
        "slip and resets at any time. A simulation runs "
        f"{SEEDS_IN_A_RUN} seeds in a row, and a bench's sets of parameters take turns. "
        "A set that gets no turn runs on one seed. "
        f"The tops also run on Icarus for {len(seeds(SEEDS_ON_ICARUS))} seeds, with no output X."
    )
    tables = [Table("Failures", ["Replay", "Message"], rows)] if rows else []
    return Section("Soak", method, figures, tables)
