"""argot_gearbox against a queue of lanes in every cycle, with resets at any moment."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from tb.support.wires import Wires


@cocotb.test(timeout_time=5, timeout_unit="us")
async def it_takes_a_word_whenever_the_lanes_that_stay_do_not_fill_an_output(dut):
    lanes_in, lanes_out, held = settings()["InLanes"], settings()["OutLanes"], bytearray()

    def rules(w):
        w["out_valid_o"] = offers = len(held) >= lanes_out
        w["out_data_o"] = None
        for lane, value in enumerate(held[:lanes_out]):
            w[w("out_data_o").part(lane, lanes_out)] = value
        if offers and w["out_ready_i"]:
            del held[:lanes_out]
        w["in_ready_o"] = takes = len(held) < lanes_out
        if takes and w["in_valid_i"]:
            held.extend(w["in_data_i"].to_bytes(lanes_in, "little"))
        if not w["rst_ni"]:
            held.clear()

    def stimulus():
        return {"rst_ni": random.random() < 0.97}

    await Wires(dut, hollow=False).check(rules, stimulus, cycles=1200)


@pytest.mark.rules
@pytest.mark.parametrize(("lanes_in", "lanes_out"), [(4, 3), (3, 4), (4, 1)])
def test_gearbox_rules(bench, lanes_in, lanes_out):
    bench.run("argot_gearbox", {"Width": 8, "InLanes": lanes_in, "OutLanes": lanes_out})
