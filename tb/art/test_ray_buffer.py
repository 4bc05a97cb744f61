"""argot_ray_buffer and its parts: each track is a FIFO, through rings that wrap many times."""

import random
from collections import deque

import cocotb
from cocotb.triggers import ClockCycles, RisingEdge

from argot_rtl.spec.records import ROWS_AHEAD, ROWS_PER_CHUNK
from tb.memory.rig import TIMINGS, place, start_with_memory
from tb.support.pins import read_part
from tb.support.signals import pulse
from tb.support.stimulus import packed

TRACKS, SIDE, BANDS = 3, 4, 5
FIRST_TRACK, ALL_TRACKS = 2, 5
WIDTH, ROW_BYTES = 32 * BANDS, 4 * BANDS * SIDE


async def pass_rays(dut, space, ring_rows, counts, chances):
    """Send so many rays down each track, whose far end is ready at random, at its own rate."""
    dut.rings_i.value = place(space, ring_rows * ALL_TRACKS * ROW_BYTES)
    dut.ring_rows_i.value = ring_rows
    await pulse(dut.clk_i, dut.start_i)
    await ClockCycles(dut.clk_i, 3)
    tracks = range(TRACKS)
    near, far = random.sample([0, TRACKS], 2)
    unsent = [deque(random.getrandbits(WIDTH) for _ in range(count)) for count in counts]
    under_way = [deque() for _ in tracks]
    while any(unsent[t] or under_way[t] for t in tracks if chances[t]):
        roomy = [t for t in tracks if unsent[t] and len(under_way[t]) < (ring_rows - 1) * SIDE]
        senders = [t for t in roomy if random.random() < 0.7]
        takers = [t for t in tracks if random.random() < chances[t]]
        data = [random.getrandbits(WIDTH) for _ in range(2 * TRACKS)]
        for track in senders:
            data[near + track] = unsent[track][0]
        dut.in_data_i.value = packed(data, WIDTH)
        dut.in_valid_i.value = sum(1 << near + track for track in senders)
        dut.out_ready_i.value = sum(1 << far + track for track in takers)
        await RisingEdge(dut.clk_i)
        for track in takers:
            if read_part(dut.out_valid_o, far + track):
                assert read_part(dut.out_data_o, far + track, WIDTH) == under_way[track].popleft()
        for track in senders:
            if read_part(dut.in_ready_o, near + track):
                under_way[track].append(unsent[track].popleft())
    dut.in_valid_i.value = dut.out_ready_i.value = 0


async def begin(dut, timing):
    dut.start_i.value = dut.in_valid_i.value = dut.out_ready_i.value = 0
    return await start_with_memory(dut, timing)


@cocotb.test(timeout_time=500, timeout_unit="us")
@cocotb.parametrize(timing=list(TIMINGS))
async def rays_keep_their_order_in_two_jobs(dut, timing):
    space = await begin(dut, timing)
    await pass_rays(dut, space, 5 * ROWS_PER_CHUNK, (301, 250, 207), chances=(0.6, 0.4, 0.1))
    await pass_rays(dut, space, 2 * ROWS_PER_CHUNK, (1, 47, 64), chances=(1, 0.3, 0.3))


@cocotb.test(timeout_time=100, timeout_unit="us")
async def a_stalled_track_holds_up_no_other(dut):
    space = await begin(dut, "instant")
    await pass_rays(dut, space, 3 * ROWS_AHEAD, (160, 160, 160), chances=(0.4, 0, 0.4))


def test_ray_buffer(bench):
    parameters = {"Tracks": TRACKS, "Side": SIDE, "Bands": BANDS}
    bench.run("argot_ray_buffer", parameters | {"FirstTrack": FIRST_TRACK, "AllTracks": ALL_TRACKS})
