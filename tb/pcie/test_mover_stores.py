"""argot_mover_stores with hollow FIFOs: where each beat goes, and when and how its piece ends."""

import random

import cocotb
import pytest

from argot_rtl.spec.axi import AxiResp
from argot_rtl.spec.bitfields import Field, Layout
from argot_rtl.spec.dma import DmaError
from argot_rtl.spec.pcie import MOVER_PIECE, TLP_DATA_WIDTH, MoverTarget
from tb.pcie.rules import LANES, a_piece, an_error
from tb.support.draws import chance
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import packed
from tb.support.wires import Wires

TABLES = MoverTarget.READ_TABLE, MoverTarget.WRITE_TABLE


def layout(doc, **widths):
    return Layout("word", doc, tuple(Field(*each) for each in widths.items()))


BURST = layout("A word of u_addresses.", left=5, beat=35)
BEAT = layout("A word of u_data.", last=1, lanes=LANES, data=TLP_DATA_WIDTH)
ENDING = layout("A word of u_pieces.", on_board=1, last=1, error=4, id=8)


class Stores:
    """The diagram. It remembers the last word for a table, and which port has yet to take it."""

    table, word, words = None, 0, 0

    def stimulus(self):
        target = random.choice([*MoverTarget, MoverTarget.BOARD])
        often = "beat_valid_i", "addresses.in_ready_o", "data.in_ready_o", "pieces.in_ready_o"
        return {name: chance(0.85) for name in often} | {
            "beat_piece_i": MOVER_PIECE.pack(**a_piece(error=an_error(0.3), target=target)),
            "table_waitrequest_i": random.getrandbits(2),
        }

    def rules(self, w):
        piece = MOVER_PIECE.unpack(w["beat_piece_i"])
        target = None if piece["error"] else piece["target"]
        waits = self.table is not None and w[w("table_waitrequest_i")[self.table]]
        needed = ["data", "pieces"] + ["addresses"] * w["beat_first_i"]
        ready = not waits and all(w[f"{name}.in_ready_o"] for name in needed)
        moves, w["beat_ready_o"] = ready and w["beat_valid_i"], ready
        self.bursts(w, piece, moves and target == MoverTarget.BOARD)
        self.endings(w, waits)
        own = {name: piece[name] for name in ("id", "error", "last")}
        w["pieces.in_data_i"] = ENDING.pack(on_board=target == MoverTarget.BOARD, **own)
        w["pieces.in_valid_i"] = moves and w["beat_last_i"]

        w["table_write_o"] = 0 if self.table is None else 1 << self.table
        w["table_writedata_o"] = self.word
        if moves and target not in (None, MoverTarget.BOARD):
            self.word, self.words = w["beat_data_i"], self.words + 1
        if not waits:
            self.table = TABLES.index(target) if moves and target in TABLES else None
        if not w["rst_ni"]:
            self.table, self.word = None, 0

    def bursts(self, w, piece, stores):
        w["addresses.in_valid_i"], w["data.in_valid_i"] = stores and w["beat_first_i"], stores
        burst = {"beat": piece["board_dword"] // LANES, "left": w["beat_left_i"]}
        w["addresses.in_data_i"] = BURST.pack(**burst)
        w["data.in_data_i"] = BEAT.pack(**{f.name: w[f"beat_{f.name}_i"] for f in BEAT.fields})

        burst, beat = BURST.unpack(w["addresses.out_data_o"]), BEAT.unpack(w["data.out_data_o"])
        w["awaddr_o"], w["awlen_o"] = 4 * LANES * burst["beat"], burst["left"]
        w["wdata_o"], w["wlast_o"] = beat["data"], beat["last"]
        w["wstrb_o"] = packed((15 * (beat["lanes"] >> lane & 1) for lane in range(LANES)), 4)
        w["awvalid_o"], w["addresses.out_ready_i"] = "addresses.out_valid_o", "awready_i"
        w["wvalid_o"], w["data.out_ready_i"] = "data.out_valid_o", "wready_i"

    def endings(self, w, table_waits):
        """End a piece for board memory with its response, and any other once no table waits."""
        w["responses.in_data_i"] = w["bresp_i"] in (AxiResp.SLVERR, AxiResp.DECERR)
        w["responses.in_valid_i"], w["bready_o"] = "bvalid_i", "responses.in_ready_o"
        oldest, valid = ENDING.unpack(w["pieces.out_data_o"]), w["pieces.out_valid_o"]
        over = w["responses.out_valid_o"] if oldest["on_board"] else not table_waits
        failed = oldest["on_board"] and w["responses.out_data_o"]
        w["responses.out_ready_i"] = valid and oldest["on_board"]
        w["ended_valid_o"] = w["pieces.out_ready_i"] = valid and over
        w["ended_id_o"], w["ended_last_o"] = oldest["id"], oldest["last"]
        w["ended_error_o"] = DmaError.BOARD_MEMORY if failed else oldest["error"]


@cocotb.test(timeout_time=10, timeout_unit="us")
async def good_beats_are_stored_and_every_piece_ends(dut):
    stores = Stores()
    await Wires(dut).check(stores.rules, stores.stimulus, cycles=1000)
    assert stores.words > 50


@pytest.mark.rules
def test_mover_stores(bench):
    bench.run("argot_mover_stores", hollow=ALL_MODULES)
