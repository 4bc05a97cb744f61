"""argot_link_crc, with a reset in any cycle. The link's own bench damages what it receives."""

import random

import cocotb
import pytest

from argot_rtl.spec.link import CONTROL, WORD_WIDTH
from tb.link.wire import crc_of
from tb.support.wires import Wires


class Sender:
    """The word on offer, and the data words since the last control word."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.word, self.control, self.valid, self.burst = 0, 1, 0, []

    def stimulus(self):
        control, word = random.random() < 0.3, random.getrandbits(WORD_WIDTH)
        word &= ~CONTROL.pack(crc=CONTROL.largest("crc") * control)
        return {"in_control_i": control, "in_word_i": word, "rst_ni": random.random() < 0.97}

    def rules(self, w):
        w["tx_data_o"], w["tx_control_o"], w["tx_valid_o"] = self.word, self.control, self.valid
        w["in_ready_o"] = w["tx_ready_i"] or not self.valid
        w["out_valid_o"] = w.before("rst_ni") and w.before("rx_valid_i")
        w["out_word_o"], w["out_control_o"], w["out_intact_o"] = w.before("rx_data_i"), None, 0
        if w["in_ready_o"]:
            self.valid = w["in_valid_i"]
        if w["in_ready_o"] and w["in_valid_i"]:
            self.word, self.control = w["in_word_i"], w["in_control_i"]
            self.burst.append(self.word)
            if self.control:
                self.word, self.burst = self.word | crc_of(self.burst), []
        if not w["rst_ni"]:
            self.reset()


@cocotb.test(timeout_time=5, timeout_unit="us")
async def each_control_word_gets_its_bursts_crc_and_a_reset_zeroes_the_output(dut):
    sender = Sender()
    await Wires(dut).check(sender.rules, sender.stimulus, cycles=600)


@pytest.mark.simulators("icarus")
def test_crc(bench):
    bench.run("argot_link_crc")
