"""argot_link_watchdog: a link is dead once it has been silent for Timeout cycles."""

import random

import cocotb
import pytest
from cocotb.triggers import ClockCycles, First, RisingEdge

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.link import TIMEOUT_CYCLES
from tb.support.signals import start
from tb.support.wires import Wires


@cocotb.test(timeout_time=5, timeout_unit="us")
async def a_link_is_lost_if_it_goes_down_after_traffic_and_each_resend_is_a_pulse(dut):
    used = lost = False
    timeout, silence = settings()["Timeout"], 0

    def stretches():
        """Random cycles alternate with silences, in which the link is down or no echo comes."""
        while True:
            yield from [{}] * 20
            for _ in range(min(random.randint(timeout - 2, timeout + 4), 30)):
                quiet = {"up_i": 0}, {"echo_i": int(not dut.ping_o.value)}
                yield random.choice(quiet) | {"rst_ni": 1}

    def rules(w):
        nonlocal used, lost, silence
        w["dead_o"], w["lost_o"] = silence >= timeout, lost
        w["resend_o"] = w["up_i"] and w["resent_i"] != w.before("resent_i")
        w["ping_o"] = ping = not w.before("up_i") or not w.before("echo_i")
        lost = w["rst_ni"] and (lost or (used and not w["up_i"]))
        used = w["rst_ni"] and (used or w["traffic_i"])
        silence = (silence + 1) * (w["rst_ni"] and not (w["up_i"] and w["echo_i"] == ping))

    script = stretches()
    await Wires(dut).check(rules, lambda: next(script), cycles=600)


@cocotb.test(timeout_time=200, timeout_unit="us")
async def it_dies_after_the_whole_timeout_and_stays_dead(dut):
    dut.up_i.value = dut.traffic_i.value = dut.echo_i.value = dut.resent_i.value = 0
    await start(dut)
    await First(RisingEdge(dut.dead_o), ClockCycles(dut.clk_i, settings()["Timeout"] - 1))
    assert not dut.dead_o.value
    for _ in range(40):
        await RisingEdge(dut.clk_i)
        assert dut.dead_o.value


@pytest.mark.rules
def test_with_the_default_timeout(bench):
    bench.run("argot_link_watchdog", {"Timeout": TIMEOUT_CYCLES}, only="lost|whole_timeout")


@cocotb.test(timeout_time=50, timeout_unit="us")
async def silence_is_death(dut):
    dut.up_i.value = dut.traffic_i.value = dut.echo_i.value = dut.resent_i.value = 0
    await start(dut)
    timeout, silence, seen = settings()["Timeout"], 1, set()
    dut.up_i.value = 1
    for _ in range(2000):
        await RisingEdge(dut.clk_i)  # What is read now is what this edge samples.
        assert bool(dut.dead_o.value) == (silence >= timeout)
        seen.add(silence >= timeout)
        silence = 0 if dut.echo_i.value == dut.ping_o.value else silence + 1
        if random.random() < 1 / timeout:
            dut.echo_i.value = dut.ping_o.value
    assert seen == {False, True}


@pytest.mark.parametrize("timeout", [5, 16])
def test_watchdog(bench, timeout):
    bench.run("argot_link_watchdog", {"Timeout": timeout})
