"""argot_dma_peeker: a peek is offered to the mover, gets its word or an error, and retires."""

from collections import Counter
from enum import Enum

import cocotb
import pytest

from argot_rtl.spec.dma import DESCRIPTOR, FIFO_ADDRESSES, Direction
from tb.dma.reads import SERIALS, Reads
from tb.support.draws import chance, resets
from tb.support.wires import Wires

Stage = Enum("Stage", "IDLE OFFERED STARTED")
LENGTHS = 16
"""A peek has at most 8 dwords, so only four bits of its length count."""


class Peeker:
    """It shows the last descriptor that it took, and the last word that came, until the next."""

    def __init__(self):
        self.reads, self.awake = Reads(peeks=True), resets(calm=1000, restless=500)
        self.stage, self.peek, self.word, self.seen = Stage.IDLE, None, None, Counter()

    def stimulus(self):
        return self.reads.answers() | {"rst_ni": next(self.awake), "up_i": chance(0.9)}

    def rules(self, w):
        reads, stage, peek = self.reads, self.stage, self.peek
        offers = stage is Stage.OFFERED and w["up_i"]
        retires = stage is Stage.STARTED and not reads.busy
        w["in_ready_o"], w["busy_o"] = stage is Stage.IDLE, stage is not Stage.IDLE
        w["fetch_valid_o"], w["retire_valid_o"], w["waiting_o"] = offers, retires, reads.busy
        w["arrive_o"], w["ended_o"] = reads.arrives(w), reads.ends(w)
        w["retire_id_o"], w["retire_word_o"] = peek and peek["id"], self.word
        w["retire_error_o"] = reads.error
        w["fetch_data_o"] = peek and DESCRIPTOR.pack(
            source=peek["source"],
            destination=FIFO_ADDRESSES[Direction.READ],
            dwords=peek["dwords"] % LENGTHS,
            id=reads.tag(),
        )

        starts = offers and w["fetch_ready_i"]
        if stage is Stage.IDLE and w["in_valid_i"]:
            self.stage, self.peek = Stage.OFFERED, DESCRIPTOR.unpack(w["in_data_i"])
        elif starts:
            self.stage = Stage.STARTED
        elif stage is Stage.OFFERED and not offers:
            self.stage = Stage.IDLE
            self.seen["dropped"] += 1
        elif retires and w["retire_ready_i"]:
            self.stage = Stage.IDLE
            self.seen["failed" if reads.error else "done"] += 1
        if reads.arrives(w):
            self.word = w["table_data_i"]
        if not w["rst_ni"]:
            self.stage = Stage.IDLE
        reads.step(w, words=starts)


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_peek_returns_its_word_or_its_error_unless_the_channel_goes_down_first(dut):
    peeker = Peeker()
    await Wires(dut, hollow=False).check(peeker.rules, peeker.stimulus, cycles=3000)
    assert set(peeker.seen) == {"done", "failed", "dropped"}
    assert peeker.reads.most_started > SERIALS


@pytest.mark.rules
def test_peeker(bench):
    bench.run("argot_dma_peeker")
