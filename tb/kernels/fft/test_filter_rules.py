"""argot_fft_filter with hollow RAMs and float32 units: where each weight and each point goes."""

import random

import cocotb
import pytest

from argot_rtl.spec.arithmetic import LATENCY
from argot_rtl.spec.kernels.fft import log2
from tb.kernels.fft.rules import Delay, play
from tb.support.draws import chance
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import packed

MAX_LOG_SIZE, TAPS = 4, 4
TO_THE_OUTLET = 2 + LATENCY["multiply"] + log2(TAPS) * LATENCY["add"]
PARTS, MINUS_ZERO = range(4), 1 << 31


class Filter:
    """It counts the pairs since the reset. A pair takes two cycles to reach the multipliers."""

    def __init__(self):
        self.count = 0
        self.taken, self.results = Delay(2), Delay(TO_THE_OUTLET)
        self.position, self.frame = Delay(2), Delay(1)

    def multiply(self, w, age, position):
        """Frame number `age` is this age's window. Its points go on to the next age's RAM."""
        window, older = f"age[{age}].window.", f"age[{age}].older.points."
        w[window + "write_i"] = self.taken[1] and self.frame[1] == age
        w[window + "write_address_i"] = self.position[1]
        real_parts = (w.before(w("in_data_i").part(part, 4)) for part in (0, 2))
        w[window + "write_data_i"] = packed(real_parts, 32)

        points, weights = 0, packed([MINUS_ZERO] * 2, 32)
        if age < w.before("taps_i", 2):
            younger = f"age[{age - 1}].older.points.read_data_o"
            points = w.before(younger) if age else w.before("in_data_i", 2)
            weights = w.before(window + "read_data_o")
        for part in PARTS:
            w[f"age[{age}].part[{part}].product.a_i"] = points >> 32 * part
            w[f"age[{age}].part[{part}].product.b_i"] = weights >> 32 * (part // 2)

        w[window + "read_i"], w[window + "read_address_i"] = 1, position
        if age < TAPS - 1:
            w[older + "read_i"], w[older + "read_address_i"] = 1, position
            w[older + "write_i"], w[older + "write_address_i"] = self.taken[2], self.position[2]
            w[older + "write_data_i"] = points

    def sum(self, w, part, node=1):
        """Expect a tree of adders below a node, and return its output. The leaves are the ages."""
        if node >= TAPS:
            return f"age[{node - TAPS}].part[{part}].product.product_o"
        adder = f"node[{node}].part[{part}].sum."
        w[adder + "a_i"], w[adder + "b_i"] = (self.sum(w, part, 2 * node + i) for i in (0, 1))
        return adder + "sum_o"

    def rules(self, w):
        pairs = 2 ** min(max(w.before("log_size_i"), 1), MAX_LOG_SIZE) // 2
        frame, position = divmod(self.count, pairs)
        first_result = 2 * w.before("taps_i") - 1  # the window, and all but one frame that it spans
        for age in range(TAPS):
            self.multiply(w, age, position)
        for part in PARTS:
            w[w("outlet.in_data_i").part(part, 4)] = self.sum(w, part)
        w["in_ready_o"], w["outlet.in_valid_i"] = "outlet.room_o", self.results[TO_THE_OUTLET]

        takes = w["in_valid_i"] and w["outlet.room_o"]
        self.taken.push(takes, w["rst_ni"])
        self.results.push(takes and frame >= first_result, w["rst_ni"])
        self.position.push(position)
        self.frame.push(min(frame, first_result) if self.count else 0)
        self.count = (self.count + takes) * w["rst_ni"]


def run_of(log_size, taps, ends):
    """Yield a reset, and pairs until results flow. Unless it `ends`, it stops at any pair."""
    settings = {"log_size_i": log_size, "taps_i": taps}
    yield settings | {"rst_ni": 0}
    pairs = (2 * taps - 1) * max(2 ** min(log_size, MAX_LOG_SIZE) // 2, 1) + TO_THE_OUTLET + 2
    for _ in range(pairs if ends else random.randrange(pairs)):
        if chance(0.2):
            yield settings | {"rst_ni": 1, random.choice(["in_valid_i", "outlet.room_o"]): 0}
        yield settings | {"rst_ni": 1, "in_valid_i": 1, "outlet.room_o": 1}


async def check(dut, whole, cut_short):
    runs = [run_of(*each, True) for each in whole] + [run_of(*each, False) for each in cut_short]
    random.shuffle(runs)
    await play(dut, Filter().rules, (cycle for run in runs for cycle in run))


@cocotb.test(timeout_time=2, timeout_unit="us")
async def every_number_of_taps_weighs_its_own_ages(dut):
    await check(dut, [(4, 1), (3, 2), (3, 3), (4, 4)], [(3, 4), (4, 2), (3, 1), (4, 1)])


@cocotb.test(timeout_time=2, timeout_unit="us")
async def the_counts_follow_every_bit_of_the_settings(dut):
    """Frames of one pair let it count the longest window. A size that is too long is cut down."""
    await check(dut, [(1, 16), (1, 11), (0, 8), (1, 5), (2, 2), (8, 1), (5, 1), (10, 1)], [(1, 14)])


@pytest.mark.rules
@pytest.mark.parametrize("only", ["taps", "counts"])
def test_filter_rules(bench, only):
    parameters = {"MaxLogSize": MAX_LOG_SIZE, "Taps": TAPS}
    bench.run("argot_fft_filter", parameters, only=only, hollow=ALL_MODULES)
