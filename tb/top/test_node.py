"""argot_node with one PE, whose links are looped back: a torus of one FPGA.

tb/system/test_torus.py has several FPGAs, in the C++ harness.
"""

import random

import cocotb
import pytest
from cocotb.triggers import ClockCycles, RisingEdge

from argot_rtl.art import golden
from argot_rtl.errors import HardwareError
from argot_rtl.host.control import read_register, write_register
from argot_rtl.host.driver import Accelerator
from argot_rtl.spec.link import CONTROL, STATUS, WORD_WIDTH
from argot_rtl.spec.registers import LINKS, TORUS
from tb.memory.rig import TIMINGS
from tb.support.exact import assert_same_sums
from tb.support.pins import read
from tb.support.signals import reset, start_clock
from tb.system.board import Board
from tb.top.rig import CONFIG, a_problem, stage_vacuum, watch_outputs

TIMEOUT = 1024
ALL = 0b111111


def crossed(value, width):
    """Swap the low and the high face of each axis."""
    low = sum((2**width - 1) << 2 * width * axis for axis in range(3))
    return (value & low) << width | value >> width & low


class LoopedBack(Accelerator):
    """A driver whose jobs send rays out through one face and back in through the opposite one."""

    linked = 0b111
    cut = 0
    """The faces whose words are lost."""
    damage = 0.0
    """The chance that a word is damaged, in any cycle."""

    def stage(self, *job):
        return super().stage(*job) | {"torus": TORUS.pack(linked=self.linked, ends=ALL)}

    async def links(self):
        return LINKS.unpack(await read_register(self.board.control, "links"))

    async def links_come_up(self):
        while (await self.links())["up"] != ALL:
            await ClockCycles(self.board.dut.clk_kernel_i, 20)

    async def check_a_sweep(self, blocks):
        await self.links_come_up()
        problem = a_problem(blocks=blocks)
        sums = await self.sweep(problem)
        assert_same_sums(sums, golden.sweep(problem))
        assert await self.links() == LINKS.unpack(LINKS.pack(up=ALL, fitted=1))
        return sums.stats

    async def cables(self, dut):
        while True:
            await RisingEdge(dut.clk_link_i)
            valid = read(dut.link_tx_valid_o) & ~self.cut
            dut.link_rx_valid_i.value = crossed(valid, 1)
            if valid:
                data, control = read(dut.link_tx_data_o), read(dut.link_tx_control_o)
                data ^= (random.random() < self.damage) << random.randrange(6 * WORD_WIDTH)
                dut.link_rx_data_i.value = crossed(data, WORD_WIDTH)
                dut.link_rx_control_i.value = crossed(control, 1)


async def begin(dut):
    dut.link_tx_ready_i.value, dut.link_rx_valid_i.value, dut.rst_link_ni.value = ALL, 0, 0
    start_clock(dut.clk_link_i, 2 * random.randint(2200, 2800))
    board = await Board(dut, TIMINGS["erratic"], pcie_period_ps=8002).power_up()
    await reset(dut.clk_link_i, dut.rst_link_ni)
    watch_outputs(dut)
    node = await LoopedBack.open(board)
    cocotb.start_soon(node.cables(dut))
    return node


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def rays_go_round_through_damaged_links(dut):
    node = await begin(dut)
    node.damage = 0.3
    assert (await node.check_a_sweep((2, 2, 2)))["resends"] > 0


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def a_dead_link_ends_the_job_and_the_next_job_is_right(dut):
    node, axis = await begin(dut), random.randrange(3)
    blocks, faces = [1 + (each == axis) for each in range(3)], 3 << 2 * axis
    node.linked = 1 << axis
    job = stage_vacuum(node, blocks)
    await node.links_come_up()
    await node.start(job)
    await RisingEdge(dut.memory_write_o)
    node.cut = faces
    await ClockCycles(dut.clk_kernel_i, TIMEOUT + 300)
    assert dut.irq_o.value
    assert (await node.links())["failed"] in (faces, faces & 0b010101, faces & 0b101010)
    node.cut = 0
    await ClockCycles(dut.clk_kernel_i, 300)
    assert (await node.links())["up"] == ALL & ~faces, "it stays down until the acknowledgement"
    with pytest.raises(HardwareError, match="LINK"):
        await node.finish()
    node.release(job)
    await node.check_a_sweep(blocks)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def a_link_that_dies_after_the_job_is_reset(dut):
    # It may hold the job's last rays, and the neighbour that waits for them must be told.
    node = await begin(dut)
    await write_register(node.board.control, "torus", TORUS.pack(linked=0b001, ends=ALL))
    await node.links_come_up()
    node.cut = ALL
    await ClockCycles(dut.clk_kernel_i, TIMEOUT + 100)
    said_up = {}
    while len(said_up) < 6:
        await RisingEdge(dut.clk_link_i)
        for face in (each for each in range(6) if dut.link_tx_valid_o.value[each]):
            word = dut.link_tx_data_o.value[(face + 1) * WORD_WIDTH - 1 : face * WORD_WIDTH]
            said_up[face] = STATUS.unpack(CONTROL.unpack(int(word))["status"])["up"]
    assert [said_up[face] for face in range(6)] == [0, 0, 1, 1, 1, 1]


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def after_a_reset_in_mid_sweep_no_old_ray_reaches_the_next_job(dut):
    node, axis = await begin(dut), random.randrange(3)
    blocks = [1 + (each == axis) for each in range(3)]
    for domain in random.sample(["kernel", "link"], 2):
        job = stage_vacuum(node, blocks)
        await node.links_come_up()
        await node.start(job)
        await RisingEdge(dut.memory_read_o)
        await ClockCycles(dut.clk_kernel_i, random.randint(1, 1000))
        if domain == "kernel":
            await node.board.reset_kernel()
            await node.settle()
        else:
            await RisingEdge(dut.clk_link_i)
            await reset(dut.clk_link_i, dut.rst_link_ni, random.choice([1, 7]))
            with pytest.raises(HardwareError, match="LINK"):
                await node.finish()
        node.release(job)
    await node.check_a_sweep(blocks)


def test_node(bench):
    parameters = {**CONFIG.parameters, "SyncSlip": 1, "LinkLatency": 4, "LinkTimeout": TIMEOUT}
    bench.run(
        "argot_node", parameters, only=".*dead_link.*" if bench.simulator == "icarus" else None
    )
