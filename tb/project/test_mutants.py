"""Every module has mutants, each is the error that it says, and proofs excuse no real one."""

import re
import subprocess
import sys

import pytest

from argot_rtl.cosim import tools
from argot_rtl.cosim.design import RTL, Design
from argot_rtl.spec.generate import generated_files
from tb.signoff import ledger
from tb.signoff.mutants import cells, plan, source
from tb.signoff.mutants.equivalence import memory_bits, proved_equivalent
from tb.signoff.mutants.survey import Survey
from tb.support.yosys import yosys

SMALL = """// Some logic with a place for each error.
module argot_small #(
    parameter int Width = 40
) (
    input logic clk_i, rst_ni, set_i, drop_i,
    input logic [Width-1:0] a_i, b_i,
    output logic [Width-1:0] sum_o,
    output logic [1:0] swapped_o,
    output logic below_o, flag_o, late_o
);
  logic [6:0] count_q;
  assign sum_o = a_i + b_i;
  assign below_o = a_i < b_i && (a_i != b_i);
  assign late_o = count_q[6];
  for (genvar i = 0; i < 2; i++) begin : g_bit
    assign swapped_o[1-i] = b_i[i];
  end
  always_ff @(posedge clk_i) begin
    count_q <= count_q + 7'(set_i);
    if (!rst_ni) flag_o <= 1'b0;
    else if (set_i) flag_o <= 1'b1;
    else if (drop_i) flag_o <= 1'b0;
  end
endmodule
"""
DRIVER = """module driver;
  logic clk_i = 0, rst_ni = 0, set_i = 1, drop_i = 1, below_o, flag_o, late_o, after_reset;
  logic [39:0] a_i = 40'h80_ffff_ffff, b_i = 1, sum_o;
  logic [1:0] swapped_o;
  argot_small u_small (.*);
  initial begin
    #1 clk_i = 1; #1 clk_i = 0; after_reset = flag_o; rst_ni = 1; #1 clk_i = 1;
    #1 $display("%h %b %b %b %b", sum_o, swapped_o, below_o, after_reset, flag_o);
  end
endmodule
"""
RIGHT = "8100000000 10 0 0 1"


@pytest.fixture
def small(tmp_path, monkeypatch):
    """Return the module's file, and its elaborations."""
    monkeypatch.setattr(ledger, "FOLDER", tmp_path / "ledger")
    (tmp_path / "rtl").mkdir()
    (path := tmp_path / "rtl" / "argot_small.sv").write_text(SMALL)
    survey = Survey()
    survey.add(Design("argot_small", folders=(path.parent,)))
    return path, survey.bodies["argot_small"]


def simulations(folder, text, count):
    """Return what the driver prints with no mutant, and then with each."""
    (folder / "all.sv").write_text(text + DRIVER)

    def run(*command):
        options = {"cwd": folder, "env": tools.environment(), "text": True}
        return subprocess.check_output(command, **options).strip()

    run("iverilog", "-g2012", "-s", "driver", "all.sv")
    return [run("vvp", "a.out", f"+argot_small={number}") for number in range(count + 1)]


def proved(folder, kind, path, mutant):
    (folder := folder / "mutant").mkdir(exist_ok=True)
    (folder / path.name).write_text(kind.text(path, [mutant]))
    return proved_equivalent(Design(path.stem, folders=(folder,)), folder)


def test_every_module_has_a_bench_and_a_place_for_a_mutant():
    """The plan collects the benches with pytest, which cannot run inside itself."""
    code = "from tb.signoff.mutants.plan import *; print(Plan().gaps([*modules(), Path('new.sv')]))"
    said = subprocess.check_output([sys.executable, "-c", code], cwd=ledger.ROOT, text=True)
    assert said.strip() == "['no bench holds new']"


def test_the_files_without_mutants_are_packages_of_constants():
    others = set(RTL.rglob("*.sv")) - set(plan.modules()) - {RTL / "common" / "argot_assert.sv"}
    assert not [path for path in others if re.search("^module", path.read_text(), re.MULTILINE)]
    generated = {RTL / name for name in generated_files()}
    assert others - generated == {RTL / "pe" / "argot_pe_pkg.sv"}


