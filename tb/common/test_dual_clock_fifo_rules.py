"""argot_dual_clock_fifo with both ends on one clock, where every latency is exact."""

import random
from collections import deque

import cocotb
import pytest
from cocotb.triggers import FallingEdge, ReadOnly

from argot_rtl.cosim.runner import settings
from tb.support.signals import start_clock

SYNC_CYCLES, WIDTH = 2, 32


class Fifo:
    """Each end counts its words, and sees the other's count through a synchroniser."""

    def __init__(self):
        self.depth, self.ram = settings()["Depth"], {}
        self.written = self.read = 0
        self.offers, self.word = False, None
        self.crossing = deque([(0, 0)] * SYNC_CYCLES)

    def step(self, inputs):
        """Return the outputs of this cycle, and end it."""
        written_seen, read_seen = self.crossing.popleft()
        self.crossing.append((self.written, self.read))
        ready = inputs["in_up_i"] and self.written - read_seen < self.depth
        outputs = {"in_ready_o": ready, "out_valid_o": inputs["out_up_i"] and self.offers}
        if self.word is not None:
            outputs["out_data_o"] = self.word

        self.offers &= not inputs["out_ready_i"]
        if inputs["out_up_i"] and not self.offers and self.read < written_seen:
            self.offers, self.word, self.read = True, self.ram[self.read], self.read + 1
        if ready and inputs["in_valid_i"]:
            self.ram[self.written], self.written = inputs["in_data_i"], self.written + 1
        if inputs["in_clear_i"]:
            self.written = 0
        if inputs["out_clear_i"]:
            self.read, self.offers = 0, False
        return outputs


def traffic(cycles):
    """Yield the inputs of some busy cycles, and of a reset that begins in the last of them."""

    def inputs(up, clear):
        levels = {"in_valid_i": coming, "out_ready_i": going, "in_up_i": up, "out_up_i": up}
        chosen = {name: random.random() < chance for name, chance in levels.items()}
        return chosen | {"in_clear_i": clear, "out_clear_i": clear}

    coming, going = random.choice([(0.9, 0.2), (0.3, 0.9), (0.8, 0.8)])
    for cycle in range(1, cycles + 1):
        yield inputs(up=0.9, clear=cycle == cycles)
    for _ in range(SYNC_CYCLES):
        yield inputs(up=0, clear=False)


@cocotb.test(timeout_time=20, timeout_unit="us")
async def an_end_rests_while_it_is_down_and_a_clear_beats_a_word(dut):
    async def drive(inputs):
        await FallingEdge(dut.in_clk_i)
        for name, value in inputs.items():
            dut[name].value = value
        await ReadOnly()

    start_clock(dut.in_clk_i)
    start_clock(dut.out_clk_i)
    for _ in range(SYNC_CYCLES + 2):
        await drive({"in_clear_i": 1, "out_clear_i": 1, "in_up_i": 0, "out_up_i": 0})
    fifo = Fifo()
    for cycles in (100, 5, 10, 20, 30) * 10:
        for inputs in traffic(cycles):
            inputs["in_data_i"] = random.getrandbits(WIDTH)
            await drive(inputs)
            expected = fifo.step(inputs)
            assert {name: int(dut[name].value) for name in expected} == expected


@pytest.mark.rules
@pytest.mark.parametrize("depth", [2, 8])
def test_dual_clock_fifo_rules(bench, depth):
    bench.run("argot_dual_clock_fifo", {"Width": WIDTH, "Depth": depth})
