"""argot_fft_exchange, with the bench as its neighbour."""

import random

import cocotb
import pytest
from cocotb.triggers import ClockCycles, RisingEdge, gather

from argot_rtl.cosim.runner import settings
from tb.support.signals import StreamSink, StreamSource, start


async def check_busy(dut, group, leaving):
    """Expect it to be busy while a group is partly taken, or a word waits for the link."""
    taken = sent = 0
    while True:
        await RisingEdge(dut.clk_i)
        waiting = sum(map(leaving, range(taken))) > sent
        assert dut.busy_o.value == (waiting or bool(dut.linked_i.value and taken % group))
        taken += bool(dut.in_valid_i.value and dut.in_ready_o.value)
        sent += bool(dut.send_valid_o.value and dut.send_ready_i.value)


@cocotb.test(timeout_time=50, timeout_unit="us")
@cocotb.parametrize((("linked", "side"), [(1, 0), (1, 1), (0, 1)]))
async def the_neighbours_words_take_the_places_of_those_that_leave(dut, linked, side):
    def leaving(number):
        return bool(linked) and number >> settings()["Bit"] & 1 != side

    dut.linked_i.value, dut.side_i.value = linked, side
    own, link = (
        StreamSource(dut, "in", dut.clk_i, "choppy"),
        StreamSource(dut, "receive", dut.clk_i, "bursty"),
    )
    await start(dut)
    out, far = (StreamSink(dut, name, dut.clk_i, "bursty") for name in ("out", "send"))
    group = 2 << settings()["Bit"]
    cocotb.start_soon(check_busy(dut, group, leaving))

    ours, theirs = ([random.getrandbits(len(dut.in_data_i)) for _ in range(96)] for _ in "ab")
    for number, word in enumerate(ours):
        own.append(word)
        if leaving(number) or not linked:
            link.append(theirs[number])
    sent = [word for number, word in enumerate(ours) if leaving(number)]
    await gather(out.collect(len(ours)), far.collect(len(sent)))
    await ClockCycles(dut.clk_i, 10)
    assert out.words == [(ours, theirs)[leaving(number)][number] for number in range(len(ours))]
    assert (far.words, link.taken) == (sent, len(sent))


@pytest.mark.signoff("verilator")
@pytest.mark.parametrize(("bit", "depth"), [(1, 4), (3, 512)])
def test_exchange(bench, bit, depth):
    bench.run("argot_fft_exchange", {"Bit": bit, "Depth": depth})
