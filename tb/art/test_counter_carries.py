"""argot_counters from preloaded counts: each carries past 2**16 and 2**32, and into its top bit."""

import cocotb
import pytest
from cocotb.triggers import ClockCycles, FallingEdge

from argot_rtl.spec.registers import COUNTS
from tb.art.counter_inputs import INPUTS
from tb.support.insides import inside
from tb.support.signals import start

CYCLES = 5


async def count_everything(dut, cycles):
    for value, wait in (-1, cycles), (0, 4):
        for port in INPUTS.values():
            dut[port].value = value % 2 ** len(dut[port])
        await ClockCycles(dut.clk_i, wait, FallingEdge)


@cocotb.test(timeout_time=10, timeout_unit="us")
async def every_count_carries_into_every_bit(dut):
    dut.start_i.value = 0
    for port in INPUTS.values():
        dut[port].value = 0
    await start(dut)
    await ClockCycles(dut.clk_i, 3, FallingEdge)
    counts = [each for name in INPUTS for each in inside(dut, f"{name}_q")]
    for bit in range(8, COUNTS.span("segments")[1]):
        for before in 2**bit - 2, 2**bit + 2 ** (bit - 1) - 2:
            for count in counts:
                count.value = before
            await count_everything(dut, CYCLES)
            expected = {name: before + CYCLES * len(dut[port]) for name, port in INPUTS.items()}
            assert COUNTS.unpack(int(dut.counts_o.value)) == expected


@pytest.mark.simulators("icarus")  # On Verilator, a bench can write only the inputs.
@pytest.mark.parametrize("pes", [1, 6, 64])
def test_counter_carries(bench, pes):
    bench.run("argot_counters", {"Pes": pes})
