"""argot_two_way_channel against its block diagram: the words are for the end that did not send."""

import cocotb
import pytest

from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


class Turns:
    def __init__(self):
        self.reader = 0  # a bit for each end; after a reset the words are for neither

    def diagram(self, w):
        for port in "in_reserve_i", "in_valid_i", "out_claim_i", "out_ready_i":
            w[f"channel.{port}"] = w[port] != 0
        w["channel.in_data_i"] = f"in_data_{w['in_valid_i'] >> 1}_i"
        for port in "out_claimable_o", "out_valid_o":
            w[port] = self.reader * w[f"channel.{port}"]
        if not w["rst_ni"]:
            self.reader = 0
        elif w["in_valid_i"]:
            self.reader = 0b11 - w["in_valid_i"]


@cocotb.test(timeout_time=2, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    await Wires(dut).check(Turns().diagram, cycles=900)


@pytest.mark.rules
def test_two_way_channel_wiring(bench):
    bench.run("argot_two_way_channel", {"Width": 96}, hollow=ALL_MODULES)
