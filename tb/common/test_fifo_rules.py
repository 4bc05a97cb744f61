"""argot_fifo against a queue in every cycle, eager or not, with resets at any level."""

import random
from collections import deque

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from tb.support.wires import Wires

LATENCY = 2


class Fifo:
    """The words held, each with the cycle in which it was written."""

    def __init__(self):
        self.depth, self.eager = settings()["Depth"], settings()["Eager"]
        self.words, self.shown, self.cycle, self.levels = deque(), None, 0, set()

    def stimulus(self):
        """Fill it, drain it, and then leave the handshakes to chance and reset it often."""
        stretch = self.cycle // 80 % 4
        if stretch >= 2:
            return {"rst_ni": random.random() < 0.95}
        coming, going = (random.random() < chance for chance in (0.9, 0.2))
        coming, going = (going, coming) if stretch else (coming, going)
        return {"rst_ni": 1, "in_valid_i": coming, "out_ready_i": going}

    def rules(self, w):
        words = self.words
        offers = bool(words) and self.cycle >= words[0][0] + LATENCY
        w["fill_o"], w["in_ready_o"], w["out_valid_o"] = len(words), len(words) < self.depth, offers
        # Unless it is eager, the last word stays at the output until the next.
        w["out_data_o"] = self.shown = words[0][1] if offers else None if self.eager else self.shown
        self.levels.add(len(words))

        if w["in_valid_i"] and w["in_ready_o"]:
            words.append((self.cycle, w["in_data_i"]))
        if offers and w["out_ready_i"]:
            words.popleft()
        if not w["rst_ni"]:
            words.clear()
            self.shown = None
        self.cycle += 1


@cocotb.test(timeout_time=5, timeout_unit="us")
async def each_word_is_offered_two_cycles_after_it_is_written_or_when_its_turn_comes(dut):
    fifo = Fifo()
    await Wires(dut, hollow=False).check(fifo.rules, fifo.stimulus, cycles=1600)
    assert len(fifo.levels) == fifo.depth + 1


@pytest.mark.rules
@pytest.mark.parametrize("eager", [0, 1])
@pytest.mark.parametrize("depth", [2, 16])
def test_fifo_rules(bench, depth, eager):
    bench.run("argot_fifo", {"Width": 40, "Depth": depth, "Eager": eager})
