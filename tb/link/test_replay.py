"""argot_link_replay: each piece is kept until it is acknowledged, and sent again on request."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec import link
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires

LONGEST_RETRY = 16
"""In pieces. It keeps retries from using up the cycles of a test."""


class Window:
    """All pieces since the reset. The ports give their numbers modulo two windows."""

    def __init__(self, acknowledging):
        self.size, self.acknowledging, self.rewinds = settings()["Window"], acknowledging, 0
        self.reset()

    def reset(self):
        self.pieces, self.acked, self.next, self.loaded = [], 0, 0, False
        self.retry = self.round = 0

    def stimulus(self, busy, retries, resets):
        """Play the far end. A silent one waits for a full window. Acks rest during a retry."""
        heard = self.acknowledging and random.random() < 0.3
        inputs = {name: random.random() < busy for name in ("in_valid_i", "out_ready_i")}
        inputs |= {"rst_ni": random.random() >= resets, "heard_i": heard}
        if heard:
            most = self.next if self.retry == self.round else self.acked
            ack = random.choice([self.acked, random.randint(self.acked, most), most, most])
            retry = self.retry ^ (random.random() < retries and self.next - ack < LONGEST_RETRY)
            inputs |= {"ack_i": ack % (2 * self.size), "retry_i": retry}
        return inputs

    def rules(self, w):
        numbers, written, asked = 2 * self.size, len(self.pieces), self.retry != self.round
        w["in_ready_o"] = room = written - self.acked < self.size
        w["out_valid_o"] = offered = self.loaded and not asked
        w["rewind_o"] = rewinds = asked and w["between_i"]
        w["next_o"], w["round_o"] = self.next % numbers, self.round
        progress = (w["ack_i"] - self.acked) % numbers
        w["moving_o"] = progress > 0 or self.acked == written
        w["out_piece_o"] = self.pieces[self.next] if self.loaded else None

        pushes, wanted = room and w["in_valid_i"], self.next + self.loaded
        if offered and w["out_ready_i"]:
            self.next, self.loaded = self.next + 1, False
        fetches = not self.loaded and wanted < written
        self.loaded |= fetches
        if "pieces.read_i" in w:
            w["pieces.write_i"], w["pieces.write_address_i"] = pushes, written % self.size
            w["pieces.read_i"], w["pieces.read_address_i"] = fetches, wanted % self.size
            w["pieces.write_data_i"], w["out_piece_o"] = "in_piece_i", "pieces.read_data_o"
        if pushes:
            self.pieces.append(w["in_piece_i"])
        if rewinds:
            self.next, self.loaded, self.round = self.acked, False, self.retry
        if w["heard_i"]:
            self.acked, self.retry = self.acked + progress, w["retry_i"]
        self.acknowledging |= not room
        self.rewinds += rewinds
        if not w["rst_ni"]:
            self.reset()


@cocotb.test(timeout_time=10, timeout_unit="us")
async def the_window_fills_and_the_numbers_wrap(dut):
    window, wires = Window(acknowledging=False), Wires(dut, settings()["hollow_ram"])
    await wires.check(window.rules, lambda: window.stimulus(0.9, 0.03, 0), 600 + 2 * window.size)
    assert window.next > 2 * window.size


@cocotb.test(timeout_time=10, timeout_unit="us")
async def retries_and_resets_come_in_any_cycle(dut):
    window, wires = Window(acknowledging=True), Wires(dut, settings()["hollow_ram"])
    await wires.check(window.rules, lambda: window.stimulus(0.55, 0.25, 0.03), cycles=1200)
    assert window.rewinds


@pytest.mark.rules
def test_replay_with_a_hollow_ram(bench):
    bench.run("argot_link_replay", {"Width": 8, "Window": 8}, hollow=ALL_MODULES, hollow_ram=True)


@pytest.mark.rules
def test_replay(bench):
    bench.run("argot_link_replay", {"Width": 98, "Window": link.window()}, hollow_ram=False)
