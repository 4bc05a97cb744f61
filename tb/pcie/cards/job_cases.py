"""Jobs that succeed, and the rate of DMA."""

import random
import re

import cocotb
from cocotb.triggers import Timer

from argot_rtl.cosim.runner import settings
from argot_rtl.host.dma import Table, TableDriver, Transfer
from argot_rtl.host.driver import Accelerator
from argot_rtl.spec import card
from argot_rtl.spec.card_top import AXI_MEMORY
from argot_rtl.spec.dma import DWORD_BYTES, TABLE_BASE, TABLE_BYTES, Direction
from tb.dma.traffic import Copy
from tb.pcie.cards.board import HOST_BASE, CardBoard
from tb.pcie.cards.sweeps import note, sweep
from tb.top.rig import never_unknown

GEN3_X8 = 8 * 8e9 * 128 / 130 / 8
"""Bytes per second in each direction: eight lanes of 8 GT/s, with 128 bits in 130."""
TLP_OVERHEAD = {Direction.READ: 12 + 8, Direction.WRITE: 16 + 8}
"""The header of a completion or of a write with a 64-bit address, with its framing and CRC."""


@cocotb.test(timeout_time=200, timeout_unit="us")
async def a_sweep_from_the_gpu_and_back(dut):
    board = await CardBoard(dut).power_up()
    # AXI lets a channel's other signals be unknown while it is not valid.
    handshakes = (each for each in AXI_MEMORY.ports if re.search("valid|ready", each.name))
    for port in *card.HARD_IPS[settings()["family"]].ports, *handshakes:
        if not port.is_input:
            cocotb.start_soon(never_unknown(getattr(dut, port.name)))
    board.gpu_write_ns = 300  # The MSI takes another way, and would arrive first.
    cpu = board.start_cpu_traffic()
    await sweep(await Accelerator.open(board), "From the GPU's memory and back", cpu)
    await cpu.stop()
    assert card.DMA_VECTOR in dict(board.interrupts)
    board.check_guards()


@cocotb.test(timeout_time=600, timeout_unit="us")
async def sweeps_on_an_unkind_machine(dut):
    """Behind a switch, with scrambled completions, a stalling hard IP and a reordering memory."""
    board = await CardBoard(dut).power_up(switch=True, payload=128, reordering=True)
    board.completions.scramble, board.gpu_write_ns = True, 100
    board.stall_the_streams()
    cpu, accelerator = board.start_cpu_traffic(), await Accelerator.open(board)
    unkind = "behind a switch, with split and reordered completions and a reordering memory"

    board.places = {"cells": 0, "result": (1 << 32) - 132}
    await sweep(accelerator, f"From address 0 to a buffer across 4 GiB, {unkind}", cpu)
    board.places, board.scattered = {"cells": (1 << 32) - 68, "result": 0}, ("table",)
    await sweep(accelerator, "The same, from across 4 GiB to address 0", cpu)
    board.scattered = "cells", "table", "result"
    await sweep(accelerator, "The same, in shuffled pages of the GPU", cpu)
    await cpu.stop()
    assert board.completions.overtaken
    board.check_guards()


@cocotb.test(timeout_time=100, timeout_unit="us")
async def with_one_vector_and_the_other_sizes(dut):
    board = await CardBoard(dut).power_up(payload=512, request=128, vectors=1)
    await sweep(await Accelerator.open(board))


@cocotb.test(timeout_time=100, timeout_unit="us")
async def the_bars_answer_while_a_job_waits_for_credit(dut):
    board = await CardBoard(dut).power_up()
    accelerator = await Accelerator.open(board)
    with board.hard_ip.without_read_credit():
        job = cocotb.start_soon(sweep(accelerator))
        await Timer(4, "us")
        await board.dma_registers.write(TABLE_BASE.offset, 0x1000)
        assert await board.dma_registers.read(TABLE_BASE.offset) == 0x1000
        assert not job.done()
    await job


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def the_rate_of_a_long_transfer(dut):
    # The time runs from the host's write of LAST_PTR until the MSI arrives.
    size, payload, piece = settings()["long_transfer"], 256, 128 << 10
    board = await CardBoard(dut).power_up(payload=payload)
    tables = board.bus.map("tables", HOST_BASE, 2 * TABLE_BYTES).address
    host = board.bus.map("data", 2 * HOST_BASE, size + 128).address + 64
    on_board = board.allocate_board("data", size + 128) + 64
    for direction, what in zip(Direction, ("Host to card", "Card to host"), strict=True):
        table = Table(direction, tables + direction * TABLE_BYTES)
        driver = TableDriver(board.dma_registers, board, table, board=board)
        await driver.open()
        await Timer(random.randint(500, 600), "ns")
        source, target = (host, on_board) if direction is Direction.READ else (on_board, host)
        copy = Copy.prepare(board, Transfer(source, target, size // DWORD_BYTES))
        pieces = [
            Transfer(source + at, target + at, piece // DWORD_BYTES) for at in range(0, size, piece)
        ]
        board.interrupts.clear()
        board.at_interrupt = lambda _, copy=copy: copy.check()
        start = board.now()
        last = await driver.submit(pieces)
        while not board.interrupts:
            await Timer(500, "ns")
        assert driver.is_done(last)

        ((_, end),) = board.interrupts
        rate = size / (end - start)
        fraction = rate / (GEN3_X8 * payload / (payload + TLP_OVERHEAD[direction]))
        what += f", with payloads of {payload} bytes"
        note("rates", what, bytes=size, bytes_per_second=rate, fraction=fraction)
        assert 0.85 <= fraction <= 1, f"{what}: {fraction:.1%} of what the link allows"
    board.check_guards()
