"""argot_pe_band against its equations, with every bit of every operand."""

import cocotb
import pytest

from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires

OPERANDS = {
    "tau": ("depth_i", "length_i"),
    # I' = I * e + S * m
    "transmitted": ("ray_i", "emg.e_o"),
    "emitted": ("source_i", "emg.m_o"),
    "ray": ("transmitted.product_o", "emitted.product_o"),
    # A' = A + w * (I * m)
    "absorbed": ("ray_i", "emg.m_o"),
    "a_term": ("weight_i", "absorbed.product_o"),
    "a": ("a_i", "a_term.product_o"),
    # B' = B + w * g, for which g waits as long as I * m takes
    "b_term": ("weight_i", "g.data_o"),
    "b": ("b_i", "b_term.product_o"),
}


def diagram(w):
    for unit, operands in OPERANDS.items():
        w[f"{unit}.a_i"], w[f"{unit}.b_i"] = operands
    w["emg.tau_i"], w["g.data_i"] = "tau.product_o", "emg.g_o"
    for name in "ray", "a", "b":
        w[f"{name}_o"] = f"{name}.sum_o"


@cocotb.test(timeout_time=1, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    await Wires(dut).check(diagram)


@pytest.mark.rules
def test_pe_band_wiring(bench):
    bench.run("argot_pe_band", hollow=ALL_MODULES)
