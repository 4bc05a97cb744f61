"""argot_edge against its block diagram, with every bit of a ray."""

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires

PE, BE = 0, 1
"""The ends of the channel."""


def diagram(w):
    sends = w["be.to_pe_valid_o"] and w["channel.in_reservable_o"]
    takes = w[w("channel.out_valid_o")[BE]] and w["be.from_pe_ready_o"]
    for port, own, of_be in (
        ("in_reserve", "from_pe_reserve", sends),
        ("in_valid", "from_pe_valid", sends),
        ("out_claim", "to_pe_claim", takes),
        ("out_ready", "to_pe_ready", takes),
    ):
        w[f"channel.{port}_i"] = w[f"{own}_i"] << PE | of_be << BE
    w["be.to_pe_ready_i"] = w["from_pe_reservable_o"] = "channel.in_reservable_o"
    w["be.from_pe_valid_i"] = w("channel.out_valid_o")[BE]
    w["to_pe_claimable_o"] = w("channel.out_claimable_o")[PE]
    w["channel.in_data_0_i"], w["to_pe_data_o"] = "from_pe_data_i", "channel.out_data_o"
    bands = settings()["Bands"]
    for band in range(bands):
        narrow = w("channel.in_data_1_i").part(band, bands)
        dropped = 32 - narrow.width
        w[narrow] = w("be.to_pe_data_o").part(band, bands)[dropped:]
        leaving = w[w("channel.out_data_o").part(band, bands)]
        w[w("be.from_pe_data_i").part(band, bands)] = leaving << dropped


@cocotb.test(timeout_time=1, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    await Wires(dut).check(diagram)


@pytest.mark.simulators("icarus")
@pytest.mark.parametrize("bits", [24, 18])
def test_edge_wiring(bench, bits):
    bench.run("argot_edge", {"Bands": 3, "Significand": bits, "Ragged": 1}, hollow=ALL_MODULES)
