"""argot_dma_watchdog in every cycle, while drops, ends, timeouts and resets meet at random."""

import itertools
import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.dma import MOVER_TAG, DmaError
from tb.support.draws import chance, resets
from tb.support.wires import Wires

CLIENTS = 5


class Watchdog:
    """Periods follow each other while a client waits, and start afresh once none does."""

    def __init__(self):
        self.period, self.seen = settings()["Timeout"], set()
        self.awake, self.stuck = resets(calm=5500, restless=1500, gap=25), 0
        self.goals = itertools.cycle([*range(1, MOVER_TAG.width + 1), *[2] * 16])
        self.reset()

    def reset(self):
        self.flying = self.dropped = self.elapsed = self.stale = self.ended = 0
        self.holds = self.aborts = False
        self.verdict = DmaError.NONE
        # Until it next gives up: how many descriptors the mover gets, and whether it drops them.
        bits = next(self.goals)
        self.goal = min(random.randrange(2 ** (bits - 1), 2**bits), 250)
        self.drops = bits > 2 or chance(0.3)

    def stimulus(self):
        """Let some clients wait for a while, but none while the mover takes many descriptors."""
        at_an_edge = self.elapsed in (0, self.period - 1)
        if chance(0.3 if at_an_edge else 0.2 / self.period):
            self.stuck = random.getrandbits(CLIENTS) * chance(0.8)
        filling = self.flying < self.goal and not self.holds
        waiting = self.stuck | random.getrandbits(CLIENTS) * chance(0.5)
        return {
            "rst_ni": next(self.awake),
            "issue_i": filling and chance(0.9),
            "ended_i": self.flying > self.ended and chance(0.02 if self.aborts else 0.15),
            "dropped_i": self.drops and not (filling and self.flying) and chance(0.7),
            "waiting_i": waiting * (self.goal < 8),
        }

    def rules(self, w):
        waiting, period_ends = w["waiting_i"], self.elapsed + 1 == self.period
        overdue = self.stale & waiting if period_ends else 0
        w["overdue_o"], w["give_up_o"] = overdue, self.verdict
        w["hold_o"], w["abort_o"] = self.holds, self.aborts
        self.seen.add(self.verdict)
        if self.verdict or not w["rst_ni"]:
            self.reset()
            return

        only_dropped_remain = self.dropped >= self.flying
        if self.holds and (only_dropped_remain or (self.aborts and period_ends)):
            self.verdict = DmaError.MOVER_TIMEOUT if self.aborts else DmaError.BUS_MASTER_OFF
        self.dropped += w["dropped_i"] and not only_dropped_remain
        self.flying, self.ended = self.flying + w["issue_i"] - self.ended, w["ended_i"]
        self.elapsed = (self.elapsed + 1) % self.period if waiting or self.aborts else 0
        self.stale = waiting if period_ends else self.stale & waiting
        self.aborts |= bool(overdue)
        self.holds = self.aborts or self.dropped > 0


@cocotb.test(timeout_time=20, timeout_unit="us")
async def it_holds_aborts_and_gives_up_in_the_promised_cycles(dut):
    watchdog = Watchdog()
    await Wires(dut, hollow=False).check(watchdog.rules, watchdog.stimulus, cycles=7000)
    assert watchdog.seen == {DmaError.NONE, DmaError.BUS_MASTER_OFF, DmaError.MOVER_TIMEOUT}


@pytest.mark.rules
@pytest.mark.parametrize("timeout", [2, 20])
def test_watchdog_rules(bench, timeout):
    bench.run("argot_dma_watchdog", {"Clients": CLIENTS, "Timeout": timeout})
