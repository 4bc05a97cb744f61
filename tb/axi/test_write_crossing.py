"""argot_axi_write_crossing, with FIFOs that are full or offer a word in any cycle."""

import random

import cocotb
import pytest

from argot_rtl.spec.axi import NARROW_BYTES, AxiResp
from tb.axi.rules import (
    LONGEST_BURST,
    command_crosses,
    fifo_crosses,
    halves,
    wide_command,
)
from tb.support.draws import chance
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires

BURSTS = 32
STROBES = 2 * NARROW_BYTES
"""In the data FIFO, a wide beat's strobes lie below its data."""


def wide_side(w):
    fifo_crosses(w, "aw", "narrow", "wide")
    fifo_crosses(w, "w", "narrow", "wide")
    fifo_crosses(w, "b", "wide", "narrow")
    command_crosses(w, "aw")
    beat = w("axi_w_fifo.out_data_o")
    w["wide_wdata_o"], w["wide_wstrb_o"] = beat[STROBES:], beat[:STROBES]
    w["axi_b_fifo.in_data_i"] = "wide_bresp_i"


class Writes:
    """Pairs of narrow beats make wide ones, and a burst's command follows its last beat.

    From a fall of `narrow_up_i` until no burst is unanswered, nothing crosses and all bursts fail.
    """

    def __init__(self):
        self.response = None
        self.reset()

    def reset(self):
        self.command = None
        """That of the open burst, whose next beat goes into the half `upper`."""
        self.upper, self.lower = 0, None
        self.unanswered, self.failing, self.answering = 0, False, False

    def stimulus(self):
        carries = (1 << random.randrange(8)) - 1
        return {"narrow_awlen_i": random.choice([carries, random.randrange(LONGEST_BURST - 1)])}

    def rules(self, w):
        wide_side(w)
        failing, is_open = self.failing or not w["narrow_up_i"], self.command is not None
        accepts = not is_open and self.unanswered < BURSTS and (w["give_up_i"] or not failing)
        starts, free = accepts and w["narrow_awvalid_i"], w["narrow_bready_i"] or not self.answering
        w["narrow_awready_o"], w["axi_b_fifo.out_ready_i"] = accepts, free
        w["narrow_bvalid_o"], w["narrow_bresp_o"] = self.answering, self.response
        self.take_a_beat(w, is_open or starts, failing)

        complete = self.unanswered - is_open
        answers = bool(free and complete and (failing or w["axi_b_fifo.out_valid_o"]))
        if answers:
            self.response = AxiResp.SLVERR if failing else w["axi_b_fifo.out_data_o"]
        self.answering = answers or not free
        self.failing = failing and bool(self.unanswered or starts)
        self.unanswered += starts - answers
        if not w["narrow_rst_ni"]:
            self.reset()

    def take_a_beat(self, w, in_a_burst, failing):
        command, last = self.command, w["narrow_wlast_i"]
        if command is None:
            address = w["narrow_awaddr_i"]
            command, (self.upper,) = wide_command(address, w["narrow_awlen_i"]), halves(address, 0)
        room = w["axi_aw_fifo.in_ready_o"] and w["axi_w_fifo.in_ready_o"]
        w["narrow_wready_o"] = ready = in_a_burst and (failing or room)
        moves = ready and w["narrow_wvalid_i"]
        w["axi_aw_fifo.in_data_i"] = command
        w["axi_aw_fifo.in_valid_i"] = moves and last and not failing
        w["axi_w_fifo.in_valid_i"] = moves and (last or self.upper) and not failing

        # A half that the burst does not reach has no strobes, and repeats the other half's data.
        beat, blank = (w["narrow_wdata_i"], w["narrow_wstrb_i"]), (w["narrow_wdata_i"], 0)
        wide = w("axi_w_fifo.in_data_i")
        for half, content in enumerate(
            (self.lower or blank, beat) if self.upper else (beat, blank)
        ):
            w[wide[STROBES:].part(half, 2)], w[wide[:STROBES].part(half, 2)] = content
        self.command = command if in_a_burst and not (moves and last) else None
        if moves:
            self.upper, self.lower = 1 - self.upper, None if self.upper or last else beat


class Outages(Writes):
    """Few bursts are unanswered, and the crossing often goes down or is reset."""

    def stimulus(self):
        return super().stimulus() | {
            "narrow_rst_ni": chance(0.96),
            "narrow_up_i": chance(0.9),
            "narrow_awvalid_i": chance(0.4),
            "narrow_wvalid_i": chance(0.7),
            "narrow_wlast_i": chance(0.4),
            "narrow_bready_i": chance(0.6),
            "axi_aw_fifo.in_ready_o": chance(0.8),
            "axi_w_fifo.in_ready_o": chance(0.8),
        }


class Backlogs(Writes):
    """Bursts pile up to the limit, and are then all answered. Every other time, they fail."""

    def __init__(self):
        super().__init__()
        self.rounds, self.refused = 0, 0

    def stimulus(self):
        self.refused += self.unanswered == BURSTS
        drains = self.refused > 3
        if drains and not self.unanswered:
            self.rounds, self.refused = self.rounds + 1, 0
        eager = "narrow_wvalid_i", "narrow_wlast_i", "axi_aw_fifo.in_ready_o"
        return (
            super().stimulus()
            | {name: chance(0.9) for name in (*eager, "axi_w_fifo.in_ready_o")}
            | {
                "narrow_rst_ni": 1,
                "give_up_i": 1,
                "narrow_up_i": self.rounds % 2 or self.refused != 2,
                "narrow_awvalid_i": not drains,
                "narrow_bready_i": chance(0.8 if drains else 0.1),
                "axi_b_fifo.out_valid_o": chance(0.9 if drains else 0.1),
            }
        )


@cocotb.test(timeout_time=5, timeout_unit="us")
async def beats_are_paired_and_every_burst_is_answered_through_outages(dut):
    outages = Outages()
    await Wires(dut).check(outages.rules, outages.stimulus, cycles=700)


@cocotb.test(timeout_time=5, timeout_unit="us")
async def the_most_unanswered_bursts_are_all_answered(dut):
    backlogs = Backlogs()
    await Wires(dut).check(backlogs.rules, backlogs.stimulus, cycles=350)
    assert backlogs.rounds >= 2


@pytest.mark.rules
def test_write_crossing(bench):
    bench.run("argot_axi_write_crossing", {"Bursts": BURSTS}, hollow=ALL_MODULES)
