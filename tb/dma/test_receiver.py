"""argot_dma_receiver: a read's status and its words come in any order, or not at all."""

import random

import cocotb
import pytest

from tb.dma.reads import SERIALS, Reads
from tb.support.draws import chance, resets
from tb.support.wires import Wires


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_read_ends_with_its_status_and_all_its_words_or_with_an_error(dut):
    reads, awake = Reads(), resets(calm=1000, restless=500)

    def stimulus():
        start = {"start_i": not reads.busy and chance(0.5), "words_i": random.randint(1, 7)}
        return reads.answers() | start | {"rst_ni": next(awake)}

    def rules(w):
        w["tag_o"], w["busy_o"], w["error_o"] = reads.tag(), reads.busy, reads.error
        w["arrive_o"], w["ended_o"] = reads.arrives(w), reads.ends(w)
        reads.step(w, w["start_i"] * w["words_i"])

    await Wires(dut, hollow=False).check(rules, stimulus, cycles=3000)
    assert reads.most_started > SERIALS


@pytest.mark.signoff("verilator")
def test_receiver(bench):
    bench.run("argot_dma_receiver", {"CountWidth": 3})
