"""argot_fft_twiddles: every factor is the nearest to exp(-i pi k / span), two cycles later."""

import random

import cocotb
import numpy as np
import pytest

from tb.kernels.fft.rules import play
from tb.support.stimulus import word_of

LATENCY = 2


@cocotb.test(timeout_time=10, timeout_unit="us")
async def every_factor_is_rounded_to_nearest(dut):
    span = 2 ** len(dut.index_i)

    def rules(w):
        angle = np.pi * w.before("index_i", LATENCY) / span
        # As sines, both parts have exact zeros. Those are negative.
        w["twiddle_o"] = word_of([-np.sin(angle - np.pi / 2), -np.sin(angle)])

    indices = [*range(span)] * max(1, 256 // span)
    random.shuffle(indices)
    await play(dut, rules, ({"index_i": index} for index in indices + [0] * LATENCY))


@pytest.mark.rules
@pytest.mark.parametrize("log_span", [2, 5])  # Icarus takes half a minute to fill the largest ROM.
def test_twiddles(bench, log_span):
    bench.run("argot_fft_twiddles", {"LogSpan": log_span})
