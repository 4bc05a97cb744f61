"""argot_link with its default sizes, over Novo-G#'s cable. Every figure counts simulated time."""

import random
from dataclasses import replace

import cocotb
import pytest

from argot_rtl.spec import link
from tb.link.channel_cases import OWN_CYCLES, flood_stalled_channels, lone_ray_cycles
from tb.link.rig import CYCLE_NS, Rig

LONGEST = replace(link.NOVO_G, latency_ns=link.LATENCY_CYCLES * CYCLE_NS)
PING_PONG_WORDS = 6000

case = cocotb.test(timeout_time=200, timeout_unit="us")


@case
async def ping_pong_carries_28_gbit_per_second(dut):
    # The time runs from the first word's offer until the last is back, so both trips count.
    rig = await Rig(dut, link.NOVO_G).start()
    rig.b.on_ray = lambda channel, ray: rig.b.waiting[channel].append(ray)
    rig.a.send(PING_PONG_WORDS)
    gbps = PING_PONG_WORDS * rig.a.width / (await rig.drain() * CYCLE_NS)
    cocotb.log.info(f"measured: {gbps:.2f} Gbit/s each way")
    assert rig.a.received == [PING_PONG_WORDS]
    assert 28 <= gbps < link.rays_per_cycle(rig.a.width, link.NOVO_G) * rig.a.width / CYCLE_NS
    rig.assert_healthy()


@case
async def paper_ray_takes_little_more_than_the_cable(dut):
    rig = await Rig(dut, link.NOVO_G).start()
    cycles = await lone_ray_cycles(rig)
    cocotb.log.info(f"measured: {cycles:.0f} cycles for a lone ray")
    assert 0 < cycles - link.NOVO_G.latency_ns / CYCLE_NS <= OWN_CYCLES


async def steady_rate(rig, cycles):
    """Keep both ends busy, and return the rays per cycle that the slower direction carries."""
    for end in rig.ends:
        end.send((cycles + 400) // len(end.channels))
    await rig.wait(400)
    before = [sum(end.received) for end in rig.ends]
    await rig.wait(cycles)
    rays = min(sum(end.received) - old for end, old in zip(rig.ends, before, strict=True))
    return rays / cycles


@case
async def paper_rays_keep_their_rate_and_overflow_nothing_at_the_longest_latency(dut):
    rig = await Rig(dut, LONGEST).start()
    rate = await steady_rate(rig, 1200)
    await rig.drain()
    held = await flood_stalled_channels(rig, 2 * rig.window)
    cocotb.log.info(f"measured: {rate:.3f} rays per cycle; {held} rays held after XOFF")
    assert rate == pytest.approx(link.rays_per_cycle(rig.a.width, LONGEST), abs=0.03)
    assert rate > 0.9
    rig.assert_healthy()


@case
async def paper_rows_come_once_and_in_order_at_a_bit_error_rate_of_1e_5(dut):
    rig = await Rig(dut, link.NOVO_G, ratios=(1, 1, 1, 1)).start()
    rig.set_phy(bit_error_rate=1e-5)
    while rig.a.resends + rig.b.resends < 4:
        for end in rig.ends:
            end.send(8, random.sample(end.channels, random.randint(1, len(end.channels))))
        await rig.wait(random.randint(1, 100))
    await rig.drain()
    rig.assert_healthy(resends=None)


DEFAULTS = {"Latency": link.LATENCY_CYCLES, "Timeout": link.TIMEOUT_CYCLES}


@pytest.mark.simulators("verilator")
def test_ping_pong(bench):
    bench.run("argot_link_bench", {"Width": 256, "Channels": 1, **DEFAULTS}, only="ping_pong")


@pytest.mark.simulators("verilator")
def test_paper(bench):
    bench.run("argot_link_bench", {"Width": 96, "Channels": 4, **DEFAULTS}, only="paper")
