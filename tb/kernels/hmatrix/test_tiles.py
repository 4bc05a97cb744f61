"""argot_hmatrix_tiles, hollow inside: each row starts in its exact cycle, and finds its way out."""

import random
from collections import deque

import cocotb
import pytest

from argot_rtl.spec.bitfields import Field, Layout
from argot_rtl.spec.kernels.hmatrix import SEGMENT, TILE
from tb.support.draws import chance
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import packed
from tb.support.wires import Wires, random_word

TILE_FIELDS = Layout("tile", "", SEGMENT.fields[2:])
TICKET = Layout(
    "ticket",
    "What goes down the pipeline with a row.",
    (*(Field(name, 1) for name in ("to_y", "last", "first", "has_entries")), Field("row", 4)),
)
MULTIPLY_LATENCY, ADD_LATENCY = 3, 4
LATENCY = 1 + MULTIPLY_LATENCY + (TILE - 1).bit_length() * ADD_LATENCY + 1 + ADD_LATENCY
"""From a row's start to its sum: the dot product and an addition, each behind a register."""


class Tiles:
    def __init__(self):
        self.operands, self.next_operands = deque([None] * 2, maxlen=2), None
        self.pace, self.tiles, self.resets = (1, 1), 0, 0
        self.reset()

    def reset(self):
        self.collected, self.next_tile, self.rows, self.strip_is_open = [], None, deque(), False
        self.started, self.flags = deque([False] * LATENCY, maxlen=LATENCY), (0, 0, 0)

    def stimulus(self):
        if chance(0.03):
            self.pace = random.choice([(1, 1), (1, 1), (1, 0.8), (0.7, 1), (0.9, 0.9)])
        operands, rows = self.pace
        height = random.choice([0, 1, TILE, TILE + 1, *random.sample(range(2 * TILE), 4)])
        at_a_turn = len(self.collected) == TILE and len(self.rows) < 2
        row = random.choice([TILE - 1, TILE - 1 ^ 1 << random.randrange(4), random.randrange(TILE)])
        return {
            "rst_ni": not chance(0.1 if at_a_turn else 0.005),
            "operand_valid_i": chance(operands),
            "operand_tile_i": random_word(TILE_FIELDS, height=height),
            "beat_valid_i": chance(0.7 if len(self.rows) == 1 else rows),
            "room_i": chance(0.8 if len(self.rows) == 1 else rows),
            "late.data_o": random_word(TICKET, row=row),
        }

    def rules(self, w):
        self.sums(w)
        row = self.rows[0] if self.rows else None
        w["early.data_i"] = row and TICKET.pack(**row)
        w["beat_ready_o"] = bool(row and w["room_i"] and row["has_entries"])
        starts = bool(row and w["room_i"] and (w["beat_valid_i"] or not row["has_entries"]))
        self.started.append(starts)
        if starts:
            self.rows.popleft()

        w["dot.a_i"], w["dot.b_i"] = w.before("beat_data_i"), self.operands[0]
        if len(self.collected) == TILE and not self.rows:
            self.begin_tile()
        self.operands.append(self.next_operands)
        w["operand_ready_o"] = len(self.collected) < TILE
        if w["operand_valid_i"] and len(self.collected) < TILE:
            self.collected.append(w["operand_data_i"])
            self.next_tile = TILE_FIELDS.unpack(w["operand_tile_i"])
        if not w["rst_ni"]:
            self.resets += 1
            self.reset()

    def begin_tile(self):
        tile = self.next_tile
        shared = {"first": not self.strip_is_open, "last": tile["last"], "to_y": tile["to_y"]}
        self.rows += ({"row": n, "has_entries": n < tile["height"], **shared} for n in range(TILE))
        self.next_operands, self.collected = packed(self.collected, 32), []
        self.strip_is_open, self.tiles = not tile["last"], self.tiles + 1

    def sums(self, w):
        """Follow the tickets, as they come out of the two delays."""
        w["sums.read_i"] = 1
        w["sums.read_address_i"] = w("early.data_o").field(TICKET, "row")
        w["late.data_i"], at_dot = w.before("early.data_o"), TICKET.unpack(w.before("late.data_i"))
        w["add.a_i"] = 0 if at_dot["first"] else w.before("sums.read_data_o")
        w["add.b_i"] = w.before("dot.dot_o") if at_dot["has_entries"] else 0

        at_sum, arrives = TICKET.unpack(w["late.data_o"]), self.started[0]
        w["sums.write_i"], w["sums.write_address_i"] = arrives, at_sum["row"]
        w["sums.write_data_i"], w["result_o"] = "add.sum_o", w.before("add.sum_o")
        w["y_valid_o"], w["coefficient_valid_o"], w["strip_ends_o"] = self.flags
        to_y, others = (arrives and at_sum["last"] and at_sum["to_y"] == each for each in (1, 0))
        self.flags = to_y, others and at_sum["has_entries"], others and at_sum["row"] == TILE - 1


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_tile_starts_as_soon_as_it_can_and_each_row_reaches_its_sum(dut):
    tiles = Tiles()
    await Wires(dut).check(tiles.rules, tiles.stimulus, cycles=2500)
    assert tiles.tiles > 50
    assert tiles.resets > 3


@pytest.mark.rules
def test_tiles(bench):
    bench.run("argot_hmatrix_tiles", hollow=ALL_MODULES)
