"""argot_fft_scatter, for matrices far larger than a simulation could fill."""

import random

import cocotb
import pytest
from cocotb.triggers import RisingEdge

from argot_rtl.spec.memory import BEAT_ADDRESS_WIDTH, RUN
from tb.support.signals import pulse, start
from tb.support.stimulus import any_size


async def runs_of(dut):
    """Act as a writer that holds a few runs, and return those that it is given."""
    runs, unwritten = [], 0
    await pulse(dut.clk_i, dut.start_i)
    while True:
        dut.run_ready_i.value = ready = unwritten < 7 and random.random() < 0.7
        dut.written_i.value = written = unwritten > 0 and random.random() < 0.25
        await RisingEdge(dut.clk_i)
        if not dut.busy_o.value:
            assert not unwritten
            return runs
        if ready and dut.run_valid_o.value:
            runs.append(RUN.unpack(int(dut.run_data_o.value)))
            unwritten += 1
        unwritten -= written


@cocotb.test(timeout_time=200, timeout_unit="us")
async def the_runs_go_down_each_strip_in_turn(dut):
    dut.start_i.value = dut.written_i.value = 0
    await start(dut)
    width = len(dut.total_i)
    shapes = [(2**bit, 4, 2) for bit in range(width - 3)] + [
        (2**bit, 1, 4) for bit in range(width - 2)
    ]
    shapes += [(any_size(width), 1, 1) for _ in range(20)] + [(1, 8, 8)]
    for strip, rows, strips in shapes:
        row = strip * strips
        first = random.randrange(2**BEAT_ADDRESS_WIDTH - rows * row)
        dut.first_i.value, dut.total_i.value = first, rows * row
        dut.row_i.value, dut.strip_i.value = row, strip
        starts = (first + i * row + j * strip for j in range(strips) for i in range(rows))
        assert await runs_of(dut) == [{"first": at, "beats": strip} for at in starts]


@pytest.mark.signoff("verilator")
def test_scatter(bench):
    bench.run("argot_fft_scatter")
