"""argot_fabric as argot_sweep uses it: several cell ports, pairs of PEs, and parts of cubes."""

import itertools
import random

import cocotb
import numpy as np
import pytest
from cocotb.triggers import ClockCycles, RisingEdge

from argot_rtl.art import golden
from argot_rtl.art.directions import OCTANT_ORDER
from argot_rtl.art.problem import Sums
from argot_rtl.cosim.runner import settings
from argot_rtl.spec.records import CELL_READ_LATENCY, PASS, SMALLEST_PART
from tb.support.exact import assert_same_sums
from tb.support.signals import StreamSource, numpy_rng, start
from tb.support.stimulus import config_of, packed, random_problem, table_passes, word_of

MEDIUM, SUMS = slice(0, 2), slice(2, 4)
"""The halves of a band's record: the depth and the source, and then A and B."""


class Ports:
    """The cell ports, which all work at once. Cells are float32 [PE, cell, band, value]."""

    def __init__(self, dut):
        self.dut, self.config, self.count = dut, config_of(settings()), settings()["CellPorts"]
        dut.cell_write_i.value = dut.cell_read_i.value = dut.cell_index_i.value = 0
        dut.outer_in_valid_i.value = dut.outer_out_ready_i.value = dut.last_cell_i.value = 0

    def _turns(self, slots, addresses):
        """Yield (slot, cell) for each port. They serve the pairs in turn."""
        own = [
            [slot for slot in slots if slot // 2 % self.count == port] for port in range(self.count)
        ]
        work = [list(itertools.product(each, range(len(addresses)))) for each in own]
        for turn in zip(*(random.sample(each, len(each)) for each in work), strict=True):
            indices = (slot * self.config.side**3 + addresses[cell] for slot, cell in turn)
            self.dut.cell_index_i.value = packed(indices, len(self.dut.cell_index_i) // self.count)
            yield turn

    async def write(self, addresses, cells, half=None):
        """Write whole records, or one half of each as pairs."""
        slots, self.dut.cell_paired_i.value = range(len(cells)), half is not None
        if half:
            slots = slots[half is SUMS :: 2]
            cells = np.concatenate([cells[0::2, ..., half], cells[1::2, ..., half]], -1).repeat(
                2, 0
            )
        for turn in self._turns(slots, addresses):
            self.dut.cell_data_i.value = word_of([cells[each] for each in turn])
            self.dut.cell_write_i.value = 2**self.count - 1
            await RisingEdge(self.dut.clk_i)
        self.dut.cell_write_i.value = 0

    async def read(self, addresses, paired):
        """Return the records, or if they are read as pairs only their sums."""

        async def collect(turn):
            await ClockCycles(self.dut.clk_i, CELL_READ_LATENCY + 1)
            data = self.dut.cell_data_o.value.to_bytes(byteorder="little")
            cells[*zip(*turn, strict=True)] = np.frombuffer(data, "<f4").reshape(len(turn), -1, 4)

        cells = np.zeros((self.config.pe_count, len(addresses), self.config.bands, 4), np.float32)
        self.dut.cell_paired_i.value, self.dut.cell_read_i.value = paired, 2**self.count - 1
        for turn in self._turns(range(paired, len(cells), 1 + paired), addresses):
            last = cocotb.start_soon(collect(turn))
            await RisingEdge(self.dut.clk_i)
        self.dut.cell_read_i.value = 0
        await last
        if paired:
            cells[0::2, ..., SUMS] = cells[1::2, ..., MEDIUM]
        return cells[..., SUMS] if paired else cells


@cocotb.test(timeout_time=100, timeout_unit="us")
async def a_pairs_word_has_half_a_record_of_each(dut):
    ports, rng = Ports(dut), numpy_rng()
    await start(dut)
    addresses = random.sample(range(ports.config.side**3), 20)
    for bank in 0, 1:
        dut.cell_bank_i.value = bank
        shape = ports.config.pe_count, len(addresses), ports.config.bands, 4
        cells, others = (10 ** rng.uniform(-30, 30, (2, *shape))).astype(np.float32)
        await ports.write(addresses, cells)
        assert (await ports.read(addresses, paired=True) == cells[..., SUMS]).all()
        await ports.write(addresses, others, SUMS)
        cells[..., SUMS] = others[..., SUMS]
        assert (await ports.read(addresses, paired=False) == cells).all()
        await ports.write(addresses, others, MEDIUM)
        others[..., SUMS] = 0
        assert (await ports.read(addresses, paired=False) == others).all()


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def each_bank_sweeps_its_own_part_of_the_cubes(dut):
    ports, source = Ports(dut), StreamSource(dut, "pass", dut.clk_i)
    config, side = ports.config, ports.config.side
    await start(dut)
    parts = [random.sample(range(SMALLEST_PART, side + 1), 3)]
    parts.append([side + SMALLEST_PART - each for each in parts[0]])
    cells_of = [np.ravel_multi_index(np.indices(part).reshape(3, -1), [side] * 3) for part in parts]
    dut.last_cell_i.value = packed((each[-1] for each in cells_of), len(dut.last_cell_i) // 2)

    for bank, (part, addresses) in enumerate(zip(parts, cells_of, strict=True)):
        shape = tuple(np.multiply(config.pes, part).tolist())
        problem = random_problem(numpy_rng(), config.bands, shape, nside=1)
        depth, emission, background = problem.as_float32()
        # Number the mesh's cells, and sort the numbers by PE and then by cell.
        order = np.arange(np.prod(shape)).reshape(np.ravel([config.pes, part], "F"))
        order = order.transpose(0, 2, 4, 1, 3, 5).reshape(config.pe_count, -1)
        fields = np.stack([depth, emission, depth, depth], -1).reshape(config.bands, -1, 4)
        dut.background_i.value, dut.cell_bank_i.value = word_of(background), bank
        await ports.write(addresses.tolist(), fields.swapaxes(0, 1)[order], MEDIUM)

        table = problem.geometry
        for octant in OCTANT_ORDER:
            for direction in np.flatnonzero(table.octant == octant):
                for each in table_passes(table, direction, config, [0] * 3, ragged=True, bank=bank):
                    await source.send(PASS.pack(**each), sync=False)
        await RisingEdge(dut.clk_i)
        while dut.busy_o.value:
            await RisingEdge(dut.clk_i)
        sums = np.zeros((order.size, config.bands, 2), np.float32)
        sums[order] = await ports.read(addresses.tolist(), paired=True)
        assert_same_sums(Sums(*sums.T.reshape(2, config.bands, *shape)), golden.sweep(problem))


@pytest.mark.signoff
def test_ragged_fabric(bench):
    parameters = {"PesX": 1, "PesY": 2, "PesZ": 2, "Side": 8, "Bands": 2, "Signed": 0}
    parameters |= {"CellPorts": 2, "Ragged": 1, "Paired": 1}
    bench.run("argot_fabric", parameters, only="pairs" if bench.simulator == "icarus" else None)
