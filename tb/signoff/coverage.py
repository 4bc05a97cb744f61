"""`make coverage`: the line, branch, toggle and functional coverage of the benches."""

import re
import shutil
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

from argot_rtl.cosim.design import RTL
from tb.signoff import benches, ledger
from tb.support.report.signoff import Figure, Section, Table

LEAST = {"line": 1.0, "branch": 1.0, "toggle": 0.95}
HERE = Path(__file__).parent
COVERS = HERE / "covers"
"""Each file binds cover points into the module of its name."""


def measure(recipe, seed):
    """Run a bench. Return its failure, [kind, file, line, what, hits], and its logged covers."""
    real = (path for path in recipe.design.sources() if path.is_relative_to(RTL))
    files = (COVERS / path.name.removeprefix("argot_") for path in real)
    bound = [*sorted(HERE.glob("argot_*.sv")), *(path for path in files if path.exists())]
    flags = "--coverage-line", "--coverage-toggle", "-Wno-lint", "-Wno-style", *map(str, bound)

    def work(folder):
        result = recipe.run(folder, seed, build_flags=flags)
        if not result["failure"]:
            result["points"] = read_points(folder / "coverage.dat")
            result["covers"] = sorted(
                set(re.findall("COVER (.*)", (folder / "sim.log").read_text()))
            )
            shutil.rmtree(folder)
        return result

    inputs = recipe.fingerprint, ledger.fingerprint(*bound, *ledger.code_of(__name__)), seed
    return ledger.remembered(ledger.work_folder("coverage", *inputs), work)


def read_points(path):
    """Return the points of rtl/ in Verilator's file of counts."""
    points = []
    for text, hits in re.findall(r"^C '(.*)' (\d+)$", path.read_text(), re.MULTILINE):
        fields = dict(each.split("\x02") for each in text.split("\x01")[1:])
        if (file := Path(fields["f"])).is_relative_to(RTL):
            kind = fields["page"].removeprefix("v_").partition("/")[0]
            what = f"{fields['o']} at {fields['n']}"
            points.append([kind, file.name, int(fields["l"]), what, int(hits)])
    return points


def waived(points, waivers):
    """Return {point: reason} for the missed points that a waiver names, and the unused waivers."""
    lines = {path.name: path.read_text().splitlines() for path in RTL.rglob("*.sv")}
    reasons, idle = {}, []
    for waiver in waivers:
        named = [
            point
            for point, hits in points.items()
            if not hits
            and point[:2] != ("toggle", waiver["file"])
            and point[1] == waiver["file"]
            and waiver["text"] in lines[point[1]][point[2] - 1]
        ]
        reasons |= dict.fromkeys(named, waiver["reason"])
        idle += [] if named else [waiver]
    return reasons, idle


def functional(logged):
    """Return {name: (bins, bins hit)}. A cover point that was never simulated has no bin hit."""
    written = "".join(path.read_text() for path in COVERS.iterdir())
    bins, hit = (
        dict.fromkeys(re.findall(r'argot_(?:cover|meeting) #\("(.*?)"', written), 1),
        defaultdict(set),
    )
    for line in logged:
        name, _, event = line.rpartition(": ")
        if event.startswith("hit"):
            hit[name].add(int(event.split()[1]))
        else:
            bins[name] = int(event.split()[0])
    return {name: (count, hit[name]) for name, count in sorted(bins.items())}


def run(options):
    recipes = benches.chosen(options)
    tasks = [(recipe, options.seed) for recipe in recipes]
    results = ledger.in_parallel(measure, tasks, options.jobs, "benches")
    points, logged = Counter(), []
    for recipe, result in zip(recipes, results, strict=True):
        if result["failure"]:
            raise RuntimeError(f"{recipe.test} failed: {result['failure']}")
        for *point, hits in result["points"]:
            points[tuple(point)] += hits
        logged += result["covers"]
    reasons, idle = waived(points, tomllib.loads((HERE / "waivers.toml").read_text())["waiver"])

    def hit_and_total(kind, file=None):
        mine = [p for p in points if p[0] == kind and file in (None, p[1]) and p not in reasons]
        return sum(points[point] > 0 for point in mine), len(mine)

    figures = []
    for kind, least in LEAST.items():
        hit, total = hit_and_total(kind)
        value = f"{hit / total:.1%}: {hit:,} of {total:,}"
        figures.append(
            Figure(f"{kind.title()} coverage", value, f"{least:.0%}", hit >= least * total)
        )
    covers, everything = functional(logged), len(benches.recipes())
    hit, total = sum(len(hit) for _, hit in covers.values()), sum(n for n, _ in covers.values())
    figures += [
        Figure("Benches", f"{len(recipes)} of {everything}", "all", len(recipes) == everything),
        Figure("Functional bins", f"{hit} of {total}", "all", hit == total),
        Figure("Unused waivers", str(len(idle)), "none", not idle),
    ]

    missed = sorted(p for p, hits in points.items() if not hits and p[0] != "toggle")
    tables = [
        Table(
            "Cover points",
            ["Point", "Bins", "Missed"],
            [
                [name, str(n), str(sorted(set(range(n)) - hit) or "")]
                for name, (n, hit) in covers.items()
            ],
        ),
        Table(
            "Lines and branches that were not reached",
            ["Source", "What", "Waiver"],
            [[f"{p[1]}:{p[2]}", p[3], reasons.get(p, "NONE")] for p in missed],
        ),
        Table(
            "By file",
            ["File", *map(str.title, LEAST)],
            [
                [file, *("{:,} of {:,}".format(*hit_and_total(kind, file)) for kind in LEAST)]
                for file in sorted({point[1] for point in points})
            ],
        ),
    ]
    method = (
        f"The {len(recipes)} block benches on Verilator, with seed {options.seed}. A point of the "
        "source counts once, over all its instances. A toggle is one edge of one bit."
    )
    return Section("Coverage", method, figures, tables)
