"""The prover rejects a false, an undecided and a vacuous proof. The design is a counter."""

import pytest

from argot_rtl.cosim.design import Design
from tb.formal.prover import HERE, STEPS, ProofError, Prover

ENGINES = ["pdr", "induction", "lemmas"]


@pytest.fixture
def counter(folder, tmp_path):
    def build(rules, engine="pdr"):
        (tmp_path / "argot_counter.sv").write_text(
            "module argot_counter (input logic counts_i, free_clk_i, output logic high_o);\n"
            "  assign high_o = 1'b1;\n"
            "  wire step = 1'b1;\n"
            "  logic [7:0] count_q = '0, other_q = '0, unset_q;\n"
            "  always_ff @(posedge step) count_q <= count_q + counts_i;\n"
            "  always_ff @(posedge free_clk_i) other_q <= other_q + counts_i;\n"
            "  always_ff @(posedge step) unset_q <= unset_q;\n"
            f"  {rules}\n"
            "endmodule\n"
        )
        prover = Prover(Design("argot_counter", {}, (HERE / "rules", tmp_path)), folder, engine)
        prover.build()
        return prover

    return build


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("claim", "step"),
    [("count_q != 20", 20), ("count_q == other_q", 1), ("unset_q != 77", 0)],
    ids=["late", "clocks_are_free", "power_up_is_free"],
)
def test_a_failure_gives_the_assertion_and_its_trace(counter, folder, engine, claim, step):
    prover = counter(f"argot_rule a (1, 1), b (1, {claim}), c (1, 1);", engine)
    with pytest.raises(ProofError) as failure:
        prover.prove()
    name, trace = str(failure.value).splitlines()
    assert int(name.removeprefix("b fails in step ")) >= step
    assert trace == f"trace: {folder / 'trace.vcd'}"
    assert claim.split()[0] in (folder / "trace.vcd").read_text()


@pytest.mark.parametrize("engine", ["induction", "lemmas"])
@pytest.mark.parametrize("far", "abc")
def test_a_bounded_search_is_no_proof(counter, engine, far):
    rules = (f"{name} (1, {f'count_q != {STEPS + 1}' if name == far else 1})" for name in "abc")
    prover = counter(f"argot_rule {', '.join(rules)};", engine)
    with pytest.raises(ProofError, match="neither a proof nor a trace"):
        prover.prove()


@pytest.mark.parametrize("engine", ENGINES)
def test_an_assumption_that_empties_a_proof_is_caught_by_its_cover(counter, engine):
    rules = "argot_rule #(1) still (1, !counts_i); argot_rule empty (count_q != 0, 0);"
    prover = counter(rules, engine)
    assert prover.prove() == 1
    with pytest.raises(ProofError, match=r"not reached in \d+ steps: empty"):
        prover.cover()


def test_a_design_without_assertions_is_refused(counter):
    with pytest.raises(ProofError, match="has no assertions"):
        counter("").prove()
