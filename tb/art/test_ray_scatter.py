"""argot_ray_scatter with many tracks and a slow memory: each track gets its own rays, in order."""

import random
from collections import deque

import cocotb
import pytest
from cocotb.triggers import RisingEdge

from argot_rtl.cosim.runner import settings
from tb.support.pins import read_part
from tb.support.signals import start

CHUNK, WIDTH = 2, 8


@cocotb.test(timeout_time=20, timeout_unit="us")
@cocotb.parametrize(latency=[2, 250])
async def each_track_gets_the_chunks_that_it_asked_for(dut, latency):
    """With the slow memory, the tracks want more chunks than the module can keep a record of."""
    tracks, ahead = settings()["Tracks"], settings()["Ahead"]
    dut.holds_chunks_i.value = dut.chunk_ready_i.value = 0
    dut.in_valid_i.value = dut.out_ready_i.value = 0
    await start(dut)
    dut.holds_chunks_i.value = 2**tracks - 1
    in_memory, owed = deque(), [deque() for _ in range(tracks)]
    delivered, moved = [0] * tracks, 0
    for cycle in range(700):
        dut.chunk_ready_i.value = ready = random.random() < 0.8
        dut.out_ready_i.value = takers = random.getrandbits(tracks) & random.getrandbits(tracks)
        dut.in_valid_i.value = arrives = bool(in_memory) and in_memory[0][0] <= cycle
        dut.in_data_i.value = in_memory.popleft()[1] if arrives else random.getrandbits(WIDTH)
        await RisingEdge(dut.clk_i)
        assert dut.empty_o.value == sum(1 << t for t in range(tracks) if not owed[t]) & ~moved
        moved = takers & int(dut.out_valid_o.value)
        for track in (t for t in range(tracks) if moved >> t & 1):
            assert read_part(dut.out_data_o, track, WIDTH) == owed[track].popleft()
            delivered[track] += 1
        if ready and dut.chunk_valid_o.value:
            rays = [random.getrandbits(WIDTH) for _ in range(CHUNK)]
            (mine := owed[int(dut.chunk_data_o.value)]).extend(rays)
            assert len(mine) <= ahead * CHUNK, "a track has no room for what it asked for"
            in_memory.extend((cycle + latency, ray) for ray in rays)
    assert min(delivered) >= 2 * CHUNK


@pytest.mark.simulators("icarus")
@pytest.mark.parametrize("tracks", [1, 25])
def test_ray_scatter(bench, tracks):
    bench.run("argot_ray_scatter", {"Tracks": tracks, "Chunk": CHUNK, "Ahead": 2, "Width": WIDTH})
