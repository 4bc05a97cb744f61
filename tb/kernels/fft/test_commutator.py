"""argot_fft_commutator pairs each block anew, after any gap and after a reset at any moment."""

import random
from collections import deque

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.kernels.fft import PAIR
from tb.kernels.fft.rules import rare_reset
from tb.support.draws import chance
from tb.support.wires import Wires

CYCLES = 1000


class Blocks:
    """The pairs that are still to come in, and those that are to leave in the next cycles."""

    def __init__(self):
        self.delay, self.coming, self.leaving = 2 ** settings()["LogDelay"], deque(), deque()

    def begin_a_block(self):
        a, b = ([random.getrandbits(64) for _ in range(2 * self.delay)] for _ in "ab")
        self.coming += zip(a, b, strict=True)
        self.leaving += [None] * (self.delay - len(self.leaving))
        for points in a, b:
            self.leaving += zip(points[: self.delay], points[self.delay :], strict=True)

    def stimulus(self):
        if not self.coming and chance(random.choice([0.6, 0.6 / self.delay])):
            self.begin_a_block()
        inputs = rare_reset(20 + 6 * self.delay) | {"in_valid_i": bool(self.coming)}
        if self.coming:
            first, second = self.coming.popleft()
            inputs["in_data_i"] = PAIR.pack(first=first, second=second)
        return inputs

    def rules(self, w):
        pair = self.leaving.popleft() if self.leaving else None
        w["out_valid_o"] = bool(pair)
        w["out_data_o"] = pair and PAIR.pack(first=pair[0], second=pair[1])
        if not w["rst_ni"]:
            self.coming.clear()
            self.leaving.clear()


@cocotb.test(timeout_time=5, timeout_unit="us")
async def a_block_leaves_as_its_first_points_and_then_its_second(dut):
    blocks = Blocks()
    await Wires(dut, hollow=False).check(blocks.rules, blocks.stimulus, CYCLES)


@cocotb.test(timeout_time=5, timeout_unit="us")
async def a_pause_within_a_block_spoils_its_data_but_is_not_counted(dut):
    """Pairs leave while the second half of a block comes in, and to finish a second half."""
    delay, counts = 2 ** settings()["LogDelay"], {"in_valid_i": 0, "out_valid_o": 0}

    def rules(w):
        w["out_valid_o"] = any(count // delay % 2 for count in counts.values())
        w["out_data_o"] = None
        for port in counts:
            counts[port] = (counts[port] + w[port]) * w["rst_ni"]

    await Wires(dut, hollow=False).check(rules, lambda: rare_reset(20 + 12 * delay), CYCLES)


@pytest.mark.rules
@pytest.mark.parametrize("log_delay", [0, 2, 3])  # From 3 up, the delay is a RAM.
def test_commutator(bench, log_delay):
    bench.run("argot_fft_commutator", {"LogDelay": log_delay})
