"""argot_mover_cutter: each piece is as long as both buses allow, and comes after three cycles."""

import random

import cocotb
import pytest

from argot_rtl.spec.dma import REQUEST_BYTES
from argot_rtl.spec.pcie import MOVER_PIECE, MOVER_TRANSFER, PIECE_DWORDS, SMALLEST_SIZE_BYTES
from tb.pcie.rules import random_fields
from tb.support.draws import chance, one_bit, resets
from tb.support.stimulus import any_size
from tb.support.wires import Wires

PAGE_DWORDS, CYCLES_PER_PIECE, MOST_TAGS = 1024, 3, 256
LENGTH_WIDTH = MOVER_TRANSFER.span("dwords")[1]
ADDRESSES = {name: MOVER_TRANSFER.span(name)[1] for name in ("pcie_dword", "board_dword")}


def before_a_carry(width):
    """Return an address that lies shortly before a multiple of some power of two."""
    bits = random.randint(5, width)
    distance = random.choice([any_size(8), 1 + one_bit(10), one_bit(10) + any_size(5)])
    return ((random.getrandbits(width) << bits) - distance) % 2**width


def a_transfer(dwords):
    places = {name: before_a_carry(width) for name, width in ADDRESSES.items()}
    return MOVER_TRANSFER.pack(**random_fields(MOVER_TRANSFER, dwords=dwords, **places))


def longest_piece(rest, size):
    block = min(SMALLEST_SIZE_BYTES << size, REQUEST_BYTES) // 4
    rooms = block - rest["pcie_dword"] % block, PAGE_DWORDS - rest["board_dword"] % PAGE_DWORDS
    dwords = min(rest["dwords"], *rooms)
    return rest | {"dwords": dwords, "last": dwords == rest["dwords"]}


class Cutter:
    """`rest` is what is left of a transfer, and `ahead` counts those before it that are open."""

    def __init__(self):
        self.rest = self.piece = None
        self.age = self.ahead = self.finished = 0

    def rules(self, w):
        offers = self.rest is not None and self.age >= CYCLES_PER_PIECE - 1
        w["transfer_ready_o"], w["piece_valid_o"] = self.rest is None, offers
        w["piece_data_o"] = MOVER_PIECE.pack(**self.piece) if offers else None
        if self.rest is None:
            if w["transfer_valid_i"]:
                self.rest, self.age = MOVER_TRANSFER.unpack(w["transfer_data_i"]), 0
        elif offers and w["piece_ready_i"]:
            self.pass_on()
        elif w["halt_i"] or (w["failed_i"] and not self.ahead):
            self.piece, self.age = self.rest | {"dwords": 0, "last": 1}, CYCLES_PER_PIECE
        else:
            self.piece = self.piece if self.age else longest_piece(self.rest, w["size_i"])
            self.age += 1
        self.ahead -= w["retired_i"]
        if not w["rst_ni"]:
            self.rest, self.ahead = None, 0

    def pass_on(self):
        dwords, self.age = self.piece["dwords"], 0
        moved = {name: (self.rest[name] + dwords) % 2**bits for name, bits in ADDRESSES.items()}
        self.rest = self.rest | moved | {"dwords": self.rest["dwords"] - dwords}
        if self.piece["last"]:
            self.rest, self.ahead, self.finished = None, self.ahead + 1, self.finished + 1


@cocotb.test(timeout_time=10, timeout_unit="us")
async def transfers_of_any_length_are_cut_until_they_end_or_are_stopped(dut):
    cutter, awake = Cutter(), resets(400, 100, gap=10)

    def stimulus():
        dwords = random.choice([any_size(9) - 1, one_bit(LENGTH_WIDTH) + any_size(8) - 1])
        return {
            "rst_ni": next(awake),
            "size_i": random.choice([0, 1, 2, random.randrange(8)]),
            "halt_i": chance(0.03),
            "failed_i": chance(0.05),
            "retired_i": cutter.ahead > 0 and chance(0.25),
            "transfer_data_i": a_transfer(dwords),
            "transfer_valid_i": chance(0.8),
            "piece_ready_i": chance(0.8),
        }

    await Wires(dut).check(cutter.rules, stimulus, cycles=3000)
    assert cutter.finished > 50


EAGER = {"rst_ni": 1, "halt_i": 0, "transfer_valid_i": 1, "piece_ready_i": 1}


@cocotb.test(timeout_time=10, timeout_unit="us")
@cocotb.parametrize(most=[7, 58, 196, MOST_TAGS + 2])  # Each bit of the count is 1 in some.
async def a_failure_stops_no_later_transfer_however_many_are_open(dut, most):
    cutter = Cutter()

    def stimulus():
        retires = cutter.finished >= most and cutter.ahead > 0
        transfer = MOVER_TRANSFER.pack(dwords=1)
        return EAGER | {"failed_i": 1, "retired_i": retires, "transfer_data_i": transfer}

    await Wires(dut).check(cutter.rules, stimulus, cycles=11 * most // 2 + 10)
    assert cutter.finished > most
    assert cutter.ahead <= 1


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_long_transfer_is_cut_to_its_end(dut):
    cutter, dwords = Cutter(), 2 ** (LENGTH_WIDTH - 1) + any_size(7)
    inputs = {"failed_i": 0, "retired_i": 0, "size_i": 2}
    inputs |= EAGER | {"transfer_data_i": MOVER_TRANSFER.pack(dwords=dwords)}
    cycles = CYCLES_PER_PIECE * (dwords // PIECE_DWORDS + 2)
    await Wires(dut).check(cutter.rules, inputs.copy, cycles=cycles)
    assert cutter.finished == 1


@pytest.mark.rules
@pytest.mark.parametrize("only", ["stopped|open", "long"])
def test_mover_cutter(bench, only):
    bench.run("argot_mover_cutter", only=only)
