"""The accelerator's modelled rate against the mesh's size, beside the measured software's.

`python -m tb.validation.rates [IMAGE]` prints the table of docs/results/performance.md and draws
its plot. The plot's software rates are read from the table of docs/results/speed.md.
"""

import re
import sys
from pathlib import Path

from matplotlib.figure import Figure

import argot_rtl
from argot_rtl.spec.configs import CONFIGS

DOCS = Path(__file__).parents[2] / "docs"
CLOCK_HZ, NSIDE, BANDS = 200e6, 8, 3
SIDES = 16, 24, 32, 40, 64, 100, 128, 256
ENGINES = "`cpu`, 2 threads", "`cuda`", "`cuda-resident`"


def modelled(config):
    """Return millions of cell-directions per second, by the mesh's side."""
    cycles = {side: argot_rtl.plan(side, NSIDE, config, BANDS).cycles for side in SIDES}
    return {side: side**3 * 12 * NSIDE**2 * CLOCK_HZ / cycles[side] / 1e6 for side in SIDES}


def measured(engine):
    """Return the same from an engine's row of the manual."""
    page = (DOCS / "results" / "speed.md").read_text(encoding="utf-8")
    table = page[page.index("| Million cell-directions/s |") :]
    sides = re.findall(r"(\d+)³", table.partition("\n")[0])
    rates = re.search(rf"^\| {engine} \|(.*)\|$", table, re.MULTILINE)[1].split("|")
    return {int(n): float(rate.replace(",", "")) for n, rate in zip(sides, rates, strict=True)}


def as_figure(hardware, software):
    figure = Figure(figsize=(7.5, 4.5), layout="constrained")
    axes = figure.subplots()
    for series, style in (software, "s--"), (hardware, "o-"):
        for name, rates in reversed(series.items()):
            per_second = [1e6 * rate for rate in rates.values()]
            axes.plot(list(rates), per_second, style, label=name.replace("`", ""))
    axes.set(xscale="log", yscale="log", xlabel="cells", ylabel="cell-directions per second")
    axes.set_xticks(SIDES, [f"{side}³" for side in SIDES])
    axes.set_xticks([], minor=True)
    axes.set_title(
        f"Sweeps of {BANDS} bands at Nside {NSIDE}. Dashed: software, measured.\n"
        f"Solid: the accelerator, modelled at an assumed {CLOCK_HZ / 1e6:.0f} MHz.",
        fontsize=10,
    )
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    return figure


if __name__ == "__main__":
    names = sorted(CONFIGS, key=lambda name: CONFIGS[name].pe_count * CONFIGS[name].bands)
    hardware = {f"`{name}`": modelled(name) for name in names}
    software = {engine: measured(engine) for engine in ENGINES}
    print("| Million cell-directions/s |", *(f"{side}³ |" for side in SIDES))
    print("|---|" + "--:|" * len(SIDES))
    for name, rates in hardware.items():
        print(f"| {name} |", *(f"{rates[side]:,.0f} |" for side in SIDES))
    path = sys.argv[1] if sys.argv[1:] else DOCS / "images" / "rates.png"
    as_figure(hardware, software).savefig(path, dpi=100)
