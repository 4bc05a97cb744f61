"""An assertion in the RTL fails a bench on both simulators, and names what was promised."""

import re
from pathlib import Path

import cocotb
import pytest
from cocotb.triggers import ClockCycles

from argot_rtl.cosim.design import RTL, Design
from tb.signoff import soak
from tb.signoff.benches import Recipe
from tb.support.runner import SIMULATORS, Outcome, Simulation
from tb.support.signals import POWER_UP_CYCLES, pulse, start


@cocotb.test(timeout_time=1, timeout_unit="us")
async def claims_a_word_from_an_empty_channel(dut):
    dut.in_reserve_i.value = dut.in_valid_i.value = 0
    dut.out_claim_i.value = dut.out_ready_i.value = 0
    await start(dut)
    await ClockCycles(dut.clk_i, POWER_UP_CYCLES)
    await pulse(dut.clk_i, dut.out_claim_i)
    await ClockCycles(dut.clk_i, 2)


@pytest.mark.parametrize("name", SIMULATORS)
def test_a_broken_promise_fails_a_bench_that_checks_nothing(name, tmp_path):
    design = Design("argot_channel", {"Width": 32, "Depth": 2})  # as in its own bench
    failure = "RTL assertion failed: channel: only a word that was sent is claimed"
    assert Simulation(design, name, 1).run(__name__, tmp_path / "run") == [
        Outcome("claims_a_word_from_an_empty_channel", 0, failure)
    ]


def test_the_soak_replays_the_seed_in_which_a_promise_was_broken(tmp_path):
    design = Design("argot_channel", {"Width": 32, "Depth": 2})
    recipe = soak.with_seeds(Recipe("channel", __name__, Path(), design, None, {}), [7])
    failure = recipe.run(tmp_path / "run", 1, simulator="icarus")["failure"]
    assert soak.replay(recipe, 1, failure) == "make sim TEST=channel SEED=7"


def test_synthesis_sees_no_assertion():
    for path in set(RTL.rglob("*.sv")) - {RTL / "common" / "argot_assert.sv"}:
        seen = re.sub(r"`ifdef ARGOT_ASSERTIONS\n[^`]*`endif", "", path.read_text())
        assert not re.search(r"argot_assert|\bassert\b *\(", seen), path
