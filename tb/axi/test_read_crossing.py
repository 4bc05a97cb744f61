"""argot_axi_read_crossing, with FIFOs that are full or offer a word in any cycle."""

import random
from collections import deque

import cocotb
import pytest

from argot_rtl.spec.axi import LENGTH_WIDTH, NARROW_BYTES, AxiResp
from argot_rtl.spec.memory import ADDRESS_WIDTH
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

BURSTS, DEPTH = 32, 128
RESPONSE = 2
"""In the data FIFO, a wide beat's response takes this many bits below its data."""


def wide_side(w):
    fifo_crosses(w, "ar", "narrow", "wide")
    fifo_crosses(w, "r", "wide", "narrow")
    command_crosses(w, "ar")
    w["axi_r_fifo.in_data_i"] = w["wide_rdata_i"] << RESPONSE | w["wide_rresp_i"]


def wide_beats(narrow_beats):
    """Count the wide beats that these halves take. A burst may end in a lower half."""
    return sum(narrow_beats[:-1]) + 1


def read_of(count):
    """Return the inputs of a read that covers so many wide beats, of which it may skip a half."""
    count = min(max(count, 1), DEPTH)
    ends = [(first, last) for first in (0, 1) for last in (0, 1) if first <= last or count > 1]
    first, last = random.choice(ends)
    address = random.getrandbits(ADDRESS_WIDTH) & ~NARROW_BYTES | first * NARROW_BYTES
    return {"narrow_araddr_i": address, "narrow_arlen_i": 2 * (count - 1) + last - first}


class Reads:
    """A read reserves its wide beats, and frees each one with the last half that it wants of it.

    From a fall of `narrow_up_i` until no beat is owed, nothing crosses and all beats fail.
    """

    def __init__(self):
        self.shown = None, None, None
        self.reset()

    def reset(self):
        self.bursts = deque()
        """Each read's word in the FIFO of bursts, and the halves that it is still owed."""
        self.room, self.failing, self.valid = DEPTH, False, False

    def stimulus(self):
        """Play the FIFO of bursts. Of its level, only whether it is zero may matter."""
        level = bool(self.bursts) << random.randrange(BURSTS.bit_length())
        inputs = {"bursts.fill_o": level, "bursts.out_valid_o": bool(self.bursts) and chance(0.95)}
        return inputs | ({"bursts.out_data_o": self.bursts[0][0]} if self.bursts else {})

    def rules(self, w):
        wide_side(w)
        failing, owed = self.failing or not w["narrow_up_i"], bool(self.bursts)
        address, length = w["narrow_araddr_i"], w["narrow_arlen_i"]
        wanted = halves(address, length)
        fits = w["bursts.in_ready_o"] and wide_beats(wanted) <= self.room
        may_start = w["give_up_i" if failing else "axi_ar_fifo.in_ready_o"]
        starts = w["narrow_arvalid_i"] and fits and may_start
        w["narrow_arready_o"] = w["bursts.in_valid_i"] = starts
        w["bursts.in_data_i"] = word = wanted[0] << LENGTH_WIDTH | length
        w["axi_ar_fifo.in_data_i"] = wide_command(address, length)
        w["axi_ar_fifo.in_valid_i"] = starts and not failing
        w["bursts.rst_ni"] = "narrow_rst_ni"

        self.give_a_beat(w, failing)
        if starts:
            self.bursts.append((word, deque(wanted)))
            self.room -= wide_beats(wanted)
        self.failing = failing and bool(owed or starts)
        if not w["narrow_rst_ni"]:
            self.reset()

    def give_a_beat(self, w, failing):
        w["narrow_rdata_o"], w["narrow_rresp_o"], w["narrow_rlast_o"] = self.shown
        w["narrow_rvalid_o"] = self.valid
        w["bursts.out_ready_i"] = w["axi_r_fifo.out_ready_i"] = 0
        if self.valid and not w["narrow_rready_i"]:
            return
        self.valid = w["bursts.out_valid_o"] and (failing or w["axi_r_fifo.out_valid_o"])
        if not self.valid:
            return
        wide, (_, owed) = w("axi_r_fifo.out_data_o"), self.bursts[0]
        upper, last = owed.popleft(), not owed
        answer = w[wide[RESPONSE:].part(upper, 2)], w[wide[:RESPONSE]]
        self.shown = *((0, AxiResp.SLVERR) if failing else answer), last
        w["bursts.out_ready_i"], w["axi_r_fifo.out_ready_i"] = last, upper or last
        self.room += upper or last
        if last:
            self.bursts.popleft()


class Outages(Reads):
    """The reads are short, and the crossing often goes down or is reset."""

    def stimulus(self):
        likely = "bursts.in_ready_o", "axi_ar_fifo.in_ready_o", "axi_r_fifo.out_valid_o"
        return (
            super().stimulus()
            | read_of(random.randint(1, 2))
            | {name: chance(0.7) for name in (*likely, "narrow_rready_i")}
            | {"narrow_rst_ni": chance(0.97), "narrow_up_i": chance(0.88)}
            | {"narrow_arvalid_i": chance(0.1 if self.bursts else 0.8)}
        )


class Crowds(Reads):
    """Reads of all sizes. Many are just too long, and many just fit. Resets make new room."""

    def stimulus(self):
        round_rest = self.room - (1 << random.randrange(DEPTH.bit_length())) + random.randrange(3)
        sizes = self.room, round_rest, random.randint(1, DEPTH), *[self.room + 1] * 4
        resets = chance(0.5) and self.room < 2
        return super().stimulus() | read_of(random.choice(sizes)) | eager(narrow_rst_ni=not resets)


class Longest(Reads):
    """The longest read takes all the room. As that comes back, each read is one beat too long."""

    accepted = 0

    def stimulus(self):
        longest = {"narrow_araddr_i": 0, "narrow_arlen_i": LONGEST_BURST - 1}
        self.accepted += self.room == DEPTH
        read = longest if self.room == DEPTH else read_of(self.room + 1)
        return super().stimulus() | read | eager(narrow_rst_ni=1)


def eager(**inputs):
    """Return inputs with which nothing but a lack of room holds a read up."""
    readies = "bursts.in_ready_o", "axi_ar_fifo.in_ready_o", "narrow_rready_i"
    others = "narrow_up_i", "narrow_arvalid_i", "axi_r_fifo.out_valid_o"
    return dict.fromkeys(readies + others, 1) | inputs


@cocotb.test(timeout_time=5, timeout_unit="us")
async def every_beat_is_given_through_outages(dut):
    outages = Outages()
    await Wires(dut).check(outages.rules, outages.stimulus, cycles=600)


@cocotb.test(timeout_time=5, timeout_unit="us")
async def a_read_starts_if_all_its_data_has_room(dut):
    crowds = Crowds()
    await Wires(dut).check(crowds.rules, crowds.stimulus, cycles=450)


@cocotb.test(timeout_time=5, timeout_unit="us")
async def the_room_comes_back_beat_by_beat(dut):
    reads = Longest()
    await Wires(dut).check(reads.rules, reads.stimulus, cycles=LONGEST_BURST + 50)
    assert reads.accepted == 2


@pytest.mark.rules
def test_read_crossing(bench):
    bench.run("argot_axi_read_crossing", {"Bursts": BURSTS, "Depth": DEPTH}, hollow=ALL_MODULES)
