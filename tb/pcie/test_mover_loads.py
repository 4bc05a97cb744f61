"""argot_mover_loads: each piece is one burst, whose beats go to the start of the piece's slot."""

import random
from collections import deque

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.axi import AxiResp
from argot_rtl.spec.pcie import PIECE_DWORDS
from tb.pcie.rules import LANES, Fifo, a_length, leave_open
from tb.support.draws import chance, resets
from tb.support.wires import Wires

BAD = AxiResp.SLVERR, AxiResp.DECERR


def beats_of(dword, dwords, slot):
    """Return the outputs for each beat of a piece. No lane after its last dword is written."""
    return [
        {
            "slot_o": slot,
            "position_o": position % PIECE_DWORDS,
            "lanes_o": 2 ** min(dwords - position, LANES) - 1,
        }
        for position in range(-(dword % LANES), dwords, LANES)
    ]


class Loads:
    """The module, and a memory that answers its bursts in order."""

    def __init__(self):
        self.slots, self.resets = settings()["Slots"], resets(1000, 200, gap=14)
        self.address, self.data, self.filling, self.times_full = {}, None, True, 0
        self.reset()

    def reset(self):
        self.asked, self.bursts, self.results, self.open = None, deque(), Fifo(), 0
        self.beat, self.bad, self.result = {}, False, None

    def stimulus(self):
        if self.open == (self.slots if self.filling else 0) and chance(0.1):
            self.filling = not self.filling
        answers = bool(self.bursts) and chance(0.85)
        return {
            "rst_ni": next(self.resets),
            "piece_dwords_i": a_length(),
            "piece_valid_i": self.open < self.slots and chance(0.8 if self.filling else 0.2),
            "arready_i": chance(0.6),
            "rvalid_i": answers,
            "rlast_i": len(self.bursts[0]) == 1 if answers else chance(0.5),
            "rresp_i": random.randrange(4 if chance(0.3) or not answers else 2),
            "result_ready_i": chance(0.03 if self.filling else 0.8),
        }

    def rules(self, w):
        leave_open(w, "araddr_o", "arlen_o", "slot_o", "position_o")
        for name, value in ({"lanes_o": 0, "data_o": self.data} | self.address | self.beat).items():
            w[name] = value
        w["arvalid_o"], w["piece_ready_o"] = bool(self.asked), not self.asked
        w["result_valid_o"], w["result_bad_o"] = self.results.head is not None, self.results.head

        self.open -= w["result_ready_i"] and self.results.head is not None
        self.results.step(self.result, w["result_ready_i"])
        self.receive(w)
        self.ask(w)
        self.times_full += self.open == self.slots
        if not w["rst_ni"]:
            self.reset()

    def ask(self, w):
        if self.asked and w["arready_i"]:
            self.bursts.append(self.asked)
            self.asked = None
        elif w["piece_valid_i"] and not self.asked:
            dword, self.open = w["piece_dword_i"], self.open + 1
            self.asked = beats_of(dword, w["piece_dwords_i"], w["piece_slot_i"])
            self.address = {"araddr_o": 4 * (dword - dword % LANES), "arlen_o": len(self.asked) - 1}

    def receive(self, w):
        self.beat, self.result = {}, None
        if w["rvalid_i"]:
            self.beat, self.data = self.bursts[0].pop(0), w["rdata_i"]
            self.bad |= w["rresp_i"] in BAD
            if w["rlast_i"]:
                self.bursts.popleft()
                self.result, self.bad = self.bad, False


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_piece_is_loaded_and_has_a_result(dut):
    loads = Loads()
    await Wires(dut, hollow=False).check(loads.rules, loads.stimulus, cycles=2400)
    assert loads.times_full


@pytest.mark.rules
def test_mover_loads(bench):
    bench.run("argot_mover_loads", {"Slots": 32})
