"""argot_fft_butterfly and argot_fft_product: each float32 unit gets the right operands."""

import cocotb
import pytest

from argot_rtl.spec.kernels.fft import POINT
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires

SIGN = 1 << 31


def butterfly(w):
    for part in "re", "im":
        a, b = (w(name).field(POINT, part) for name in ("a_i", "b_i"))
        for result, sign in ("sum", 0), ("difference", SIGN):
            adder = f"part[{POINT.span(part)[0]}].{result}."
            w[adder + "a_i"], w[adder + "b_i"] = a, w[b] ^ sign
            w[w(f"{result}_o").field(POINT, part)] = adder + "sum_o"


def product(w):
    for part, terms, sign in ("re", ("re_re", "im_im"), SIGN), ("im", ("re_im", "im_re"), 0):
        for term in terms:
            for operand, factor in zip(("a_i", "b_i"), term.split("_"), strict=True):
                w[f"{term}.{operand}"] = w(operand).field(POINT, factor)
        first, second = (w[f"{term}.product_o"] for term in terms)
        w[f"{part}.a_i"], w[f"{part}.b_i"] = first, second ^ sign
        w[w("product_o").field(POINT, part)] = f"{part}.sum_o"


DIAGRAMS = {"argot_fft_butterfly": butterfly, "argot_fft_product": product}


@cocotb.test(timeout_time=1, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    await Wires(dut).check(DIAGRAMS[dut._name])


@pytest.mark.rules
@pytest.mark.parametrize("name", DIAGRAMS)
def test_arithmetic_wiring(bench, name):
    bench.run(name, hollow=ALL_MODULES)
