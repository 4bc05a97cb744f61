"""argot_float_narrow: every way to round, against exact numbers."""

import random
from fractions import Fraction
from itertools import product

import cocotb
from cocotb.triggers import Timer

from tb.arith import cases


async def check(dut, sign, exponent, mantissa):
    dut.value_i.value = bits = sign << 31 | exponent << 23 | mantissa
    await Timer(1, "ns")
    got = int(dut.value_o.value)
    if exponent == 255:
        want = cases.QUIET_NAN if mantissa else bits
    elif exponent == 0:
        want = cases.narrowed(bits, 18)
    else:
        want = cases.nearest(Fraction(float(cases.floats_of(bits))), 18)
    assert got == want, f"{bits:#010x} became {got:#010x}, not {want:#010x}"


@cocotb.test(timeout_time=10, timeout_unit="us")
async def to_nearest_even(dut):
    highs = 0, 0x2A5500, cases.MANTISSA - 127  # The last carries into the exponent.
    for sign, exponent, high, low in product((0, 1), (0, 127, 254, 255), highs, range(128)):
        await check(dut, sign, exponent, high | low)


@cocotb.test(timeout_time=10, timeout_unit="us")
async def every_bit_of_the_exponent_and_the_mantissa_counts(dut):
    for exponent in range(256):
        for mantissa in cases.MANTISSA, random.getrandbits(23):
            await check(dut, random.getrandbits(1), exponent, mantissa)
    for exponent, bit in product((1, 255), range(23)):
        for mantissa in 1 << bit, cases.MANTISSA ^ 1 << bit:
            await check(dut, random.getrandbits(1), exponent, mantissa)


def test_narrow(bench):
    bench.run("argot_float_narrow", {"Significand": 18})
