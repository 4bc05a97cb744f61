"""argot_axi_turns, up to its most unanswered bursts, with clients that go down at any time."""

import random
from collections import deque

import cocotb
import pytest

from tb.support.wires import Wires

BURSTS = 64


class Port:
    """The unanswered bursts, each as its client and the cycle of its grant."""

    def __init__(self):
        self.bursts, self.stale, self.last, self.cycle = deque(), [False] * 2, 1, 0
        self.answering, self.asking, self.most = 0.5, 0b11, 0

    def shown(self):
        return bool(self.bursts) and self.bursts[0][1] + 2 <= self.cycle

    def stimulus(self):
        if self.cycle % 250 == 0:
            self.answering, self.asking = random.choice([0.02, 0.8]), random.randint(1, 3)
        return {
            "rst_ni": 1,
            "up_i": sum((random.random() > 0.003) << client for client in (0, 1)),
            "request_i": self.asking & (random.getrandbits(2) | random.getrandbits(2)),
            "free_i": random.random() < 0.9,
            "finish_i": self.shown() and random.random() < self.answering,
        }

    def rules(self, w):
        dropped = [self.stale[client] or not w[w("up_i")[client]] for client in (0, 1)]
        w["dropped_o"], w["owner_valid_o"] = dropped[0] | dropped[1] << 1, self.shown()
        w["owner_o"] = self.bursts[0][0] if self.shown() else None
        asks = [
            each for each in (1 - self.last, self.last) if w[w("request_i")[each]] > dropped[each]
        ]
        grants = asks and w["free_i"] and len(self.bursts) < BURSTS
        w["grant_o"] = 1 << asks[0] if grants else 0

        owners = {client for client, _ in self.bursts}
        self.stale = [dropped[client] and client in owners for client in (0, 1)]
        if w["finish_i"]:
            self.bursts.popleft()
        if grants:
            self.last = asks[0]
            self.bursts.append((self.last, self.cycle))
        self.cycle, self.most = self.cycle + 1, max(self.most, len(self.bursts))


@cocotb.test(timeout_time=20, timeout_unit="us")
async def a_client_that_was_down_is_dropped_until_all_its_bursts_are_answered(dut):
    port = Port()
    await Wires(dut, hollow=False).check(port.rules, port.stimulus, cycles=6000)
    assert port.most == BURSTS


@pytest.mark.signoff("verilator")
def test_turns(bench):
    bench.run("argot_axi_turns", {"Bursts": BURSTS})
