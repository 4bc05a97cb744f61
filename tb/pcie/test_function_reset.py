"""argot_function_reset: when a function reset is done, and that the kernel never misses it."""

import random

import cocotb
import pytest
from cocotb.triggers import FallingEdge, RisingEdge

from tb.common.domain import Domain, unrelated_period

QUIET_CYCLES = 15


async def begin(dut, ratio=1.0):
    dut.resetting_i.value = dut.idle_i.value = 0
    pcie = Domain(dut.clk_pcie_i, dut.rst_pcie_ni)
    kernel = Domain(dut.clk_kernel_i, dut.rst_kernel_ni, unrelated_period(ratio))
    await pcie.cycles(40)
    dut.rst_pcie_ni.value = dut.rst_kernel_ni.value = 1
    await RisingEdge(dut.rst_kernel_no)
    await pcie.cycles(40)
    return pcie, kernel


@cocotb.test(timeout_time=100, timeout_unit="us")
async def it_is_done_once_the_movers_have_been_quiet_and_stays_done(dut):
    await begin(dut)
    quiet, resetting, finished = 0, False, 0
    for _ in range(2000):
        await FallingEdge(dut.clk_pcie_i)
        assert dut.done_o.value == (quiet == QUIET_CYCLES)
        finished += quiet == QUIET_CYCLES
        resetting ^= random.random() < (0.02 if resetting else 0.2)
        awake, idle = random.random() < 0.99, random.random() < 0.93
        dut.rst_pcie_ni.value, dut.resetting_i.value, dut.idle_i.value = awake, resetting, idle
        await RisingEdge(dut.clk_pcie_i)
        assert dut.rst_pcie_no.value == (awake and not resetting)
        quiet = quiet if quiet == QUIET_CYCLES else (quiet + 1) * idle
        quiet *= awake and resetting
    assert finished


@cocotb.test(timeout_time=100, timeout_unit="us")
@cocotb.parametrize(ratio=[0.3, 4], cause=["resetting_i", "rst_pcie_ni"])
async def one_cycle_resets_the_kernel_even_if_its_clock_is_stopped(dut, ratio, cause):
    pcie, kernel = await begin(dut, ratio)
    await kernel.stop()
    for value in cause == "resetting_i", cause != "resetting_i":
        await pcie.cycles(1)
        dut[cause].value = value
    await pcie.cycles(50)
    assert dut.rst_kernel_no.value
    kernel.resume()
    await FallingEdge(dut.rst_kernel_no)
    await RisingEdge(dut.rst_kernel_no)
    for awake in 1, 0, *[1] * 40:
        dut.rst_kernel_ni.value = awake
        await kernel.cycles(1)
        assert dut.rst_kernel_no.value == awake


@pytest.mark.signoff("verilator")
def test_function_reset(bench):
    bench.run("argot_function_reset", {"SyncSlip": 1})
