"""One end of argot_reset_handshake in every cycle, against another end that does anything.

test_dual_clock_fifo shows that a pair keeps a crossing safe.
"""

import random

import cocotb
import pytest

from tb.support.wires import Wires

SYNC_CYCLES = 2


class End:
    """Its own four-phase handshake, and its answer to the other end's."""

    def __init__(self):
        """Start as a held reset leaves it."""
        self.pending = self.requests = True
        self.answers = self.up = False
        self.link, self.states = 0, set()

    def stimulus(self):
        """Let each wire of the other end go to zero more readily than to one."""
        for bit in 1, 2:
            self.link ^= bit * (random.random() < (0.4 if self.link & bit else 0.1))
        return {"rst_ni": random.random() < 0.92, "link_i": self.link}

    def rules(self, w):
        answered, asked = divmod(w.before("link_i", SYNC_CYCLES), 2)
        w["link_o"], w["up_o"] = self.answers << 1 | self.requests, self.up
        w["clear_o"] = asked or (self.requests and answered)
        self.states.add((self.requests, self.answers, self.up))

        under_way = self.pending or self.requests or answered or asked
        self.up = w["rst_ni"] and not under_way and (self.up or not self.answers)
        self.answers = bool(asked or (self.answers and w["busy_i"]))
        if self.requests:  # It stays until it is answered and the reset is over.
            self.requests, self.pending = self.pending or not answered, False
        else:  # A new one waits for the last answer to fall.
            self.requests = self.pending and not answered
        self.pending |= not w["rst_ni"]


@cocotb.test(timeout_time=10, timeout_unit="us")
async def an_end_is_up_only_while_neither_handshake_is_under_way(dut):
    end = End()
    await Wires(dut, hollow=False).check(end.rules, end.stimulus, cycles=3000)
    assert len(end.states) == 5


@pytest.mark.rules
def test_reset_handshake(bench):
    bench.run("argot_reset_handshake")
