"""argot_parts: the hardware chooses the same parts as the host, for meshes of any size."""

import random

import cocotb
from cocotb.triggers import ClockCycles, FallingEdge

from argot_rtl.spec.configs import Config
from argot_rtl.spec.records import MESH_WIDTH
from tb.support.signals import pulse, start
from tb.support.stimulus import packed

CONFIG = Config(pes=(3, 1, 4), side=16, bands=1)


@cocotb.test(timeout_time=500, timeout_unit="us")
async def every_small_mesh_and_the_largest(dut):
    dut.start_i.value = 0
    await start(dut)
    for cells in *range(1, 200), *range(2**MESH_WIDTH - 50, 2**MESH_WIDTH, 7):
        shape, ragged = (cells, random.randint(1, 300), cells), random.random() < 0.9
        blocks = CONFIG.blocks(shape)
        dut.mesh_i.value, dut.blocks_i.value = packed(shape, MESH_WIDTH), packed(blocks, MESH_WIDTH)
        dut.ragged_i.value = ragged
        await pulse(dut.clk_i, dut.start_i)
        await FallingEdge(dut.done_o)
        for _ in range(3):
            block = [count - 1 - random.randrange(min(count, CONFIG.side)) for count in blocks]
            dut.octant_i.value = octant = random.randrange(8)
            steps = (blocks[i] - 1 - block[i] if octant >> i & 1 else block[i] for i in range(3))
            dut.steps_i.value = packed(steps, MESH_WIDTH)
            await ClockCycles(dut.clk_i, 3)
            part = [CONFIG.parts(shape[i], i, ragged)[block[i]] for i in range(3)]
            last_cell = packed([each - 1 for each in part[::-1]], len(dut.last_cell_o) // 3)
            assert dut.last_cell_o.value == last_cell, shape
            assert not dut.busy_o.value


def test_parts(bench):
    bench.run("argot_parts", {k: v for k, v in CONFIG.parameters.items() if k != "Bands"})
