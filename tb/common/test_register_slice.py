"""argot_register_slice: words keep their order, and a steady stream has no gap."""

import random

import cocotb
from cocotb.simtime import get_sim_time
from cocotb.triggers import ClockCycles

from tb.support.signals import PACES, PERIOD_PS, StreamSink, StreamSource, start
from tb.support.wires import Wires

WORDS = 60


@cocotb.test(timeout_time=200, timeout_unit="us")
@cocotb.parametrize(idle=PACES, back_pressure=PACES)
async def words_keep_their_order(dut, idle, back_pressure):
    source = StreamSource(dut, "in", dut.clk_i, idle)
    await start(dut)
    sink = StreamSink(dut, "out", dut.clk_i, back_pressure)
    words = list(random.randbytes(WORDS))
    began = get_sim_time("ps")
    for word in words:
        source.append(word)
    await sink.collect(WORDS)
    if idle == back_pressure == "steady":
        assert (get_sim_time("ps") - began) / PERIOD_PS <= WORDS + 3
    await ClockCycles(dut.clk_i, 20)
    assert sink.words == words


@cocotb.test(timeout_time=5, timeout_unit="us")
async def it_holds_two_words_until_they_are_taken_or_it_is_reset(dut):
    held = []

    def rules(w):
        w["in_ready_o"], w["out_valid_o"] = len(held) < 2, bool(held)
        w["out_data_o"] = held[0] if held else None
        del held[: w["out_valid_o"] and w["out_ready_i"]]
        held.extend([w["in_data_i"]] * (w["in_valid_i"] and w["in_ready_o"]))
        del held[: 2 * (not w["rst_ni"])]

    await Wires(dut).check(rules, cycles=600)


def test_register_slice(bench):
    bench.run("argot_register_slice")
