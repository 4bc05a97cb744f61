"""argot_mover_credits: a read may go only if the link has a credit that no other read has taken."""

import random

import cocotb
import pytest

from argot_rtl.spec.pcie import READ_CREDIT_LAG
from tb.support.stimulus import any_size
from tb.support.wires import Wires


class Reads:
    """The reads that wait in the stream, and for each that has left the cycles of its lag to go."""

    def __init__(self, width):
        self.most, self.eagerness = 2**width - 1, 0.5
        self.reset()

    def reset(self):
        self.credits, self.queued, self.lags, self.limited = 0, 0, [], False

    def stimulus(self):
        if random.random() < 0.01:
            self.eagerness = random.choice([0.05, 0.5, 0.95])
        owed = self.queued + len(self.lags)
        credits = random.choice([0, owed, owed + 1, any_size(self.most.bit_length())])
        return {
            "rst_ni": random.random() < 0.998,
            "credits_i": min(credits, self.most) * (self.limited or random.random() < 0.1),
            "queued_i": owed < self.most and random.random() < self.eagerness,
            "leaving_i": self.queued > 0 and random.random() > self.eagerness,
        }

    def rules(self, w):
        w["enough_o"] = self.credits > self.queued + len(self.lags)
        self.limited |= w["credits_i"] > 0
        self.credits = w["credits_i"] if self.limited else self.most
        if w["adapter_ready_i"]:
            self.lags = [lag - 1 for lag in self.lags if lag] + [READ_CREDIT_LAG] * w["leaving_i"]
            self.queued -= w["leaving_i"]
        self.queued += w["queued_i"]
        if not w["rst_ni"]:
            self.reset()


@cocotb.test(timeout_time=10, timeout_unit="us")
async def the_reads_that_the_credits_may_miss_are_subtracted(dut):
    reads = Reads(len(dut.credits_i))
    await Wires(dut).check(reads.rules, reads.stimulus, cycles=4000)


@pytest.mark.signoff("verilator")
def test_credits(bench):
    bench.run("argot_mover_credits")
