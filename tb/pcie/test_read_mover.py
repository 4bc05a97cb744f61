"""argot_read_mover, hollow inside: how many tags it uses, and when a piece takes one or leaves."""

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec import pcie
from argot_rtl.spec.dma import REQUEST_BYTES
from argot_rtl.spec.pcie import FUNCTION_STATE, MOVER_PIECE, REQUEST_HEADER
from tb.pcie import movers_diagram
from tb.pcie.rules import a_piece
from tb.support.draws import chance
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


def usable_tags(function):
    """Return as many tags as the hard IP could hold the answers to, however they are split."""
    given = settings()
    size = min(pcie.SMALLEST_SIZE_BYTES << function["max_read_request"], REQUEST_BYTES)
    return min(
        given["Tags"] if function["extended_tags"] else min(given["Tags"], pcie.SHORT_TAGS),
        given["CompletionHeaders"] * pcie.COMPLETION_BOUNDARY_BYTES // size,
        given["CompletionCredits"] * pcie.CREDIT_BYTES // size,
    )


class Reads:
    """The diagram. It remembers the latest request, and whether that is still on offer."""

    request, offered = None, False

    def stimulus(self):
        return movers_diagram.stimulus(settings()["Tags"].bit_length() - 1) | {
            "cutter.piece_data_o": MOVER_PIECE.pack(**a_piece()),
            "pieces.in_ready_o": chance(0.8),
            "tags.oldest_settled_o": chance(0.3),
        }

    def rules(self, w):
        piece, oldest = MOVER_PIECE.unpack(w["cutter.piece_data_o"]), movers_diagram.oldest_piece(w)
        may_ask = w["tags.free_valid_o"] and not self.offered
        ready = w["pieces.in_ready_o"] and (may_ask or piece["dwords"] == 0)
        is_stored = oldest["dwords"] and not (w["unloader.failed_o"] or w["descriptors.halt_o"])
        may_go = w["tags.oldest_settled_o"] or not is_stored
        tag = w["tags.free_tag_o"]
        movers_diagram.from_descriptors_to_beats(w, "max_read_request", tag, ready, may_go)
        w["unloader.piece_position_i"] = oldest["board_dword"] % pcie.PIECE_DWORDS
        self.tags(w)
        self.requests(w, piece, w["cutter.piece_valid_o"] and ready and piece["dwords"] > 0)

    def tags(self, w):
        w["tags.limit_i"] = usable_tags(FUNCTION_STATE.unpack(w.before("function_i")))
        w["tags.sent_tag_i"] = w["sent_tag_i"] % settings()["Tags"]
        w["tags.oldest_tag_i"] = w["pieces.out_data_o"] % settings()["Tags"]
        w["tags.vacate_tag_i"] = "unloader.slot_o"
        w["unloader.piece_error_i"] = "tags.oldest_error_o"
        w["unexpected_completion_o"] = "completions.unexpected_o"
        for name in "tag", "error", "final", "malformed":
            w[f"tags.arrived_{name}_i"] = f"completions.{name}_o"
        for name in "lanes", "position", "data":
            w[f"buffer.write_{name}_i"] = f"completions.{name}_o"
        w["buffer.write_slot_i"] = "completions.tag_o"

    def requests(self, w, piece, asks):
        tag, address, dwords = w["tags.free_tag_o"], 4 * piece["pcie_dword"], piece["dwords"]
        w["request_data_o"], w["request_valid_o"] = self.request, self.offered
        w["tags.claim_i"] = w["completions.request_i"] = asks
        w["completions.request_tag_i"], w["completions.request_dwords_i"] = tag, dwords
        w["completions.request_position_i"] = piece["board_dword"] % pcie.PIECE_DWORDS
        w["completions.request_address_i"] = address % 128 // 4
        if asks:
            self.request = REQUEST_HEADER.pack(address=address, dwords=dwords, tag=tag)
        self.offered = w["rst_ni"] and (asks or (self.offered and not w["request_ready_i"]))


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_piece_with_dwords_is_one_request_with_a_free_tag(dut):
    reads = Reads()
    await Wires(dut).check(reads.rules, reads.stimulus, cycles=500)
    assert reads.request is not None


@pytest.mark.rules
@pytest.mark.parametrize(
    ("tags", "headers", "credits"), [(64, 128, 1920), (256, 1024, 2048), (2, 8, 32)]
)
def test_read_mover(bench, tags, headers, credits):
    parameters = {"Tags": tags, "CompletionHeaders": headers, "CompletionCredits": credits}
    bench.run("argot_read_mover", parameters, hollow=ALL_MODULES)
