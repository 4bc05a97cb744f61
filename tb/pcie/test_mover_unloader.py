"""argot_mover_unloader: the rows that a piece reads, its beats, and the error that it carries."""

import random

import cocotb
import pytest

from argot_rtl.spec.pcie import MOVER_PIECE, PIECE_DWORDS
from tb.pcie.rules import LANES, a_length, a_piece, an_error, leave_open
from tb.support.draws import chance, resets
from tb.support.stimulus import packed
from tb.support.wires import Wires

FIELDS = "piece", "lanes", "left", "first", "last"


def beats_of(piece, slot, position):
    """Return the beats of a piece, each with the row that it is read from."""
    dwords = range(position, position + (1 if piece["error"] else piece["dwords"]))
    rows = range(dwords[0] // LANES, dwords[-1] // LANES + 1)
    return [
        {
            "piece": MOVER_PIECE.pack(**piece),
            "lanes": packed((LANES * row + lane in dwords for lane in range(LANES)), 1),
            "left": rows[-1] - row,
            "first": row == rows[0],
            "last": row == rows[-1],
            "slot": slot,
            "row": row % (PIECE_DWORDS // LANES),
            "vacates": row == rows[-1] and piece["dwords"] > 0,
            "failed": piece["error"] != 0,
        }
        for row in rows
    ]


class Unloader:
    """The beats that are yet to be read, the latest that was, and their descriptor's error."""

    def __init__(self):
        self.resets, self.beat, self.longest = resets(400, 100, gap=10), None, 0
        self.reset()

    def reset(self):
        self.unread, self.offered, self.error = [], False, 0

    def stimulus(self):
        piece = a_piece(error=an_error(0.15), last=chance(0.6))
        halt, missing = an_error(0.15), an_error(0.15)
        if not (self.error or piece["error"] or halt or missing):
            piece["dwords"] = a_length()  # Only a piece that has failed may have none.
        return {
            "rst_ni": next(self.resets),
            "piece_data_i": MOVER_PIECE.pack(**piece),
            "piece_position_i": random.randrange(PIECE_DWORDS),
            "piece_error_i": missing,
            "piece_valid_i": chance(0.7),
            "halt_i": halt,
            "beat_ready_i": chance(0.75),
        }

    def rules(self, w):
        free = w["beat_ready_i"] or not self.offered
        read = self.unread[0] if self.unread and free else None
        ready = not self.unread or bool(read and read["last"])
        piece, taken = MOVER_PIECE.unpack(w["piece_data_i"]), ready and w["piece_valid_i"]
        w["piece_ready_o"], w["read_o"] = ready, bool(read)
        w["slot_o"], w["row_o"] = (read["slot"], read["row"]) if read else (None, None)
        w["vacate_o"] = bool(read and read["vacates"])
        w["failed_o"], w["retired_o"] = self.error != 0, taken and piece["last"]
        self.output(w)

        if free:
            self.offered, self.beat = bool(read), self.unread.pop(0) if read else self.beat
        if taken:
            piece["error"] = self.error or piece["error"] or w["halt_i"] or w["piece_error_i"]
            self.unread = beats_of(piece, w["piece_slot_i"], w["piece_position_i"])
            self.error = 0 if piece["last"] else piece["error"]
            self.longest = max(self.longest, len(self.unread))
        if not w["rst_ni"]:
            self.reset()

    def output(self, w):
        w["beat_valid_o"] = self.offered
        leave_open(w, "beat_data_o", *(f"beat_{name}_o" for name in FIELDS))
        if self.beat is None:
            return
        for name in FIELDS:
            w[f"beat_{name}_o"] = self.beat[name]
        if self.beat["failed"]:  # Its users drop such a beat, whatever is in its first lane.
            w["beat_lanes_o"] = w["beat_lanes_o"] & 1
        mask = packed(((2**32 - 1) * (w["beat_lanes_o"] >> n & 1) for n in range(LANES)), 32)
        w["beat_data_o"] = w["row_data_i"] & mask


@cocotb.test(timeout_time=10, timeout_unit="us")
async def pieces_become_beats_without_gaps(dut):
    unloader = Unloader()
    await Wires(dut).check(unloader.rules, unloader.stimulus, cycles=2500)
    assert unloader.longest >= PIECE_DWORDS // LANES


@pytest.mark.rules
def test_mover_unloader(bench):
    bench.run("argot_mover_unloader", {"Slots": 64})
