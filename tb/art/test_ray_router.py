"""argot_ray_router: rays take the right route at every place in a torus, and no ring fills."""

import random
from collections import deque

import cocotb
import pytest
from cocotb.triggers import RisingEdge

from tb.support.parameters import setting
from tb.support.signals import start
from tb.support.stimulus import packed

TRACKS, SIDE, RING_ROWS, RAYS = setting("Tracks", 2), 4, 3, 24
BES = 2 * TRACKS


async def carry(dut, linked, ends, side):
    """Send rays out through one face and in through the other. The bench is the ray buffer."""
    out, into = (range(face * TRACKS, (face + 1) * TRACKS) for face in (side, 1 - side))
    sources = {name: [deque() for _ in range(BES)] for name in ("leaving", "received")}
    sinks = {name: [[] for _ in range(BES)] for name in ("sent", "entering", "kept")}
    expected = {name: [[] for _ in range(BES)] for name in sinks}
    for leaves, enters in zip(out, into, strict=True):
        own, foreign = ([random.getrandbits(32) for _ in range(RAYS)] for _ in range(2))
        sources["leaving"][leaves].extend(own)
        sources["received"][enters].extend(foreign)
        expected["sent"][leaves] = own if linked else []
        expected["kept"][leaves] = own if not linked or ends >> side & 1 else []
        expected["entering"][enters] = foreign if linked else own
    rings = [deque() for _ in range(TRACKS)]
    sources["fetched"], fullest = rings * 2, 0

    for cycle in range(12 * RAYS):
        offers, ready = {}, {name: random.getrandbits(BES) for name in sinks}
        ready["entering"] &= sum(1 << be for be in into)
        ready["sent"] *= cycle > 3 * RAYS
        for name, queues in sources.items():
            offers[name] = random.getrandbits(BES) & packed([bool(each) for each in queues], 1)
            dut[f"{name}_valid_i"].value = offers[name]
            dut[f"{name}_data_i"].value = packed([each[0] if each else 0 for each in queues], 32)
        for name in sinks:
            dut[f"{name}_ready_i"].value = ready[name]
        await RisingEdge(dut.clk_i)
        assert dut.busy_o.value == (linked and any(rings))
        assert dut.received_ready_o.value == linked * ready["entering"]
        for name, words in sinks.items():
            moved = ready[name] & int(dut[f"{name}_valid_o"].value)
            data = int(dut["leaving_data_i" if name == "kept" else f"{name}_data_o"].value)
            for be in (be for be in range(BES) if moved >> be & 1):
                words[be].append(data >> 32 * be & 0xFFFF_FFFF)
                if name == "kept":
                    rings[be % TRACKS].append(words[be][-1])
        for name, queues in sources.items():
            moved = offers[name] & int(dut[f"{name}_ready_o"].value)
            for be in (be for be in range(BES) if moved >> be & 1):
                queues[be].popleft()
        fullest = max(fullest, *map(len, rings))
    assert sinks == expected
    if linked and ends >> side & 1:
        assert fullest == (RING_ROWS - 1) * SIDE


@cocotb.test(timeout_time=100, timeout_unit="us")
async def rays_go_up_and_down_the_axis_in_every_place(dut):
    for name in "leaving_valid", "fetched_valid", "received_valid", "linked":
        dut[f"{name}_i"].value = 0
    dut.ring_rows_i.value = RING_ROWS
    await start(dut)
    for linked, ends in (0, 3), (1, 0), (1, 1), (1, 2), (1, 3):
        dut.linked_i.value, dut.ends_i.value = linked, ends
        for side in random.sample([0, 1], 2):
            await carry(dut, linked, ends, side)


def test_ray_router(bench):
    bench.run("argot_ray_router", {"Tracks": TRACKS, "Side": SIDE, "Bands": 1})


@pytest.mark.signoff
@pytest.mark.simulators("icarus")
def test_ray_router_as_shipped(bench):
    bench.run("argot_ray_router", {"Tracks": 16, "Side": SIDE, "Bands": 1})
