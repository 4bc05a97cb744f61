"""argot_float_add and argot_float_multiply against SoftFloat or exact numbers, bit for bit."""

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.arithmetic import LATENCY
from tb.arith import cases
from tb.support.pipeline import feed
from tb.support.signals import numpy_rng


def significand():
    return settings().get("Significand", 24)


async def check(dut, pairs):
    operation = settings()["operation"]
    output = dut.sum_o if operation == "add" else dut.product_o
    results = await feed(dut, (dut.a_i, dut.b_i), pairs, (output,), LATENCY[operation])
    seen = ~0 if settings().get("Signed", 1) else ~cases.SIGN
    for (a, b), (got,) in zip(pairs, results, strict=True):
        want = cases.expected(operation, a & seen, b & seen, significand())
        assert got == want, f"{operation}({a:#010x}, {b:#010x}) = {got:#010x}, not {want:#010x}"


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def corners(dut):
    await check(
        dut, cases.corner_pairs(significand()) + cases.near_ties(numpy_rng(), significand())
    )


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def one_bit_of_a_mantissa_decides(dut):
    """Make a NaN of infinity, or keep a product from rounding up to the normal range."""
    half, pairs = int(cases.bits_of(0.5)), []
    for bit in (1 << each for each in range(cases.MANTISSA.bit_length())):
        for operand in cases.INFINITY | bit, cases.SMALLEST_NORMAL | cases.MANTISSA ^ bit:
            pairs += [(operand, half), (half, operand)]
    await check(dut, pairs)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def weighted_random(dut):
    await check(
        dut, cases.random_pairs(numpy_rng(), settings().get("count", 30_000), significand())
    )


def test_add(bench):
    bench.run("argot_float_add", operation="add")


@pytest.mark.parametrize("width", [27, 18])
def test_multiply(bench, width):
    bench.run("argot_float_multiply", {"MultiplierWidth": width}, operation="multiply")


@pytest.mark.simulators("icarus")
@pytest.mark.parametrize(("bits", "signed"), [(24, 0), (18, 0), (18, 1)])
def test_add_narrow_or_unsigned(bench, bits, signed):
    parameters = {"Significand": bits, "Signed": signed}
    bench.run("argot_float_add", parameters, operation="add", count=5000)


@pytest.mark.simulators("icarus")
def test_multiply_narrow(bench):
    bench.run("argot_float_multiply", {"Significand": 18}, operation="multiply", count=5000)
