"""argot_bursts: runs of any length at any address become bursts, one in every cycle."""

import random

import cocotb
import pytest

from argot_rtl.spec.memory import BEAT_BYTES, MAX_BURST, RUN
from tb.support.insides import inside
from tb.support.stimulus import any_size
from tb.support.wires import Wires

BITS = RUN.span("first")[1]
SHORT = 4 * MAX_BURST


def near_a_carry():
    """Return a number within a few bursts of a multiple of a power of two."""
    multiple = random.choice([1, random.getrandbits(BITS) | 1]) << random.randint(4, BITS)
    return (multiple + random.randint(-2 * MAX_BURST, 3 * MAX_BURST)) % 2**BITS


class Run:
    """The beats that have yet to go. A long run ends by a reset, or else by a leap to its end."""

    def __init__(self, count=None):
        self.first = self.beats = self.bursts = self.ended = 0
        self.count = count

    def stimulus(self):
        tired = self.beats > 2 * SHORT and self.bursts > 2 and random.random() < 0.5
        if tired and self.count is not None:
            leap = (self.beats - SHORT) // MAX_BURST * MAX_BURST
            self.count.value = (int(self.count.value) - leap) % 2**BITS
            self.beats, tired = self.beats - leap, False
        first = random.choice([near_a_carry(), random.getrandbits(BITS)])
        fits = MAX_BURST * random.randint(1, 3) - first % MAX_BURST + random.randint(-1, 1)
        lengths = [near_a_carry(), any_size(BITS)]
        if self.count is None:
            high = 1 << random.randrange(BITS)
            lengths += [fits, random.randint(1, SHORT), high + fits, high + random.randrange(4)]
        return {
            "rst_ni": not tired and random.random() > 0.02,
            "run_data_i": RUN.pack(first=first, beats=random.choice(lengths) or 1),
            "run_valid_i": random.random() < 0.8,
            "burst_ready_i": random.random() < 0.8,
        }

    def rules(self, w):
        beats = min(self.beats, MAX_BURST - self.first % MAX_BURST)
        w["run_ready_o"], w["burst_valid_o"] = not beats, beats > 0
        w["burst_address_o"] = self.first * BEAT_BYTES if beats else None
        w["burst_beats_o"] = beats or None
        w["burst_last_o"] = beats == self.beats if beats else None
        if not w["rst_ni"]:
            self.beats = 0
        elif beats and w["burst_ready_i"]:
            self.first, self.beats = self.first + beats, self.beats - beats
            self.bursts, self.ended = self.bursts + 1, self.ended + (not self.beats)
        elif not beats and w["run_valid_i"]:
            run = RUN.unpack(w["run_data_i"])
            self.first, self.beats, self.bursts = run["first"], run["beats"], 0


@cocotb.test(timeout_time=20, timeout_unit="us")
async def short_runs_and_the_starts_of_long_ones(dut):
    run = Run()
    await Wires(dut, hollow=False).check(run.rules, run.stimulus, cycles=5000)
    assert run.ended > 100


@cocotb.test(timeout_time=20, timeout_unit="us")
async def the_ends_of_long_runs(dut):
    """Skip the middle of each run, by taking whole bursts off the count of the beats left."""
    run = Run(*inside(dut, "left_q"))
    await Wires(dut, hollow=False).check(run.rules, run.stimulus, cycles=5000)
    assert run.ended > 100


@pytest.mark.rules
@pytest.mark.parametrize("part", ["starts", "ends"])
def test_bursts(bench, part):
    bench.run("argot_bursts", only=f"the_{part}_of_long")
