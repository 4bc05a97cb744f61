"""argot_fft_exchange with hollow FIFOs: each word's number decides its way in and its way out."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from tb.kernels.fft.rules import rare_reset
from tb.support.draws import chance
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


class Exchange:
    def __init__(self):
        self.run = 2 ** settings()["Bit"]  # so many words in a row belong to one side
        self.taken = self.given = 0

    def stimulus(self):
        unsent = chance(0.4) << random.randrange(settings()["Bit"] + 2)
        return rare_reset(60) | {"send.fill_o": unsent, "linked_i": chance(0.8)}

    def rules(self, w):
        leaves, arrives = (
            w["linked_i"] and number // self.run % 2 != w["side_i"]
            for number in (self.taken, self.given)
        )
        w["keep.in_valid_i"] = w["send.in_valid_i"] = 0
        w.join("send.in_" if leaves else "keep.in_", "in_")
        w.join("send.out_", "send_")

        source = "receive_{}_i" if arrives else "keep.out_{}_o"
        w["out_data_o"], w["out_valid_o"] = source.format("data"), source.format("valid")
        w["receive_ready_o"] = w["keep.out_ready_i"] = 0
        w["receive_ready_o" if arrives else "keep.out_ready_i"] = "out_ready_i"
        w["busy_o"] = bool((w["linked_i"] and self.taken % (2 * self.run)) or w["send.fill_o"])

        self.taken += w["in_valid_i"] and w["in_ready_o"]
        self.given += w["out_valid_o"] and w["out_ready_i"]
        if not w["rst_ni"]:
            self.taken = self.given = 0


@cocotb.test(timeout_time=5, timeout_unit="us")
async def the_words_of_the_other_side_use_the_link(dut):
    exchange = Exchange()
    await Wires(dut).check(exchange.rules, exchange.stimulus, cycles=1000)


@pytest.mark.rules
@pytest.mark.parametrize("bit", [1, 3])
def test_exchange_rules(bench, bit):
    bench.run("argot_fft_exchange", {"Bit": bit}, hollow=ALL_MODULES)
