"""argot_axi_turns, up to its most unanswered bursts, with clients that go down at any time."""

import random
from collections import deque

import cocotb
import pytest

from tb.support.draws import chance
from tb.support.wires import Wires

BURSTS = 64


class Port:
    """The unanswered bursts, each as its client and the cycle of its grant."""

    def __init__(self):
        self.cycle = 0
        self.reset()

    def reset(self):
        self.bursts, self.stale, self.last = deque(), [False] * 2, 1

    def shown(self):
        return bool(self.bursts) and self.bursts[0][1] + 2 <= self.cycle

    def inputs(self, asking, answering, down=0):
        return {
            "rst_ni": 1,
            "up_i": 0b11 ^ down,
            "request_i": asking & (random.getrandbits(2) | random.getrandbits(2)),
            "free_i": chance(0.9),
            "finish_i": self.shown() and chance(answering),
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
        self.cycle += 1
        if not w["rst_ni"]:
            self.reset()


@cocotb.test(timeout_time=20, timeout_unit="us")
async def a_client_that_was_down_is_dropped_until_all_its_bursts_are_answered(dut):
    port = Port()
    rounds = [(clients, BURSTS) for clients in (0b01, 0b10, 0b11)]
    rounds += [
        (clients, random.randint(size, 2 * size)) for size in (8, 16, 31) for clients in (1, 2)
    ]

    def backlogs():
        while rounds:
            clients, size = rounds.pop()
            while len(port.bursts) < size:
                yield port.inputs(clients, 0.1)
            yield from (port.inputs(clients * (size == BURSTS), 0) for _ in range(5))
            yield port.inputs(0, 0, down=clients)
            while port.bursts:
                yield port.inputs(port.stale[0] | port.stale[1] << 1, 0.8)
        while True:
            yield port.inputs(0b11, 0.7, down=chance(0.02) * random.randint(1, 3))

    script = backlogs()
    await Wires(dut, hollow=False).check(port.rules, lambda: next(script), cycles=2000)
    assert not rounds


@cocotb.test(timeout_time=20, timeout_unit="us")
async def a_reset_forgets_all_bursts_and_whose_turn_it_is(dut):
    port = Port()

    def stimulus():
        down = chance(0.2) * random.randint(1, 3)
        return port.inputs(random.randint(1, 3), 0.6, down) | {"rst_ni": chance(0.92)}

    await Wires(dut, hollow=False).check(port.rules, stimulus, cycles=1500)


@pytest.mark.signoff("verilator")
def test_turns(bench):
    bench.run("argot_axi_turns", {"Bursts": BURSTS})
