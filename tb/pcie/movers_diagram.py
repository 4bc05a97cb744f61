"""The part of the block diagram that the read mover and the write mover have in common."""

import random

from argot_rtl.spec.pcie import FUNCTION_STATE, MOVER_PIECE
from tb.pcie.rules import a_piece, an_error
from tb.support.draws import chance


def stimulus(slot_width):
    """Return pieces and errors for which each term of a handshake often decides alone."""
    oldest = MOVER_PIECE.pack(**a_piece(target=an_error(0.3) % 4))
    return {
        "descriptors.halt_o": an_error(0.25),
        "unloader.failed_o": chance(0.2),
        "pieces.out_data_o": oldest << slot_width | random.getrandbits(slot_width),
    }


def from_descriptors_to_beats(w, size, free_slot, piece_ready, oldest_may_go):
    """Descriptors are cut to the size in this field, and the pieces queue up for the unloader."""
    function = FUNCTION_STATE.unpack(w["function_i"])
    w["descriptors.resetting_i"] = function["resetting"]
    w["descriptors.bus_master_i"] = function["bus_master"]
    w["cutter.size_i"], w["cutter.halt_i"] = function[size], w["descriptors.halt_o"] != 0

    slot_width = w("unloader.piece_slot_i").width
    w["cutter.piece_ready_i"] = piece_ready
    w["pieces.in_data_i"] = w["cutter.piece_data_o"] << slot_width | free_slot
    w["pieces.in_valid_i"] = w["cutter.piece_valid_o"] and piece_ready
    w["pieces.out_ready_i"] = w["unloader.piece_ready_o"] and oldest_may_go
    w["unloader.piece_valid_i"] = w["pieces.out_valid_o"] and oldest_may_go
    w["unloader.piece_data_i"] = w("pieces.out_data_o")[slot_width:]
    w["unloader.piece_slot_i"] = w("pieces.out_data_o")[:slot_width]

    w["buffer.read_i"], w["unloader.row_data_i"] = "unloader.read_o", "buffer.read_data_o"
    w["buffer.read_slot_i"], w["buffer.read_row_i"] = "unloader.slot_o", "unloader.row_o"


def oldest_piece(w):
    """Return the fields of the piece at the head of the queue."""
    return MOVER_PIECE.unpack(w["pieces.out_data_o"] >> w("unloader.piece_slot_i").width)
