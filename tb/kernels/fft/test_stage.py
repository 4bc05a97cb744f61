"""argot_fft_stage with hollow parts: each difference meets its own twiddle factor."""

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.arithmetic import LATENCY
from argot_rtl.spec.kernels.fft import PAIR, POINT
from tb.kernels.fft.rules import Delay, rare_reset
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires

ADD, PRODUCT, ROM = LATENCY["add"], LATENCY["multiply"] + LATENCY["add"], 2
SIGN = 1 << 31


def times_minus_i(point):
    parts = POINT.unpack(point)
    return POINT.pack(re=parts["im"], im=parts["re"] ^ SIGN)


class Stage:
    def __init__(self):
        self.span, self.valid = 2 ** settings()["LogSpan"], Delay(ADD + PRODUCT)
        self.k = self.turned = 0

    def last(self, w):
        w["out_data_o"] = PAIR.pack(first=w["butterfly.sum_o"], second=w["butterfly.difference_o"])
        w["out_valid_o"] = self.valid[ADD]

    def quarter_turn(self, w):
        """Apply the factors 1 and -i, which take a cycle and no multiplier."""
        self.commute(w, self.turned, 1)
        difference = w["butterfly.difference_o"]
        self.turned = times_minus_i(difference) if self.k else difference
        self.k += self.valid[ADD]

    def product(self, w):
        """Ask the ROM early, so that its factor comes with the difference."""
        w["twiddled.product.twiddles.index_i"] = self.k
        w["twiddled.product.product.a_i"] = "butterfly.difference_o"
        w["twiddled.product.product.b_i"] = "twiddled.product.twiddles.twiddle_o"
        self.commute(w, w["twiddled.product.product.product_o"], PRODUCT)
        self.k += self.valid[ADD - ROM]

    def commute(self, w, twiddled, latency):
        w["twiddled.sum.data_i"] = "butterfly.sum_o"
        pair = PAIR.pack(first=w["twiddled.sum.data_o"], second=twiddled)
        w["twiddled.commutator.in_data_i"] = pair
        w["twiddled.commutator.in_valid_i"] = self.valid[ADD + latency]

    def rules(self, w):
        w["butterfly.a_i"], w["butterfly.b_i"] = (w("in_data_i").part(half, 2) for half in (0, 1))
        {1: self.last, 2: self.quarter_turn}.get(self.span, self.product)(w)
        self.k = self.k % self.span * w["rst_ni"]
        self.valid.push(w["in_valid_i"], w["rst_ni"])


@cocotb.test(timeout_time=5, timeout_unit="us")
async def the_kth_difference_of_a_block_gets_the_kth_factor(dut):
    await Wires(dut).check(Stage().rules, lambda: rare_reset(25), cycles=800)


@pytest.mark.rules
@pytest.mark.parametrize("log_span", [0, 1, 3])
def test_stage(bench, log_span):
    bench.run("argot_fft_stage", {"LogSpan": log_span}, hollow=ALL_MODULES)
