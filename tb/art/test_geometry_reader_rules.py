"""argot_geometry_reader with hollow readers: the runs it asks for, its registers, and its end."""

import random

import cocotb
import pytest
from cocotb.triggers import FallingEdge, RisingEdge
from cocotb.utils import get_sim_time

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.memory import BEAT_ADDRESS_WIDTH, BEAT_BYTES, RUN
from argot_rtl.spec.records import DIRECTION, DIRECTIONS_WIDTH, LAYER, MESH_WIDTH, VISIT
from tb.support.draws import below_a_carry, chance, in_turn
from tb.support.hollow import ALL_MODULES
from tb.support.insides import inside
from tb.support.signals import PERIOD_PS, pulse, start
from tb.support.wires import Wires, random_word

ORIGIN_LATENCY = 3
"""Cycles from a start until a row's address is right. No record is fetched so soon."""


def run(first, beats):
    return RUN.pack(first=first % 2**BEAT_ADDRESS_WIDTH, beats=beats)


def wiring(w):
    for client, reader in enumerate(("directions", "layers")):
        for name in "address", "burstcount", "read":
            w[w(f"arbiter.client_{name}_i").part(client, 2)] = f"{reader}.memory_{name}_o"
        for name in "waitrequest", "readdatavalid":
            w[f"{reader}.memory_{name}_i"] = w(f"arbiter.client_{name}_o")[client]
        w[f"{reader}.memory_readdata_i"] = "arbiter.client_readdata_o"
    w["arbiter.client_write_i"] = w["arbiter.client_writedata_i"] = 0
    for name in "address", "burstcount", "read":
        w[f"memory_{name}_o"] = f"arbiter.memory_{name}_o"
    w["queue.in_data_i"] = "directions.out_data_o"
    w.join("passes.direction_", "queue.out_")


class Visit:
    """The last visit that started, and the row and the layer that wait. Each may be None."""

    def __init__(self):
        self.visit = self.list = self.last_cell = self.row = self.layer = None
        self.table = self.age = self.left = self.finished = 0
        self.high_bits = in_turn([0] * 15 + [2**bit for bit in range(2, DIRECTIONS_WIDTH)])

    def stimulus(self):
        # A visit with many directions is cut short by a start or a reset.
        starts = chance(0.5 if not self.left else 0.4 if self.age > 9 else 0.01)
        inputs = {"rst_ni": not chance(0.015), "start_i": starts}
        if starts:
            directions = next(self.high_bits) + random.randint(1, 3)
            directions = directions if chance(0.85) else random.randrange(1, 2**DIRECTIONS_WIDTH)
            inputs["visit_i"] = random_word(VISIT, directions=directions)
            self.table = below_a_carry(BEAT_ADDRESS_WIDTH, 2 ** random.randint(12, 24))
        fetches = self.visit is not None and self.age >= ORIGIN_LATENCY and not starts
        return inputs | {
            "table_i": self.table,
            "directions.out_valid_o": fetches and chance(0.8),
            "queue.in_ready_o": chance(0.8),
            "layers.run_ready_o": chance(0.6),
            "passes.direction_ready_o": bool(self.left) and chance(0.5),
        }

    def row_of(self, record):
        """Return the run of the block's layers along the direction's dominant axis."""
        direction = DIRECTION.unpack(record)
        axis = min(direction["axis"], 2)
        beats = settings()["Block" + "XYZ"[axis]] * LAYER.size // BEAT_BYTES
        blocks_before = self.visit["steps"] >> axis * MESH_WIDTH & 2**MESH_WIDTH - 1
        return run(self.table + direction["row"] + blocks_before * beats, beats)

    def rules(self, w):
        wiring(w)
        w["busy_o"], w["passes.last_cell_i"] = self.left > 0, self.last_cell
        for name in "octant", "walls":
            w[f"passes.{name}_i"] = self.visit and self.visit[name]
        w["directions.run_data_i"] = self.list
        w["directions.run_valid_i"] = w.before("start_i") and w.before("rst_ni")
        w["layers.run_data_i"], w["layers.run_valid_i"] = self.row, self.row is not None
        w["passes.layer_data_i"], w["passes.layer_valid_i"] = self.layer, self.layer is not None
        w["layers.out_ready_i"] = self.layer is None
        # A record goes into the queue and gives a row in the same cycle.
        w["directions.out_ready_i"] = self.row is None and w["queue.in_ready_o"]
        w["queue.in_valid_i"] = self.row is None and w["directions.out_valid_o"]

        if self.row is not None:
            self.row = None if w["layers.run_ready_o"] else self.row
        elif w["directions.out_valid_o"] and w["queue.in_ready_o"]:
            self.row = self.row_of(w["directions.out_data_o"])
        if self.layer is not None:
            self.layer = None if w["passes.layer_ready_o"] else self.layer
        elif w["layers.out_valid_o"]:
            self.layer = w["layers.out_data_o"]
        self.finished += self.left == 1 and w["passes.direction_ready_o"]
        self.left -= w["passes.direction_ready_o"]
        if w["start_i"]:
            self.visit, self.last_cell, self.age = VISIT.unpack(w["visit_i"]), w["last_cell_i"], 0
            self.left = self.visit["directions"]
            self.list = run(self.table + self.visit["first_direction"], self.left)
        self.age += 1
        if not w["rst_ni"]:
            self.left, self.row, self.layer = 0, None, None


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_record_gives_the_run_of_its_row(dut):
    visit = Visit()
    await Wires(dut).check(visit.rules, visit.stimulus, cycles=1200)
    assert visit.finished > 10


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def a_visit_of_more_than_2_to_the_16_directions_ends_with_the_last(dut):
    directions = 2**16 + random.randrange(100)
    dut.start_i.value, dut.visit_i.value = 0, VISIT.pack(directions=directions)
    inside(dut, "u_passes")[0].direction_ready_o.value = 1
    await start(dut)
    await pulse(dut.clk_i, dut.start_i)
    await RisingEdge(dut.busy_o)
    began = get_sim_time("ps")
    await FallingEdge(dut.busy_o)
    assert get_sim_time("ps") - began == directions * PERIOD_PS


@pytest.mark.rules
@pytest.mark.parametrize("only", ["each_record", "a_visit_of"])
def test_geometry_reader_rules(bench, only):
    block = {"BlockX": 24, "BlockY": 8, "BlockZ": 40, "Side": 8}
    bench.run("argot_geometry_reader", block, hollow=ALL_MODULES, only=only)
