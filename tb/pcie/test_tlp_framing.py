"""argot_tlp_pack and argot_tlp_unpack: packets of every length, with both lengths of header."""

import random

import cocotb
import pytest

from tb.pcie.rules import LANES, leave_open
from tb.support.draws import chance, one_bit
from tb.support.stimulus import any_size, packed
from tb.support.wires import Wires

LENGTHS = [*range(2 * LANES + 2), *(2**bit + extra for bit in range(5, 8) for extra in (0, 5))]
LONGEST = 256, 512, 1024
OUTPUTS = "header_o", "data_o", "keep_o", "damaged_o", "first_o", "last_o"


def noise(count):
    return [random.getrandbits(32) for _ in range(count)]


def in_beats(dwords):
    return [dwords[first : first + LANES] for first in range(0, max(len(dwords), 1), LANES)]


def padded(dwords):
    return dwords + noise(LANES - len(dwords))


def ends(number, count):
    return {"first_o": number == 0, "last_o": number == count - 1}


def packing(header, payload):
    """Return each input beat, the output beat that it completes, and one that follows by itself."""
    same = {"header_i": packed(padded(header)[:4], 32), "long_header_i": len(header) - 3}
    given, made = in_beats(payload), in_beats(header + payload)
    outputs = [
        {"data_o": packed(beat, 32), "keep_o": 2 ** len(beat) - 1, **ends(number, len(made))}
        for number, beat in enumerate(made)
    ]
    steps = []
    for number, beat in enumerate(given):
        last = number == len(given) - 1
        inputs = {"dwords_i": len(payload), "data_i": packed(padded(beat), 32), "last_i": last}
        spills = last and len(made) > len(given)
        steps.append((same | inputs, outputs[number], outputs[-1] if spills else None))
    return steps


def unpacking(header, payload):
    """Return the same for argot_tlp_unpack. A packet of the wrong length passes on all it has."""
    length = len(payload)
    if length < LONGEST[0] and chance(0.4):
        length = random.choice([length + one_bit(10), length + one_bit(10), length // 4])
    given = [padded(beat) for beat in in_beats(header + payload)]
    made = in_beats([dword for beat in given for dword in beat][len(header) :])
    fits_one_fewer = len(given) > 1 and 0 <= length - LANES * (len(given) - 2) <= LANES
    count = len(given) - fits_one_fewer
    damaged, name = [chance(0.3) for _ in given], random.getrandbits(131)
    outputs = [
        {"data_o": packed(beat, 32), "header_o": name, "damaged_o": any(damaged[n : n + 2])}
        | ends(n, count)
        for n, beat in enumerate(made)
    ]
    opening = {
        "header_i": name,
        "long_header_i": len(header) - 3,
        "dwords_i": length,
    }
    steps = []
    for number, beat in enumerate(given):
        last = number == len(given) - 1
        inputs = {"data_i": packed(beat, 32), "damaged_i": damaged[number], "last_i": last}
        rest = outputs[-1] if last and count == len(given) else None
        steps.append(
            (inputs, outputs[number - 1], rest) if number else (inputs | opening, None, rest)
        )
    return steps


class Framer:
    """One register of output, and the end of a packet that may have to follow it.

    First come packets of all lengths. Then come short ones, with more stalls and with resets.
    """

    def __init__(self, frame, waits_for_the_rest, between_packets):
        self.frame, self.waits, self.between = frame, waits_for_the_rest, between_packets
        self.cases = [(long, length) for long in (0, 1) for length in LENGTHS]
        self.cases += [(random.getrandbits(1), length) for length in LONGEST]
        random.shuffle(self.cases)
        self.stormy = False
        self.reset()

    def reset(self):
        self.steps, self.output, self.rest, self.idle = [], None, None, {}

    def stimulus(self):
        if not self.steps:
            self.stormy = not self.cases
            long, length = self.cases.pop() if self.cases else (chance(0.5), any_size(5) - 1)
            self.steps = self.frame(noise(3 + long), noise(length))
        pace = 0.7 if self.stormy else 0.9
        inputs = {"rst_ni": not (self.stormy and chance(0.05)), "ready_i": chance(pace)}
        return inputs | ({"valid_i": 1} | self.steps[0][0] if chance(pace) else {"valid_i": 0})

    def rules(self, w):
        free = w["ready_i"] or not self.output
        ready = free and not (self.waits and self.rest)
        w["ready_o"], w["valid_o"] = ready, bool(self.output)
        leave_open(w, *(name for name in OUTPUTS if name in w))
        for name, value in (self.output or self.idle).items():
            w[name] = value
        if free:
            _, output, rest = self.steps.pop(0) if ready and w["valid_i"] else (None,) * 3
            self.output, self.rest, self.idle = self.rest or output, rest, self.between
        if not w["rst_ni"]:
            self.reset()


async def check(dut, framer):
    await Wires(dut).check(framer.rules, framer.stimulus, cycles=1800)
    assert framer.stormy


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_header_is_put_in_front(dut):
    zeros = dict.fromkeys(("data_o", "keep_o", "first_o", "last_o"), 0)
    await check(dut, Framer(packing, waits_for_the_rest=True, between_packets=zeros))


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_header_is_taken_off(dut):
    await check(dut, Framer(unpacking, waits_for_the_rest=False, between_packets={}))


@pytest.mark.signoff("verilator")
def test_pack(bench):
    bench.run("argot_tlp_pack", only="in_front")


@pytest.mark.signoff("verilator")
def test_unpack(bench):
    bench.run("argot_tlp_unpack", {"Width": 131}, only="taken_off")
