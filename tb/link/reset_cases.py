"""Resets, cut cables and stopped clocks, and what the link reports of them."""

import random

import cocotb

from argot_rtl.cosim.runner import settings
from tb.link.channel_cases import case
from tb.link.damage_cases import DAMAGE, NEAR, ROUND_TRIP, damage
from tb.link.rig import DEAD, LOST, UP, Rig


@case
@cocotb.parametrize(last=range(4))
async def the_ends_come_out_of_reset_in_any_order(dut, last):
    rig = Rig(dut, ratios=NEAR)
    await rig.power_up()
    rig.a.send(3)
    rig.b.send(3)
    others = [domain for domain in rig.domains if domain is not rig.domains[last]]
    for domain in (*random.sample(others, 3), rig.domains[last]):
        await domain.cycles(ROUND_TRIP if domain is rig.domains[last] else random.randint(1, 20))
        assert not (rig.a.seen | rig.b.seen) & UP
        domain.reset_n.value = 1
    assert await rig.up() < 2 * ROUND_TRIP
    await rig.drain()
    rig.assert_healthy()


async def restart(rig, domain):
    """Reset one domain for a cycle, and wait until both ends have come up again."""
    before = [end.sessions for end in rig.ends]
    await domain.reset()
    cycles = await rig.until(lambda: all(map(int.__gt__, (e.sessions for e in rig.ends), before)))
    assert cycles < 2 * ROUND_TRIP


@case
@cocotb.parametrize(which=range(4))
async def any_reset_empties_the_link_and_is_reported(dut, which):
    rig = await Rig(dut, ratios=NEAR).start()
    domain = rig.domains[which]
    await restart(rig, domain)
    assert not (rig.a.seen | rig.b.seen) & LOST, "nothing had been sent"
    for end, wire in zip(rig.ends, rig.wires, strict=True):
        end.stalled = 1
        end.send(60)
        damage(wire, *DAMAGE["data"])
    await rig.wait(random.randint(180, 220))
    await restart(rig, domain)
    for end in rig.ends:
        assert any(end.waiting)
        end.stalled = 0
    await rig.drain()
    for end in rig.ends:
        assert end.resends == end.older_resends <= 1, "only the damaged burst is sent again"
        assert end.flags == UP | (0 if domain is end.kernel else LOST)


@case
@cocotb.parametrize(side=[0, 1])
async def one_ray_is_enough_for_a_loss_and_the_kernels_reset_clears_it(dut, side):
    rig = await Rig(dut).start()
    near, far = rig.ends[side], rig.ends[1 - side]
    far.stalled = -1
    for channel in near.channels:
        near.send(1, [channel])
        await rig.wait(ROUND_TRIP)
        await restart(rig, near.link)
        assert near.flags == far.flags == UP | LOST
        await restart(rig, near.kernel)
        assert (near.flags, far.flags) == (UP, UP | LOST)
        await restart(rig, far.kernel)
        assert near.flags == far.flags == UP


@case
@cocotb.parametrize(side=[0, 1])
async def an_end_stays_down_until_the_far_kernel_has_been_emptied(dut, side):
    rig = await Rig(dut).start()
    near, far = rig.ends[side], rig.ends[1 - side]
    await far.kernel.stop()
    await near.kernel.reset()
    await rig.wait(2 * ROUND_TRIP)
    assert not near.flags & UP
    far.kernel.resume()
    await rig.until(lambda: near.sessions == far.sessions == 2)


@case
async def a_storm_of_resets_on_a_noisy_cable_delivers_no_stale_ray(dut):
    rig = await Rig(dut, ratios=[random.uniform(0.7, 1.4) for _ in range(4)]).start()
    rig.set_phy(bit_error_rate=1e-4)
    for _ in range(12):
        for end in rig.ends:
            end.accept = random.random()
            end.send(0 if all(end.waiting) else 20)
        await rig.wait(random.randint(1, random.choice([ROUND_TRIP, 3 * ROUND_TRIP])))
        await random.choice(rig.domains).reset(random.randint(1, 3))
    rig.a.accept = rig.b.accept = 1
    rig.set_phy(bit_error_rate=0)
    await rig.wait(4 * ROUND_TRIP)
    await rig.exchange(40)


@case
async def a_link_that_never_comes_up_is_dead_after_exactly_the_timeout(dut):
    rig = Rig(dut)
    await rig.power_up()
    await rig.a.kernel.cycles(1)
    rig.a.kernel.reset_n.value = rig.b.kernel.reset_n.value = 1
    await rig.wait(settings()["Timeout"] + 0.5)
    assert rig.a.seen == rig.b.seen == 0
    await rig.wait(1)
    assert rig.a.flags == rig.b.flags == DEAD
    await rig.wait(ROUND_TRIP)
    assert rig.a.flags == rig.b.flags == DEAD


@case
async def an_old_echo_is_no_sign_of_life_after_a_reset(dut):
    rig = await Rig(dut).start()
    rig.record()
    await rig.wait(ROUND_TRIP)
    for end, wire in zip(rig.ends, rig.wires[::-1], strict=True):
        await rig.until(lambda wire=wire: not wire.bursts[-1]["echo"], every=1)
        await rig.until(lambda wire=wire: wire.bursts[-1]["echo"], every=1)
        await rig.wait(15)  # until it has arrived
        await end.link.stop()
        await end.kernel.reset()
        await rig.wait(settings()["Timeout"] + 2)
        assert end.flags == DEAD
        end.link.resume()
        await rig.until(lambda: rig.a.flags == rig.b.flags == UP)


@case
async def a_dead_link_is_reported_in_time_and_loses_nothing_if_it_mends(dut):
    rig = await Rig(dut).start()
    timeout = settings()["Timeout"]

    async def dies():
        rig.a.send(10)
        rig.b.send(10)
        first = await rig.until(lambda: (rig.a.flags | rig.b.flags) & DEAD)
        second = await rig.until(lambda: rig.a.flags & rig.b.flags & DEAD)
        assert timeout - ROUND_TRIP < first <= first + second < timeout + ROUND_TRIP

    async def mends():
        await rig.drain()
        await rig.wait(2 * ROUND_TRIP)
        assert rig.a.flags == rig.b.flags == UP

    for cable in rig.cables:
        cable.cut = True
        await dies()
        cable.cut = False
        await mends()

    stopped = random.choice(rig.ends).link
    await stopped.stop()
    await dies()
    stopped.resume()
    await mends()

    for wire in rig.wires:  # Idle words get through, but no ray does.
        damage(wire, *DAMAGE["data"], times=float("inf"))
    await dies()
    for wire in rig.wires:
        wire.damage = None
    await mends()
    assert rig.a.sessions == rig.b.sessions == 1
