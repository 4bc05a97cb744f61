"""`make mutate`: how many faults, in the netlist and in the source, the benches find."""

from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from tb.signoff import ledger
from tb.signoff.mutants import source
from tb.signoff.mutants.mutant import Mutant
from tb.signoff.mutants.plan import COUNTS, Plan, folder_of, modules
from tb.signoff.mutants.trial import EQUIVALENT, KILLED, SURVIVED, Attempt, judge
from tb.support.report.signoff import Figure, Section, Table

LEAST_SCORE, LEAST_IN_A_FOLDER = 0.98, 0.95
VERDICTS = KILLED, EQUIVALENT, SURVIVED


def chosen(plan: Plan, names: Iterable[str]) -> list[Path]:
    """Return the modules with these names, in these folders, or whose first bench is named."""

    def known_as(path: Path) -> set[str]:
        first = (bench.first.path.stem for bench in plan.nearest(path.stem)[:1])
        return {path.stem, *folder_of(path).split("/"), *first}

    return [path for path in modules() if known_as(path) & set(names)]


def with_attempts(plan: Plan, mutants: list[Mutant]) -> list[tuple[Mutant, list[Attempt]]]:
    """Give each mutant its benches. All that share a bench also share one build of it."""
    company, trials = defaultdict(list), []
    for mutant in mutants:
        near = plan.benches_for(mutant)
        for bench in near:
            company[bench.first.test].append(mutant)
        trials.append((mutant, [Attempt(each.runs, company[each.first.test]) for each in near]))
    return trials


def score(tally: Counter) -> float:
    return tally[KILLED] / max(tally[KILLED] + tally[SURVIVED], 1)


def _table(title: str, tallies: dict[str, Counter]) -> Table:
    rows = [
        [
            name,
            *(str(n) for n in (each.total(), *map(each.__getitem__, VERDICTS))),
            f"{score(each):.1%}",
        ]
        for name, each in tallies.items()
        if each
    ]
    return Table(
        f"By {title.lower()}", [title, "Mutants", *map(str.title, VERDICTS), "Score"], rows
    )


def run(options: Namespace) -> Section:
    plan, seed = Plan(), options.seed
    if not (paths := chosen(plan, options.only)):
        raise SystemExit(f"no mutants are drawn from {', '.join(options.only)}")
    groups, served = defaultdict(list), Counter()
    for path in paths:
        for kind in COUNTS:
            drawn = plan.draw(kind, path, seed, options.fraction)
            groups[folder_of(path), kind] += drawn
            served[path] += bool(drawn)
    trials = [(*key, *each) for key, group in groups.items() for each in with_attempts(plan, group)]
    tasks = [(mutant, attempts, seed) for *_, mutant, attempts in trials]
    verdicts = ledger.in_parallel(judge, tasks, options.jobs, "mutants")

    folders, kinds, survivors = defaultdict(Counter), defaultdict(Counter), []
    errors = defaultdict(Counter, {error: Counter() for error in source.ERRORS})
    for (folder, kind, mutant, attempts), (verdict, troubles) in zip(trials, verdicts, strict=True):
        for tally in folders[folder], kinds[kind], errors[mutant.error]:
            tally[verdict] += 1
        if verdict == SURVIVED:
            note = "; ".join(troubles) if attempts else "no bench has these parameters"
            survivors.append(
                [f"{mutant.module}.sv:{mutant.line}", mutant.error, mutant.change, note]
            )
    total, both = sum(kinds.values(), Counter()), sum(n == len(COUNTS) for n in served.values())
    worst = min(folders, key=lambda name: score(folders[name]))
    lowest, everything = score(folders[worst]), len(modules())
    figures = [
        *(
            Figure(f"Mutants in the {kind}", f"{n:,}", f"{least:,}", n >= least)
            for kind, least in COUNTS.items()
            for n in [kinds[kind].total()]
        ),
        Figure("Modules with both kinds", f"{both} of {everything}", "all", both == everything),
        Figure("Score", f"{score(total):.1%}", f"{LEAST_SCORE:.0%}", score(total) >= LEAST_SCORE),
        Figure(
            "Lowest score of a folder",
            f"{lowest:.1%}, in {worst}",
            f"{LEAST_IN_A_FOLDER:.0%}",
            lowest >= LEAST_IN_A_FOLDER,
        ),
    ]
    tables = [
        _table("Folder", folders),
        _table("Error", errors),
        Table("Survivors", ["Source", "Error", "Change", "Runs with no verdict"], survivors),
    ]
    method = (
        f"Random mutants of each module, with seed {seed}, each against the smallest benches that "
        "hold it. The score leaves out only those that ABC proves equivalent."
    )
    return Section("Mutation", method, figures, tables)
