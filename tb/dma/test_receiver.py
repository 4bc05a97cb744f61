"""argot_dma_receiver: a read's status and its words come in any order, or not at all."""

import random

import cocotb
import pytest

from argot_rtl.spec.dma import MOVER_TAG, DmaError, Owner
from tb.support.wires import Wires

SERIALS = 32


def tag(serial):
    return MOVER_TAG.pack(owner=Owner.READ_FETCH, slot=serial % SERIALS)


class Read:
    def __init__(self):
        self.started, self.missing, self.flying, self.error = 0, 0, False, DmaError.NONE

    def stimulus(self):
        return {
            "rst_ni": 1,
            "start_i": not (self.missing or self.flying) and random.random() < 0.5,
            "words_i": random.randint(1, 7),
            "complete_tag_i": tag(self.started - 1)
            ^ (random.random() < 0.5) << random.randrange(8),
            "complete_error_i": random.randrange(16) * (random.random() < 0.3),
            "give_up_i": random.randrange(16) * (random.random() < 0.05),
            "overdue_i": random.random() < 0.1,
        }

    def rules(self, w):
        ended = (
            self.flying and w["complete_valid_i"] and w["complete_tag_i"] == tag(self.started - 1)
        )
        w["tag_o"], w["busy_o"] = tag(self.started), bool(self.missing or self.flying)
        w["arrive_o"], w["ended_o"] = bool(self.missing and w["table_write_i"]), ended
        w["error_o"] = self.error

        self.missing -= w["arrive_o"]
        failure = DmaError.MOVER_TIMEOUT * w["overdue_i"]
        if self.flying:
            failure = w["complete_error_i" if ended else "give_up_i"]
            self.flying = not (ended or failure)
        if failure and self.missing:
            self.missing, self.error = 0, failure
        if w["start_i"]:
            self.started, self.missing = self.started + 1, w["words_i"]
            self.flying, self.error = True, DmaError.NONE


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_read_ends_with_its_status_and_all_its_words_or_with_an_error(dut):
    read = Read()
    await Wires(dut, hollow=False).check(read.rules, read.stimulus, cycles=3000)
    assert read.started > SERIALS


@pytest.mark.signoff("verilator")
def test_receiver(bench):
    bench.run("argot_dma_receiver", {"CountWidth": 3})
