"""argot_fabric: any array shape and channel depth gives the golden model's bits."""

import itertools
import random
from collections import deque

import cocotb
import numpy as np
import pytest
from cocotb.triggers import ClockCycles, RisingEdge

from argot_rtl.art import golden
from argot_rtl.art.problem import Sums
from argot_rtl.cosim.runner import settings
from argot_rtl.host.layout import pack_cells, unpack_cells
from argot_rtl.spec.records import CELL_READ_LATENCY, PASS
from tb.fabric.progress import Progress
from tb.support.exact import assert_same_sums
from tb.support.pins import read, read_part
from tb.support.signals import StreamSource, numpy_rng, reset, start
from tb.support.stimulus import (
    CellPort,
    config_of,
    passes_of,
    random_problem,
    table_passes,
    visits_of,
    word_of,
)

PATIENCE = 6


class RayBuffer:
    """Gives what leaves through a BE to the BE opposite, with random stalls on every port.

    It acts only when the PEs wait for it, so that every channel runs empty and full.
    """

    def __init__(self, dut, config):
        self.dut = dut
        ports = [(face, i) for face in range(6) for i in range(config.tracks(face // 2))]
        self.opposite = [ports.index((face ^ 1, i)) for face, i in ports]
        self.rays = [deque() for _ in ports]
        dut.outer_in_valid_i.value = dut.outer_out_ready_i.value = dut.outer_in_data_i.value = 0

    async def serve(self):
        dut, ports = self.dut, range(len(self.rays))
        width = len(dut.outer_in_data_i) // len(ports)
        quiet, offers, edge = 0, [], RisingEdge(dut.clk_i)
        while True:
            quiet = 0 if read(dut.issue_o) else quiet + 1
            feeds = quiet > PATIENCE or read(dut.input_stall_o) != 0
            drains = quiet > PATIENCE or read(dut.output_stall_o) != 0
            offered = offers
            offers = [n for n in ports if self.rays[n] and random.random() < 0.7] if feeds else []
            if offers or offered:
                dut.outer_in_valid_i.value = sum(1 << n for n in offers)
                dut.outer_in_data_i.value = sum(self.rays[n][0] << n * width for n in offers)
            dut.outer_out_ready_i.value = ready = random.getrandbits(len(ports)) * drains
            await edge
            taken, sent = read(dut.outer_in_ready_o), read(dut.outer_out_valid_o) & ready
            for n in offers:
                if taken >> n & 1:
                    self.rays[n].popleft()
            for n in range(sent.bit_length()):
                if sent >> n & 1:
                    self.rays[self.opposite[n]].append(read_part(dut.outer_out_data_o, n, width))


class FabricBench:
    """Sweeps a mesh as the paper's Algorithm 1 does, with two blocks under way at once."""

    def __init__(self, dut, idle):
        self.dut, self.config = dut, config_of(settings())
        self.port = CellPort(dut, dut.cell_index_i, CELL_READ_LATENCY)
        self.source = StreamSource(dut, "pass", dut.clk_i, idle)
        self.buffer = RayBuffer(dut, self.config)

    async def check(self, blocks, nside):
        config, size = self.config, self.config.block_bytes
        shape = tuple(np.multiply(blocks, config.block).tolist())
        problem = random_problem(numpy_rng(), config.bands, shape, nside)
        depth, source, background = problem.as_float32()
        self.dut.background_i.value = word_of(background)
        memory = bytearray(pack_cells(config, depth=depth, source=source))
        cocotb.start_soon(self.buffer.serve())
        progress = Progress(self.dut, config)
        cocotb.start_soon(progress.watch())

        held, bank, table = {}, 0, problem.geometry  # held: where each bank's block belongs
        for octant, steps, block, walls in visits_of(blocks):
            where = np.ravel_multi_index(block, blocks) * size
            if held.get(bank) != where:
                bank = 1 - bank
                await self.store(bank, held, memory)
                await self.port.load(bank, memory[where : where + size])
                held[bank] = where
            for direction in np.flatnonzero(table.octant == octant):
                for each in table_passes(table, direction, config, steps, walls=walls, bank=bank):
                    await self.source.send(PASS.pack(**each), sync=False)
        for last in (1 - bank, bank):
            await self.store(last, held, memory)

        assert not self.dut.busy_o.value
        assert progress.segments == table.cell_segments
        assert not any(self.buffer.rays), "a ray left one block and entered no other"
        swept = unpack_cells(config, bytes(memory), shape)
        expected = golden.sweep(problem, significand=config.significand)
        assert_same_sums(Sums(swept["a"], swept["b"]), expected)
        return progress

    async def lone_passes(self):
        """Send passes that move no ray across a face: beyond the block, and to each slab of PEs."""
        dut, config = self.dut, self.config
        for axis, downwards in itertools.product(range(3), (0, 1)):
            _, middle = passes_of(downwards << axis, axis, 0, [[(0, axis)]] * 2)
            beyond = [1 << bit | 1 for bit in range(PASS.span("layer")[1])]
            beyond = [layer for layer in beyond if layer >= config.block[axis]]
            for layer in *beyond, *range(1, config.block[axis], config.side):
                watcher = cocotb.start_soon(Progress(dut, config).watch())
                fields = middle | {"layer": layer, "bank": random.getrandbits(1)}
                await self.source.send(PASS.pack(**fields), sync=False)
                await ClockCycles(dut.clk_i, 4)
                assert dut.busy_o.value == (layer not in beyond)
                await reset(dut.clk_i, dut.rst_ni, cycles=1)
                await watcher

    async def store(self, bank, held, memory):
        if bank in held:
            await RisingEdge(self.dut.clk_i)
            while read(self.dut.bank_busy_o) >> bank & 1:
                await RisingEdge(self.dut.clk_i)
            data = await self.port.unload(bank, self.config.block_bytes)
            memory[held[bank] : held[bank] + len(data)] = data
            self.dut.cell_index_i.value = 0
            for _ in range(3):
                await RisingEdge(self.dut.clk_i)
                assert (
                    int(self.dut.cell_data_o.value).to_bytes(self.port.size, "little")
                    == data[-self.port.size :]
                ), "the data changed with no read"


@cocotb.test(timeout_time=200, timeout_unit="us")
async def one_block(dut):
    bench = FabricBench(dut, idle="bursty")
    await start(dut)
    await bench.lone_passes()
    await bench.check((1, 1, 1), settings()["nside"])


@cocotb.test(timeout_time=400, timeout_unit="us")
async def many_blocks_through_the_outer_ports(dut):
    bench = FabricBench(dut, idle="steady")
    await start(dut)
    progress = await bench.check(settings()["blocks"], nside=1)
    if settings()["ChannelDepth"] < bench.config.side:
        assert progress.starved == progress.blocked == 2**bench.config.pe_count - 1


@pytest.mark.parametrize(
    ("pes", "bands", "depth", "blocks"),
    [
        pytest.param((1, 1, 1), 2, 8, (2, 1, 2), id="1x1x1"),
        pytest.param((3, 1, 2), 1, 2, (1, 2, 1), id="3x1x2-shallow-channels"),
    ],
)
def test_fabric(bench, pes, bands, depth, blocks):
    parameters = dict(zip(("PesX", "PesY", "PesZ"), pes, strict=True))
    parameters |= {"Side": 4, "Bands": bands, "ChannelDepth": depth}
    parameters |= {"Significand": 18, "Signed": 0} if max(pes) > 1 else {}
    on_icarus = bench.simulator == "icarus"
    only = "one_block" if on_icarus and max(pes) > 1 else None
    blocks = (2, 2, 2) if not on_icarus and max(pes) == 1 else blocks  # Rays cross every face.
    nside = 1 if on_icarus or max(pes) > 1 else 2
    bench.run("argot_fabric", parameters, only=only, blocks=blocks, nside=nside)


@pytest.mark.signoff
@pytest.mark.simulators("verilator")
def test_fabric_through_its_other_faces(bench):
    parameters = {"PesX": 3, "PesY": 1, "PesZ": 2, "Side": 4, "Bands": 1, "ChannelDepth": 2}
    parameters |= {"Significand": 18, "Signed": 0}
    bench.run("argot_fabric", parameters, only="many_blocks", blocks=(2, 1, 2))
