"""argot_mover_requests, hollow inside: whose turn it is, and the beat that enters the stream."""

import random
from collections import Counter

import cocotb
import pytest

from argot_rtl.spec.pcie import REQUEST_BEAT, REQUEST_HEADER
from tb.support.draws import near
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


def single_beat(header, data=0):
    return REQUEST_BEAT.pack(header=header, data=data, first=1, last=1)


def header_of(beat):
    return REQUEST_HEADER.unpack(REQUEST_BEAT.unpack(beat)["header"])


class Turns:
    """A report waits here. The writes have the turn within a TLP, and after any other TLP."""

    def __init__(self):
        self.report, self.writes_turn, self.entered = None, False, Counter()

    def stimulus(self):
        return {
            "requests.fill_o": near(0, 3),
            "write_data_i": random.getrandbits(REQUEST_BEAT.width),
        }

    def rules(self, w):
        beats = {"report": self.report}
        if w["read_valid_i"] and (w["credits.enough_o"] or not w["may_send_i"]):
            beats["read"] = single_beat(w["read_data_i"])
        if w["write_valid_i"]:
            beats["write"] = w["write_data_i"]
        order = ["write"] * self.writes_turn + ["report", "read"]
        chosen = next((name for name in order if beats.get(name) is not None), "write")
        room, beat = w["requests.in_ready_o"], beats.get(chosen)
        w["requests.in_valid_i"], w["requests.in_data_i"] = beat is not None, beat
        w["write_ready_o"] = room and chosen == "write"
        w["read_ready_o"] = w["credits.queued_i"] = room and chosen == "read"
        w["report_waitrequest_o"] = self.report is not None
        w["idle_o"] = not (w["requests.fill_o"] or self.report or w["read_valid_i"])
        self.leaving(w)

        if room and beat is not None:
            self.writes_turn = chosen != "write" or not REQUEST_BEAT.unpack(beat)["last"]
            self.entered[chosen] += 1
        if self.report is None and w["report_write_i"] and w["may_send_i"]:
            header = REQUEST_HEADER.pack(address=w["report_address_i"] & ~3, dwords=1, write=1)
            self.report = single_beat(header, w["report_writedata_i"])
        elif room and chosen == "report":
            self.report = None
        if not w["rst_ni"]:
            self.report, self.writes_turn = None, False

    def leaving(self, w):
        w.join("requests.out_", "request_")
        is_read = not header_of(w["requests.out_data_o"])["write"]
        w["credits.leaving_i"] = w["requests.out_valid_o"] and is_read
        w["credits.credits_i"], w["credits.adapter_ready_i"] = "read_credits_i", "request_ready_i"
        left = header_of(w.before("requests.out_data_o"))
        moved = all(map(w.before, ("requests.out_valid_o", "request_ready_i", "rst_ni")))
        w["sent_o"], w["sent_tag_o"] = moved and not left["write"], left["tag"]


@cocotb.test(timeout_time=10, timeout_unit="us")
async def reports_reads_and_writes_take_turns(dut):
    turns = Turns()
    await Wires(dut).check(turns.rules, turns.stimulus, cycles=1500)
    assert len(turns.entered) == 3


@pytest.mark.rules
def test_mover_requests(bench):
    bench.run("argot_mover_requests", hollow=ALL_MODULES)
