"""argot_link_watchdog waits for exactly the link's default timeout."""

import cocotb
import pytest
from cocotb.clock import Clock
from cocotb.simtime import get_sim_time
from cocotb.triggers import ClockCycles, First, RisingEdge, Timer

from argot_rtl.spec.link import TIMEOUT_CYCLES

PERIOD_NS = 2


@cocotb.test(timeout_time=100, timeout_unit="us")
async def a_link_that_stays_down_is_dead_from_the_timeout_on(dut):
    dut.rst_ni.value = dut.up_i.value = dut.traffic_i.value = 0
    dut.echo_i.value = dut.resent_i.value = 0
    Clock(dut.clk_i, PERIOD_NS, "ns", impl="gpi").start()
    await ClockCycles(dut.clk_i, 3)
    dut.rst_ni.value, began = 1, get_sim_time("ns")
    await RisingEdge(dut.dead_o)
    assert get_sim_time("ns") - began == TIMEOUT_CYCLES * PERIOD_NS
    await First(dut.dead_o.falling_edge, Timer(TIMEOUT_CYCLES * PERIOD_NS, "ns"))
    assert dut.dead_o.value == 1


@pytest.mark.rules
def test_watchdog_rules(bench):
    bench.run("argot_link_watchdog", {"Timeout": TIMEOUT_CYCLES})