def test_each_error_in_the_source_does_what_it_says(small, tmp_path):
    path, bodies = small
    mutants = list(source.every(path, bodies))
    right, *wrong = simulations(tmp_path, source.text(path, mutants), len(mutants))
    found = {(m.error, m.change): shown for m, shown in zip(mutants, wrong, strict=True)}
    assert right == RIGHT
    assert {mutant.error for mutant in mutants} == set(source.ERRORS)
    expected = {
        (source.WIDTH, "a_i + b_i loses its top bit"): "0100000000 10 0 0 1",
        (source.WIDTH, "a_i + b_i is cut to 32 bits"): "0000000000 10 0 0 1",
        (source.CARRY, "a_i + b_i has no carry into bit 32"): "8000000000 10 0 0 1",
        (source.COMPARISON, "a_i < b_i becomes (a_i) <= (b_i)"): RIGHT,
        (source.TERM, "a_i < b_i && (a_i != b_i) becomes (a_i != b_i)"): "8100000000 10 1 0 1",
        (source.RESET, "flag_o <= 1'b0; is left out"): "8100000000 10 0 x 1",
        (source.PRIORITY, "set_i becomes (set_i) && !(drop_i)"): "8100000000 10 0 0 0",
        (source.INDEX, "b_i[i] becomes (b_i[0])"): "8100000000 11 0 0 1",
    }
    assert {key: found.get(key) for key in expected} == expected


def test_a_netlist_is_right_until_a_mutant_is_selected(small, tmp_path):
    path, bodies = small
    mutants = cells.draw(path, *next(iter(bodies.items())), count=20, seed=1)
    right, *wrong = simulations(tmp_path, cells.text(path, mutants), len(mutants))
    assert right == RIGHT
    assert len(set(wrong)) > 3


def test_only_a_mutant_that_changes_nothing_is_proved_equivalent(small, tmp_path):
    """The dropped carry of the count shows only after 64 cycles, which no proof looks at."""
    path, bodies = small
    mutants = [each for each in source.every(path, bodies) if each.error != source.WIDTH]
    assert {each.change for each in mutants if proved(tmp_path, source, path, each)} == {
        "a_i < b_i becomes (a_i) <= (b_i)",
        "a_i < b_i && (a_i != b_i) becomes (a_i < b_i)",
    }
    for mutant in cells.draw(path, *next(iter(bodies.items())), count=40, seed=1):
        if mutant.change.startswith("inv on Q"):
            assert not proved(tmp_path, cells, path, mutant), mutant.change


def test_the_size_of_a_memory_is_read_from_the_netlist(tmp_path):
    """A sequential proof of a large one would take all the machine's memory."""
    design = Design("argot_ram", {"Width": 7, "AddressWidth": 9})
    yosys(f"{design.read_slang()}; proc; memory_collect; write_rtlil ram.il", tmp_path)
    assert memory_bits((tmp_path / "ram.il").read_text()) == 7 * 512


@pytest.mark.parametrize(
    "count", ["count_q > 7'd4 ? '0 : count_q + 1'b1", "count_q > 7'd4 ? count_q : 7'(set_i)"]
)
def test_a_sequential_proof_excuses_a_state_that_cannot_be_reached(small, tmp_path, count):
    """Of the second count, induction alone leaves nothing to prove."""
    path, _ = small
    path.write_text(SMALL.replace("count_q + 7'(set_i)", count))
    survey = Survey()
    survey.add(Design("argot_small", folders=(path.parent,)))
    (cut,) = (
        each
        for each in source.every(path, survey.bodies["argot_small"])
        if re.match("count_q >.* top bit", each.change)
    )
    assert proved(tmp_path, source, path, cut)


def test_a_sequential_proof_starts_with_a_reset(small, tmp_path):
    """The count has its top bit only after it was zero, as it is before the first reset."""
    path, _ = small
    counts = "if (!rst_ni) count_q <= 7'd1; else count_q <= {count_q == '0, 6'd1};"
    path.write_text(SMALL.replace("count_q <= count_q + 7'(set_i);", counts))
    survey = Survey()
    survey.add(Design("argot_small", folders=(path.parent,)))
    mutants = source.every(path, survey.bodies["argot_small"])
    found = {m.error: proved(tmp_path, source, path, m) for m in mutants if "count_q" in m.change}
    assert found == {source.WIDTH: True, source.RESET: False}
