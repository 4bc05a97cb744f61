"""argot_dma_watchdog: when it holds the mover, when it aborts, and when it gives up."""

import random

import cocotb
import pytest
from cocotb.simtime import get_sim_time
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.dma import MOVER_TAG, DmaError
from tb.support.signals import PERIOD_PS, start


async def begin(dut):
    dut.issue_i.value = dut.ended_i.value = dut.dropped_i.value = dut.waiting_i.value = 0
    await start(dut)
    await FallingEdge(dut.clk_i)


async def events(dut, cycles, **inputs):
    """Hold inputs for some cycles. Return the errors with which it gave up meanwhile."""
    errors = []
    for _ in range(cycles):
        for name in "issue", "ended", "dropped":
            dut[f"{name}_i"].value = inputs.get(name, 0)
        await FallingEdge(dut.clk_i)
        errors += filter(None, [int(dut.give_up_o.value)])
    return errors


async def cycles_until(trigger):
    began = get_sim_time("ps")
    await trigger
    return int((get_sim_time("ps") - began) / PERIOD_PS) + 1


@cocotb.test(timeout_time=100, timeout_unit="us")
async def it_gives_up_once_all_that_are_in_flight_were_dropped(dut):
    await begin(dut)
    for flying in 1, 2, 5, *(random.randint(2**bit, 2 ** (bit + 1) - 1) for bit in range(3, 8)):
        assert flying < 2**MOVER_TAG.width
        await events(dut, 2, dropped=1)  # With nothing in flight, a drop means nothing.
        await events(dut, flying, issue=1)
        await events(dut, 3, issue=1, ended=1)
        await events(dut, 2)
        assert not dut.hold_o.value
        ended = random.randint(0, flying // 4)
        for count, event in (flying - ended - 1, "dropped"), (ended, "ended"), (5, "none"):
            assert not await events(dut, count, **{event: 1})
        assert dut.hold_o.value == (flying - ended > 1)
        last = random.choice(["dropped", "ended"]) if dut.hold_o.value else "dropped"
        errors = await events(dut, 1, **{last: 1}) + await events(dut, 4)
        assert errors == [DmaError.BUS_MASTER_OFF]
        assert dut.hold_o.value == dut.abort_o.value == 0


@cocotb.test(timeout_time=200, timeout_unit="us")
async def a_client_that_waits_for_a_whole_period_is_overdue_and_is_given_up_a_period_later(dut):
    await begin(dut)
    period, clients = settings()["Timeout"], len(dut.waiting_i)
    for client in range(clients):
        await events(dut, 1, issue=1)
        await events(dut, random.randint(1, 20))
        dut.waiting_i.value = everyone = 2**clients - 1
        await ClockCycles(dut.clk_i, period + 5, FallingEdge)
        dut.waiting_i.value = 1 << client  # All the others make progress.
        await FallingEdge(dut.clk_i)
        dut.waiting_i.value = everyone
        assert await cycles_until(dut.overdue_o.value_change) == period - 7
        await FallingEdge(dut.clk_i)
        assert (dut.overdue_o.value, dut.hold_o.value) == (1 << client, 0)
        await RisingEdge(dut.abort_o)
        await FallingEdge(dut.clk_i)
        dut.waiting_i.value = everyone * (client % 2)
        assert dut.hold_o.value
        assert await cycles_until(dut.give_up_o.value_change) == period
        await FallingEdge(dut.clk_i)
        assert dut.give_up_o.value == DmaError.MOVER_TIMEOUT
        dut.waiting_i.value = 0
        assert not await events(dut, 3)
        assert dut.hold_o.value == dut.abort_o.value == 0


@pytest.mark.signoff("verilator")
def test_watchdog(bench):
    bench.run("argot_dma_watchdog", {"Clients": 5, "Timeout": 20})


@pytest.mark.rules
def test_a_long_timeout(bench):
    bench.run("argot_dma_watchdog", {"Clients": 5, "Timeout": 700})
