"""argot_fft_stream with hollow parts: a frame enters at the stage that spans half of it."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.kernels.fft import BEAT_POINTS, JOB, LARGEST_SIZE, log2
from tb.kernels.fft.rules import play
from tb.support.hollow import ALL_MODULES


def diagram(w):
    stages, size = settings()["MaxLogSize"], 2 ** w.before("log_size_i", 2)
    w.join("reorder.in_", "in_")
    w.join("transpose.out_", "out_")
    w.join("transpose.in_", "stage[0].stage.out_")
    for number in range(stages):
        is_first = size == 2 * 2**number and size >= BEAT_POINTS
        is_longest = number == stages - 1
        source = "reorder" if is_first or is_longest else f"stage[{number + 1}].stage"
        valid = w.before(f"{source}.out_valid_o") and (is_first or not is_longest)
        w[f"stage[{number}].stage.in_data_i"] = w.before(f"{source}.out_data_o")
        w[f"stage[{number}].stage.in_valid_i"] = valid and w.before("rst_ni")


@cocotb.test(timeout_time=2, timeout_unit="us")
async def a_short_frame_skips_the_first_stages(dut):
    log_sizes = [*range(JOB.largest("log_columns") + 1)] * 20
    log_sizes += [*range(log2(BEAT_POINTS), settings()["MaxLogSize"] + 1)] * 15
    random.shuffle(log_sizes)
    await play(dut, diagram, ({"log_size_i": each} for each in log_sizes))


@pytest.mark.rules
def test_stream_wiring(bench):
    bench.run("argot_fft_stream", {"MaxLogSize": log2(LARGEST_SIZE)}, hollow=ALL_MODULES)
