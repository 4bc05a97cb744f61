"""argot_counters against a count of its inputs, over several starts and resets."""

import random

import cocotb
from cocotb.triggers import RisingEdge

from argot_rtl.spec.registers import COUNTS
from tb.art.counter_inputs import INPUTS
from tb.support.signals import start


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_counter_follows_its_own_input(dut):
    for port in ("start_i", *INPUTS.values()):
        dut[port].value = 0
    await start(dut)
    counts = earlier = dict.fromkeys(INPUTS, 0)
    for cycle in range(500):
        dut.start_i.value = starts = random.random() < 0.02
        dut.rst_ni.value = awake = cycle % 40 != 39
        values = {name: random.getrandbits(len(dut[port])) for name, port in INPUTS.items()}
        for name, value in values.items():
            dut[INPUTS[name]].value = value
        await RisingEdge(dut.clk_i)
        assert COUNTS.unpack(int(dut.counts_o.value)) == earlier
        earlier = counts
        for name in "segments", "input_stalls", "output_stalls", "resends":
            values[name] *= values["job_cycles"]  # Events between jobs are not counted.
        counts = {n: 0 if starts else counts[n] + values[n].bit_count() for n in INPUTS}
        if not awake:
            counts = earlier = dict.fromkeys(INPUTS, 0)


def test_counters(bench):
    bench.run("argot_counters", {"Pes": 6})
