"""argot_float_add and argot_float_multiply against Berkeley SoftFloat, bit for bit."""

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.arithmetic import LATENCY
from tb.arith import cases
from tb.support.pipeline import feed
from tb.support.signals import numpy_rng


async def check(dut, pairs):
    operation = settings()["operation"]
    output = dut.sum_o if operation == "add" else dut.product_o
    results = await feed(dut, (dut.a_i, dut.b_i), pairs, (output,), LATENCY[operation])
    for (a, b), (got,) in zip(pairs, results, strict=True):
        want = cases.softfloat(operation, a, b)
        assert got == want, f"{operation}({a:#010x}, {b:#010x}) = {got:#010x}, not {want:#010x}"


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def corners(dut):
    await check(dut, cases.corner_pairs() + cases.near_ties(numpy_rng()))


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def weighted_random(dut):
    await check(dut, cases.random_pairs(numpy_rng(), 30_000))


def test_add(bench):
    bench.run("argot_float_add", operation="add")


@pytest.mark.parametrize("width", [27, 18])
def test_multiply(bench, width):
    bench.run("argot_float_multiply", {"MultiplierWidth": width}, operation="multiply")
