"""argot_fft_stream against the golden model, bit for bit, with its rate and its latency."""

import random

import cocotb
import numpy as np
import pytest
from cocotb.simtime import get_sim_time
from cocotb.triggers import ClockCycles

from argot_rtl.cosim.runner import settings
from argot_rtl.kernels.fft import golden
from argot_rtl.spec.kernels.fft import BEAT_POINTS, LARGEST_SIZE, PAIR, log2
from tb.kernels.fft.points import assert_same_points, awkward, noise
from tb.support.signals import PERIOD_PS, StreamSink, StreamSource, numpy_rng, reset, start
from tb.support.stimulus import bytes_of, words_of

LARGEST = 32
"""The smallest size at which a commutator's delay is a RAM."""


class Rig:
    def __init__(self, dut, idle="steady"):
        self.dut, self.source = dut, StreamSource(dut, "in", dut.clk_i, idle)

    async def start(self, back_pressure="steady"):
        self.set(LARGEST)
        await start(self.dut)
        self.sink = StreamSink(self.dut, "out", self.dut.clk_i, back_pressure)
        return self

    def set(self, size, fpgas=0):
        """Select the natural order if `fpgas` is 0, and otherwise tiles for so many FPGAs."""
        self.dut.log_size_i.value, self.dut.transpose_i.value = log2(size), fpgas > 0
        self.dut.log_fpgas_i.value = log2(fpgas or 1)

    def send(self, frames):
        for word in words_of(frames.tobytes(), PAIR.size):
            self.source.append(word)

    async def check(self, frames, fpgas=0):
        """Transform frames, and return the cycles until the first pair left, and until the last."""
        self.set(frames.shape[1], fpgas)
        await ClockCycles(self.dut.clk_i, 3)
        self.sink.words.clear()
        self.send(frames)
        began, cycles = get_sim_time("ps"), []
        for count in 1, frames.size // 2:
            await self.sink.collect(count)
            cycles.append(round((get_sim_time("ps") - began) / PERIOD_PS))
        want = golden.fft(frames)
        if fpgas:  # [tile, row, group, FPGA, column] to [tile, group, column, FPGA, row]
            tiles = want.reshape(len(frames) // BEAT_POINTS, BEAT_POINTS, -1, fpgas, BEAT_POINTS)
            want = tiles.transpose(0, 2, 4, 3, 1)
        got = np.frombuffer(bytes_of(self.sink.words, PAIR.size), np.complex64)
        assert_same_points(got, want.ravel())
        return cycles


@cocotb.test(timeout_time=20, timeout_unit="us")
async def every_size_streams_at_two_points_in_each_cycle(dut):
    rig = await Rig(dut).start()
    for size in 32, 8, 16:
        frames = noise(numpy_rng(), 128 // size, size)
        first, last = await rig.check(frames)
        assert last - first == frames.size // 2 - 1
        assert first <= 3 * size // 2 + 12 * log2(size) + 12


@cocotb.test(timeout_time=20, timeout_unit="us")
async def tiles_leave_by_columns_in_the_order_of_the_fpgas(dut):
    rig = await Rig(dut).start()
    for size, fpgas in (32, 4), (32, 2), (8, 1):
        first, _ = await rig.check(noise(numpy_rng(), BEAT_POINTS, size), fpgas)
        assert first <= 5 * size + 12 * log2(size) + 12


@cocotb.test(timeout_time=50, timeout_unit="us")
async def no_point_is_lost_while_both_buffers_are_full(dut):
    rig = await Rig(dut, idle="choppy").start("bursty")
    rig.sink.ready.stop()
    dut.out_ready_i.value = 0
    checking = cocotb.start_soon(rig.check(noise(numpy_rng(), 3 * BEAT_POINTS, LARGEST), 1))
    while rig.source.taken < (2 * BEAT_POINTS + 2) * LARGEST // 2:
        await ClockCycles(dut.clk_i, 20)
    await ClockCycles(dut.clk_i, 60)
    assert not dut.in_ready_o.value
    rig.sink.ready.start()
    await checking


@cocotb.test(timeout_time=20, timeout_unit="us")
async def zeros_subnormals_infinities_and_nans_have_the_models_bits(dut):
    rig = await Rig(dut, idle="bursty").start("choppy")
    await rig.check(awkward(numpy_rng(), 4, LARGEST))


@cocotb.test(timeout_time=20, timeout_unit="us")
async def a_reset_of_one_cycle_drops_the_frames_on_their_way(dut):
    rig = await Rig(dut).start()
    rig.send(noise(numpy_rng(), 3, LARGEST)[:, 2:])
    await ClockCycles(dut.clk_i, random.randrange(50, 90))
    await reset(dut.clk_i, dut.rst_ni, 1)
    await rig.check(noise(numpy_rng(), 2, LARGEST))


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def the_larger_sizes_have_the_models_bits_in_both_orders(dut):
    rig, largest = await Rig(dut).start(), 2 ** settings()["MaxLogSize"]
    await rig.check(noise(numpy_rng(), BEAT_POINTS, largest), fpgas=min(8, largest // BEAT_POINTS))
    for size in (largest >> shift for shift in range(log2(largest // LARGEST))):
        await rig.check(noise(numpy_rng(), 2, size))


def test_stream(bench):
    bench.run("argot_fft_stream", {"MaxLogSize": log2(LARGEST)})


@pytest.mark.signoff
@pytest.mark.simulators("verilator")
def test_stream_as_shipped(bench):
    bench.run("argot_fft_stream", {"MaxLogSize": log2(LARGEST_SIZE)}, only="larger|zeros")
