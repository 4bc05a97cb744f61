"""argot_hmatrix_operands, with a hollow RAM and FIFO: each write and read, in its exact cycle."""

import random
from collections import deque
from typing import NamedTuple

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.bitfields import Layout
from argot_rtl.spec.kernels.hmatrix import SEGMENT, TILE, VECTOR_WORDS
from tb.support.case_lists import follow, next_case
from tb.support.draws import carry_into, chance
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import any_size
from tb.support.wires import random_word

TILE_FIELDS = Layout("tile", "", SEGMENT.fields[2:])
ROOM, MOST_STRIPS = 8, 15
"""No operand is read while the FIFO holds as many as the first. The second can be unstored."""


class Operand(NamedTuple):
    address: int
    is_padding: bool
    tile: dict[str, int]


def operands_of(segment, column):
    """Return a segment's operands, of which the first goes into this column of a tile."""
    count = segment["more"] + 1
    padding = -(column + count) % TILE * segment["last"]
    tile = {"to_y": segment["to_y"], "height": segment["height"]}
    return deque(
        Operand(
            segment["address"] + n, n >= count, tile | {"last": segment["last"] and n >= count - 1}
        )
        for n in range(count + padding)
    )


class Run(NamedTuple):
    """What happens between two resets."""

    x_words: int
    cycles: int
    stores: float = 0.15
    """The chance that a strip of coefficients is complete in a cycle."""
    to_y: float = 0.4


def runs(width):
    """Yield whole runs with a short x, and the starts of those with a long one."""
    for bit in range(width + 1):
        yield from (Run(2**bit + more, 5) for more in range(3) if 2**bit + more < 2 << width)
        yield Run(max(carry_into(bit, width + 1) - 1, 1), 8)
    for x_words in 1, 16, 31, 32, random.randint(33, 63):
        yield Run(x_words, x_words + 110)
    for _ in range(30):
        yield Run(any_size(2), random.randrange(8, 40), to_y=0.2)
    yield Run(1, 420, stores=0, to_y=0)


class Operands:
    def __init__(self):
        self.words = settings()["VectorWords"]
        self.runs, self.run, self.cycles_left = runs(self.words.bit_length() - 1), None, 0
        self.write, self.most_unstored = (0, None, None), 0
        self.reset(1)

    def reset(self, x_words):
        self.x_left, self.free, self.column = x_words, 0, 0
        self.unstored, self.all_stored = 0, True
        self.waiting, self.in_flight = deque(), deque([None] * 3, maxlen=3)

    def stimulus(self):
        if resets := not self.cycles_left:
            self.run = next_case(self.runs)
        run, self.cycles_left = self.run, self.run.cycles if resets else self.cycles_left - 1
        if not run.stores and self.unstored == MOST_STRIPS - 1:
            self.run = run._replace(stores=0.5, to_y=1)  # A strip of y then waits for them all.
        bit = random.randrange(1, SEGMENT.span("address")[1])
        segment = {
            "address": carry_into(bit, SEGMENT.span("address")[1]) - random.randint(1, 2),
            "more": random.choice([0, 1, 1, 2, any_size(5)]) if run.stores else 0,
            "last": chance(0.3) or not run.stores,
            "to_y": chance(run.to_y),
        }
        fill = random.randrange(ROOM) if chance(0.9) else random.choice([ROOM, 2 * ROOM, 15, 9])
        return {
            "rst_ni": not resets,
            "x_words_i": run.x_words,
            "word_data_i": random.getrandbits(32)
            if self.x_left
            else random_word(SEGMENT, **segment),
            "word_valid_i": chance(0.85),
            "y_valid_i": chance(0.3 if run.cycles == 8 else 0.02),
            "strip_ends_i": self.unstored > 0 and chance(run.stores),
            "operands.fill_o": fill,
        }

    def rules(self, w):
        self.outputs(w)
        loading, arrives = self.x_left > 0, w["word_valid_i"]
        writes = (loading and arrives) or w["coefficient_valid_i"]
        data = w["word_data_i" if loading else "coefficient_data_i"]
        self.write = writes and w["rst_ni"], self.free, data
        self.free = w["x_words_i"] if w["y_valid_i"] else self.free + writes
        self.x_left -= loading and arrives

        may_read = self.waiting and (self.all_stored or not self.waiting[0].tile["to_y"])
        read = self.waiting.popleft() if may_read and w.before("operands.fill_o") < ROOM else None
        self.in_flight.appendleft(read)
        self.column += bool(read)
        adds = bool(read and not self.waiting and read.tile["last"] and not read.tile["to_y"])
        self.all_stored = not (self.unstored or adds)
        self.unstored += adds - w["strip_ends_i"]
        self.most_unstored = max(self.most_unstored, self.unstored)

        w["word_ready_o"] = not self.waiting
        if arrives and not loading and not self.waiting:
            self.waiting = operands_of(SEGMENT.unpack(w["word_data_i"]), self.column)
        if not w["rst_ni"]:
            self.reset(w["x_words_i"])

    def outputs(self, w):
        """Expect an operand at the RAM one cycle after its turn, and at the FIFO after three."""
        for name, value in zip(("write", "write_address", "write_data"), self.write, strict=True):
            w[f"vector.{name}_i"] = value
        at_ram, _, at_fifo = self.in_flight
        w["vector.read_i"], w["vector.read_address_i"] = bool(at_ram), at_ram and at_ram.address
        w["operands.in_valid_i"], w["operands.in_data_i"] = bool(at_fifo), None
        if at_fifo:
            value = 0 if at_fifo.is_padding else w.before("vector.read_data_o")
            w["operands.in_data_i"] = TILE_FIELDS.pack(**at_fifo.tile) << 32 | value
        w.join("operands.out_", "operand_")
        w["operand_tile_o"] = w("operands.out_data_o")[32:]


@cocotb.test(timeout_time=50, timeout_unit="us")
async def every_word_is_stored_and_every_operand_is_read_in_its_turn(dut):
    operands = Operands()
    await follow(dut, operands)
    assert operands.most_unstored >= MOST_STRIPS - 1


@pytest.mark.rules
@pytest.mark.parametrize("words", [2 * TILE, VECTOR_WORDS])
def test_operands_rules(bench, words):
    bench.run("argot_hmatrix_operands", {"VectorWords": words}, hollow=ALL_MODULES)
