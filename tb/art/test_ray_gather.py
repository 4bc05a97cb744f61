"""argot_ray_gather behind a writer that lags by many chunks. No ray overtakes another."""

import random
from collections import deque

import cocotb
import pytest
from cocotb.triggers import RisingEdge

from tb.support.pins import read_part
from tb.support.signals import start
from tb.support.stimulus import packed

TRACKS, CHUNK, WIDTH, MOST_IN_FLIGHT = 3, 4, 12, 16


def some(chances):
    return packed((random.random() < chance for chance in chances), 1)


@cocotb.test(timeout_time=100, timeout_unit="us")
async def the_bypass_opens_only_once_all_chunks_of_its_track_are_written(dut):
    dut.in_valid_i.value = dut.written_i.value = dut.may_bypass_i.value = 0
    await start(dut)
    rays = [deque() for _ in range(TRACKS)]
    named, streamed, bypassed, most, blocked_for = deque(), deque(), 0, 0, [0] * TRACKS
    for cycle in range(6000):
        if cycle % 300 == 0:
            supply, demand = ([random.choice([0.02, 0.9]) for _ in rays] for _ in range(2))
            writing = random.choice([0, 0.5, 0.5])
        words = [random.getrandbits(WIDTH) for _ in rays]
        dut.in_data_i.value, dut.in_valid_i.value = packed(words, WIDTH), (offered := some(supply))
        dut.may_bypass_i.value, dut.bypass_ready_i.value = (
            some(demand),
            (wanted := some([0.6] * TRACKS)),
        )
        dut.out_ready_i.value = random.random() < 0.8
        dut.chunk_ready_i.value = not named and random.random() < writing
        written = named.popleft() if named and len(streamed) >= CHUNK else None
        dut.written_i.value = 0 if written is None else 1 << written
        await RisingEdge(dut.clk_i)

        if written is not None:
            assert [streamed.popleft() for _ in range(CHUNK)] == [
                rays[written].popleft() for _ in range(CHUNK)
            ]
        if dut.out_valid_o.value and dut.out_ready_i.value:
            streamed.append(int(dut.out_data_o.value))
        if dut.chunk_valid_o.value and dut.chunk_ready_i.value:
            named.append(int(dut.chunk_data_o.value))
        for track, queue in enumerate(rays):
            opened = read_part(dut.bypass_valid_o, track)
            if opened and wanted >> track & 1:
                assert read_part(dut.bypass_data_o, track, WIDTH) == queue.popleft()
                bypassed += 1
            stuck = 0 < len(queue) < CHUNK and read_part(dut.may_bypass_i, track) and not opened
            blocked_for[track] = (blocked_for[track] + 1) * bool(stuck)
            assert blocked_for[track] < 5, "the bypass stays shut"
            if offered >> track & 1 and read_part(dut.in_ready_o, track):
                queue.append(words[track])
        most = max(most, len(streamed))
    assert bypassed > 100
    assert most >= MOST_IN_FLIGHT * CHUNK


@pytest.mark.signoff("verilator")
def test_ray_gather(bench):
    bench.run("argot_ray_gather", {"Tracks": TRACKS, "Chunk": CHUNK, "Width": WIDTH})
