"""argot_fft_filter against the golden model: every number of taps, and every size of frame."""

import random

import cocotb
import numpy as np
import pytest
from cocotb.triggers import ClockCycles

from argot_rtl.kernels.fft import golden
from argot_rtl.spec.kernels.fft import LARGEST_SIZE, PAIR, TAPS, log2
from tb.kernels.fft.points import assert_same_points, noise, weights
from tb.support.signals import PACES, StreamSink, StreamSource, numpy_rng, pace, reset, start
from tb.support.stimulus import bytes_of, words_of


@cocotb.test(timeout_time=5, timeout_unit="ms")
async def every_size_and_number_of_taps_has_the_models_bits(dut):
    source, rng = StreamSource(dut, "in", dut.clk_i), numpy_rng()
    await start(dut)
    sink = StreamSink(dut, "out", dut.clk_i)
    cases = [(random.choice([8, 16, 32]), taps, 2 * TAPS + 4) for taps in range(1, TAPS + 1)]
    cases += [(2**shift, 2, 1) for shift in range(6, log2(LARGEST_SIZE) + 1)]
    for size, taps, spectra in cases:
        dut.log_size_i.value, dut.taps_i.value = log2(size), taps
        await reset(dut.clk_i, dut.rst_ni)
        sink.words.clear()
        sink.ready.stop()
        sink.ready.start(pace(random.choice(PACES) if size < 64 else "steady"))
        frames, window = noise(rng, spectra + taps - 1, size), weights(rng, taps, size)
        given = window[::-1] + 1j * rng.random(window.shape), frames
        for word in words_of(np.concatenate(given, dtype="<c8").tobytes(), PAIR.size):
            source.append(word)
        await sink.collect(spectra * size // 2)
        await ClockCycles(dut.clk_i, 40)
        got = np.frombuffer(bytes_of(sink.words, PAIR.size), np.complex64)
        assert_same_points(got, golden.polyphase(frames, window).ravel())


@pytest.mark.signoff
@pytest.mark.simulators("verilator")
def test_filter(bench):
    bench.run("argot_fft_filter")
