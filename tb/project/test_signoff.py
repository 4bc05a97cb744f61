"""The testplan is complete, and each check of the sign-off fails when it should."""

import subprocess
import sys
from collections import Counter
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from argot_rtl.art.arithmetic import emg
from argot_rtl.cosim.design import Design
from argot_rtl.errors import ToolError
from tb.arith import cases
from tb.signoff import arithmetic, coverage, ledger, levels, soak, synth, testplan
from tb.signoff.area import area
from tb.support.report import regression
from tb.support.report.signoff import Figure, Section, Table
from tb.support.runner import SimulationError


def test_every_point_of_the_testplan_has_a_collected_test():
    # It collects with pytest, which cannot run inside itself.
    command = [sys.executable, "-m", "tb.signoff", "testplan"]
    done = subprocess.run(command, cwd=ledger.ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout.partition("\n\nPoints")[0] + done.stderr


def test_a_point_without_a_test_or_with_a_lost_one_is_found():
    plan = [{"says": "A", "tests": []}, {"says": "B", "tests": ["f::kept", "f::lost"]}]
    assert testplan.problems(plan, {"f::kept"}) == ["no test for: A", "not collected: f::lost"]


def test_a_crash_fails_the_soak_but_is_tried_again(tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "FOLDER", tmp_path)
    run = Mock(side_effect=[SimulationError("killed"), {"failure": None}])
    recipe = SimpleNamespace(fingerprint="the same", run=run)
    assert [soak.one_run(recipe, 1, "icarus") for _ in range(3)] == ["killed", None, None]


def test_the_soak_has_each_case_once_also_if_only_icarus_runs_it():
    tests = {
        "verilator": ["both[verilator-1]"],
        "icarus": ["both[icarus-1]", "both[icarus-2]", "lone[icarus]"],
    }
    found = soak.by_bench(lambda name: [SimpleNamespace(test=each) for each in tests[name]])
    assert {name: [(r.test, runs_on) for r, runs_on in each] for name, each in found.items()} == {
        "both": [("both[verilator-1]", "verilator"), ("both[icarus-2]", "icarus")],
        "lone": [("lone[icarus]", "icarus")],
    }


@pytest.mark.parametrize("count", [1, 3, 10, 11, 80])
def test_the_soak_gives_a_bench_all_seeds_and_leaves_out_no_parameters(monkeypatch, count):
    monkeypatch.setattr(soak, "with_seeds", lambda recipe, seeds: (recipe, seeds))
    runs = [run for run, *_ in soak.in_turns([(n, "icarus") for n in range(count)], range(5, 105))]
    assert {recipe for recipe, _ in runs} == set(range(count))
    assert {seed for _, seeds in runs for seed in seeds} == set(range(5, 105))


def test_a_whole_soak_meets_every_figure_if_no_run_fails():
    """It collects the benches with pytest, which cannot run inside itself."""
    code = (
        "from argparse import Namespace; from tb.signoff import benches, ledger, soak\n"
        "ledger.in_parallel = lambda _, tasks, *__: [None] * len(tasks)\n"
        "section = soak.run(Namespace(seed=1, fraction=1, jobs=1, only=benches.BLOCKS))\n"
        "assert section.passed, section.figures"
    )
    subprocess.run([sys.executable, "-c", code], cwd=ledger.ROOT, check=True)


def test_the_report_shows_a_missed_target_and_nothing_about_other_rtl(tmp_path):
    figures = [Figure("Score", "<80%", "95%", False)]
    section = Section("Mutation", "Method.", figures, [Table("Survivors", ["Wire"], [["a_q"]])])
    section.save(tmp_path / "mutate.json", "this")
    loaded = {rtl: Section.load(tmp_path / "mutate.json", rtl) for rtl in ("this", "other")}
    assert loaded == {"this": section, "other": None}
    regression.write(regression.Regression("All", {}, signoff=loaded), tmp_path)
    page = (tmp_path / regression.PAGE).read_text()
    for text in "Mutation: FAIL", "&lt;80%", "a_q", "make other":
        assert text in page


def test_the_fast_oracles_agree_with_mpmath_and_softfloat(seed):
    rng = np.random.default_rng(seed)
    depths = cases.floats_of(cases.depths(rng, 400))
    results = cases.floats_of(cases.bits_of(emg(depths)) + rng.integers(0, 9, (3, len(depths))))
    for i, tau in enumerate(cases.bits_of(depths).tolist()):
        slow = cases.emg_errors(tau, cases.bits_of(results[:, i]).tolist())
        if np.isfinite(results[:, i]).all():
            fast = arithmetic.worst_errors(depths[i : i + 1], results[:, i : i + 1].copy())
            for ours, true in zip(fast, slow, strict=True):  # ulps double at a power of 2
                assert ours in (pytest.approx(n * true, rel=0, abs=1e-3) for n in (1, 2)), hex(tau)
    pairs = cases.corner_pairs() + cases.random_pairs(rng, 5000)
    for unit in "add", "multiply":
        expected = [cases.softfloat(unit, a, b) for a, b in pairs]
        assert arithmetic.ieee(unit, *np.array(pairs).T).tolist() == expected


def small_design(folder, body):
    (folder / "rtl" / "small").mkdir(parents=True)
    (folder / "rtl" / "small" / "argot_small.sv").write_text(
        f"module argot_small (\n input logic clk_i, a_i, b_i, output logic q_o\n);\n"
        f"{body}\nendmodule"
    )
    return Design("argot_small", folders=(folder / "rtl",))


def test_synthesis_refuses_a_latch_and_counts_a_deep_memory_in_logic(tmp_path):
    with pytest.raises(ToolError, match="latch"):
        area(small_design(tmp_path / "a", "always_latch if (a_i) q_o = b_i;"))
    unregistered = """
        logic words_q[64]; logic [5:0] at_q;
        always_ff @(posedge clk_i) begin at_q <= {at_q[4:0], a_i}; words_q[at_q] <= b_i; end
        assign q_o = words_q[{at_q[4:0], b_i}];
    """
    assert area(small_design(tmp_path / "b", unregistered))["bits_in_logic"] == 64


@pytest.mark.parametrize(("bits", "expected"), [(6, 1), (7, 2), (37, 3)])
def test_levels_are_counted_in_six_input_luts(tmp_path, bits, expected):
    body = f"""
        logic [{bits - 1}:0] line_q;
        always_ff @(posedge clk_i) {{q_o, line_q}} <= {{&line_q, line_q[{bits - 2}:0], a_i}};
    """
    assert levels.levels_in(small_design(tmp_path, body))[0] == expected


@pytest.mark.parametrize(
    ("mhz", "dense", "met"),
    [(100.0, 12, [True, True, True]), (99.9, 13, [True, False, False])],
)
def test_a_slow_clock_or_a_deep_dense_fails_the_synthesis(mhz, dense, met):
    rates = {"top": {"clk_pcie_i": 120.0, "clk_kernel_i": mhz}}
    assert [each.met for each in synth.clock_figures(rates, (10, "a"), (dense, "b"))] == met


def test_a_waiver_excuses_only_missed_lines_and_an_idle_one_is_found():
    header = "line", "argot_delay.sv", 1, "block"
    points = Counter({header: 0, ("toggle", *header[1:]): 0, ("line", "argot_ram.sv", 1, "if"): 3})
    waivers = [
        {"file": "argot_delay.sv", "text": "A delay", "reason": "Because."},
        {"file": "argot_ram.sv", "text": "A RAM", "reason": "It is reached."},
    ]
    assert coverage.waived(points, waivers) == ({header: "Because."}, waivers[1:])


def test_a_cover_point_that_no_simulation_has_counts_as_missed():
    found = coverage.functional(["each bit of FAULTS: 3 bins", "each bit of FAULTS: hit 2"])
    assert found.pop("each bit of FAULTS") == (3, {2})
    assert found
    assert all(bins and not hit for bins, hit in found.values())
