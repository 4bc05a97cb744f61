"""argot_visits: every block of every octant, in order, with its address, walls and directions."""

import math
import random

import cocotb
import numpy as np
import pytest
from cocotb.triggers import ClockCycles, FallingEdge

from argot_rtl.art.directions import OCTANT_ORDER
from argot_rtl.spec.records import DIRECTIONS_WIDTH, MESH_WIDTH, VISIT
from tb.support.addresses import hard_places
from tb.support.parameters import setting
from tb.support.signals import StreamSink, pulse, start
from tb.support.stimulus import packed, visits_of

BLOCK_BEATS = setting("BlockBeats", 480)


@cocotb.test(timeout_time=100, timeout_unit="us")
async def meshes_in_a_row(dut):
    dut.start_i.value = dut.visit_ready_i.value = 0
    await start(dut)
    sink = StreamSink(dut, "visit", dut.clk_i, "choppy")
    for blocks in (1, 1, 1), (3, 1, 1), (1, 2, 1), random.sample([2, 3, 5], 3):
        cells = next(hard_places(BLOCK_BEATS * math.prod(blocks)))
        counts = [random.getrandbits(DIRECTIONS_WIDTH) for _ in OCTANT_ORDER]
        dut.cells_i.value, dut.directions_i.value = cells, packed(counts, 32)
        dut.blocks_i.value = packed(blocks, MESH_WIDTH)
        dut.ends_i.value = ends = 63 if blocks[0] == 3 else random.getrandbits(6)
        sink.words.clear()
        await pulse(dut.clk_i, dut.start_i)
        await FallingEdge(dut.busy_o)
        await ClockCycles(dut.clk_i, 20)
        assert [VISIT.unpack(word) for word in sink.words] == [
            {
                "octant": octant,
                "first_direction": sum(counts[: OCTANT_ORDER.index(octant)]),
                "directions": counts[OCTANT_ORDER.index(octant)],
                "steps": packed(steps, MESH_WIDTH),
                "walls": walls & ends,
                "block": cells + BLOCK_BEATS * np.ravel_multi_index(block, blocks),
            }
            for octant, steps, block, walls in visits_of(blocks)
        ]


def test_visits(bench):
    bench.run("argot_visits", {"BlockBeats": BLOCK_BEATS})


@pytest.mark.signoff
@pytest.mark.simulators("icarus")
def test_visits_as_shipped(bench):
    bench.run("argot_visits", {"BlockBeats": 24_576})
