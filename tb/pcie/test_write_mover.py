"""argot_write_mover, hollow inside: the ring of slots, and the TLP that each good beat becomes."""

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.dma import DmaError
from argot_rtl.spec.pcie import MOVER_PIECE, REQUEST_BEAT, REQUEST_HEADER, MoverTarget
from tb.pcie import movers_diagram
from tb.pcie.rules import a_piece, an_error
from tb.support.draws import chance, resets
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


def is_loaded(piece):
    return piece["dwords"] > 0 and piece["target"] == MoverTarget.BOARD


class Writes:
    """The diagram. Each piece with dwords takes the next slot, and keeps it until it is vacated."""

    def __init__(self):
        self.slots, self.resets = settings()["Slots"], resets(500, 100, gap=10)
        self.claimed = self.in_use = self.times_full = 0
        self.filling = True

    def stimulus(self):
        if self.in_use == (self.slots if self.filling else 0) and chance(0.1):
            self.filling = not self.filling
        pieces = a_piece(target=an_error(0.4) % 4), a_piece(error=an_error(0.5))
        return movers_diagram.stimulus(self.slots.bit_length() - 1) | {
            "rst_ni": next(self.resets),
            "cutter.piece_data_o": MOVER_PIECE.pack(**pieces[0]),
            "cutter.piece_valid_o": chance(0.9),
            "pieces.in_ready_o": chance(0.9),
            "loads.piece_ready_o": chance(0.9),
            "loads.result_valid_o": chance(0.4),
            "unloader.beat_piece_o": MOVER_PIECE.pack(**pieces[1]),
            "unloader.vacate_o": self.in_use > 0 and chance(0.1 if self.filling else 0.95),
        }

    def rules(self, w):
        piece, oldest = MOVER_PIECE.unpack(w["cutter.piece_data_o"]), movers_diagram.oldest_piece(w)
        slot, room = self.claimed % self.slots, w["pieces.in_ready_o"] and self.in_use < self.slots
        ready = room and w["loads.piece_ready_o"]
        may_go = w["loads.result_valid_o"] or not is_loaded(oldest)
        movers_diagram.from_descriptors_to_beats(w, "max_payload", slot, ready, may_go)
        w["loads.piece_dword_i"], w["loads.piece_dwords_i"] = piece["board_dword"], piece["dwords"]
        w["loads.piece_valid_i"] = w["cutter.piece_valid_o"] and room and is_loaded(piece)
        w["loads.piece_slot_i"] = slot
        self.results(w, is_loaded(oldest))
        self.requests(w)

        claims = w["cutter.piece_valid_o"] and ready and piece["dwords"] > 0
        self.claimed += claims
        self.in_use += claims - w["unloader.vacate_o"]
        self.times_full += self.in_use == self.slots
        if not w["rst_ni"]:
            self.claimed = self.in_use = 0

    def results(self, w, awaited):
        for name in "lanes", "slot", "position", "data":
            w[f"buffer.write_{name}_i"] = f"loads.{name}_o"
        leaves = w["pieces.out_valid_o"] and w["unloader.piece_ready_o"]
        w["loads.result_ready_i"], w["unloader.piece_position_i"] = awaited and leaves, 0
        w["unloader.piece_error_i"] = DmaError.BOARD_MEMORY * (awaited and w["loads.result_bad_o"])

    def requests(self, w):
        """Send a good beat, and drop one with an error. Either may end its piece."""
        piece = MOVER_PIECE.unpack(w["unloader.beat_piece_o"])
        beat = {name: w[f"unloader.beat_{name}_o"] for name in ("data", "first", "last")}
        if piece["target"] == MoverTarget.IMMEDIATE:
            beat["data"] = beat["data"] >> 32 << 32 | piece["board_dword"] % 2**32
        place = {"address": 4 * piece["pcie_dword"], "dwords": piece["dwords"]}
        w["request_data_o"] = REQUEST_BEAT.pack(
            header=REQUEST_HEADER.pack(write=1, **place), **beat
        )
        valid, ready = w["unloader.beat_valid_o"], w["request_ready_i"] or piece["error"] != 0
        w["request_valid_o"], w["unloader.beat_ready_i"] = valid and not piece["error"], ready
        w["descriptors.ended_valid_i"] = valid and ready and beat["last"]
        for name in "id", "error", "last":
            w[f"descriptors.ended_{name}_i"] = piece[name]


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_piece_waits_for_a_slot_and_then_for_its_data(dut):
    writes = Writes()
    await Wires(dut).check(writes.rules, writes.stimulus, cycles=600)
    assert writes.times_full


@pytest.mark.rules
def test_write_mover(bench):
    bench.run("argot_write_mover", {"Slots": 32}, hollow=ALL_MODULES)
