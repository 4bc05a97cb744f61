"""argot_emg_round against exact numbers: ties round up, and a subnormal result becomes zero."""

import math
import random
from fractions import Fraction

import cocotb
import pytest
from cocotb.triggers import Timer

from argot_rtl.cosim.runner import settings
from tb.arith import cases

BIAS, EXPONENT_WIDTH = 127, 10


def rounded(value, significand):
    """Return the bits of a positive Fraction that lies below the largest float32."""
    unit = Fraction(2) ** (math.frexp(value)[1] - significand)
    size = float(math.floor(value / unit + Fraction(1, 2)) * unit)
    return int(cases.bits_of(size)) if size >= 2.0 ** (1 - BIAS) else 0


@cocotb.test(timeout_time=10, timeout_unit="us")
async def any_value_at_any_exponent_below_an_overflow(dut):
    given = settings()
    for exponent in [*range(-500, 253), *range(-2, 4)] * 3 + [*range(253)] * 3:
        lead = given["ResultBits"] + random.randint(given["Lowest"], given["Highest"])
        ones = (1 << random.choice([0, lead, random.randrange(lead)])) - 1  # They make it carry.
        value = 1 << lead | random.getrandbits(lead) | ones
        dut.value_i.value, dut.exponent_i.value = value, exponent % 2**EXPONENT_WIDTH
        await Timer(1, "ns")
        exact = value * Fraction(2) ** (exponent - BIAS - given["ResultBits"])
        assert dut.float_o.value == rounded(exact, given["Significand"]), f"{value:#x}, {exponent}"


@pytest.mark.rules
@pytest.mark.parametrize(("lowest", "highest"), [(-1, 1), (-2, 0)])
def test_emg_round(bench, lowest, highest):
    parameters = {"Significand": 24, "ResultBits": 27, "Lowest": lowest, "Highest": highest}
    bench.run("argot_emg_round", parameters)
