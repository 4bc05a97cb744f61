"""argot_axi_memory against its block diagram."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec import axi
from argot_rtl.spec.memory import BEAT_OFFSET_WIDTH
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires

KERNEL, MOVERS = 0, 1
"""The clients of the two arbiters."""
FIXED = {"id": 0, "size": BEAT_OFFSET_WIDTH, "burst": 0b01, "cache": 0b0010, "prot": 0}
"""In AXI's codes: whole beats at rising addresses, in normal memory that is not bufferable."""


def paths(w):
    w["bridge.rst_ni"] = "rst_kernel_ni"
    w["bridge.avalon_i"], w["kernel_o"] = "kernel_i", "bridge.avalon_o"
    w["kernel_error_o"] = "bridge.error_o"
    for name in "bresp", "rdata", "rresp", "rlast":
        answer = w("memory_i").field(axi.MEMORY_RESPONSE, name)
        w[w("bridge.axi_i").field(axi.WIDE_RESPONSE, name)] = w[f"*.wide_{name}_i"] = answer
    for way, channel in ("write", "aw"), ("read", "ar"):
        arbiter, crossing = f"{way}_arbiter.", f"{way}_crossing."
        w[arbiter + "rst_ni"], w[crossing + "narrow_rst_ni"] = "rst_memory_ni", "rst_pcie_ni"
        w.spread("movers_i", axi.NARROW_REQUEST, crossing + "narrow_")
        w.spread("movers_o", axi.NARROW_RESPONSE, crossing + "narrow_")
        w.join(crossing + "wide_", arbiter + "client_", (MOVERS, 2))
        w.spread("bridge.axi_o", axi.WIDE_REQUEST, arbiter + "client_", (KERNEL, 2))
        w.spread("bridge.axi_i", axi.WIDE_RESPONSE, arbiter + "client_", (KERNEL, 2))
        w.spread("memory_o", axi.MEMORY_REQUEST, arbiter)
        w.spread("memory_i", axi.MEMORY_RESPONSE, arbiter)
        w.join("axi_pcie_end.", crossing + "narrow_")
        w.join("axi_kernel_end.", crossing + "wide_")
        for name, value in FIXED.items():
            w[w("memory_o").field(axi.MEMORY_REQUEST, channel + name)] = value


@cocotb.test(timeout_time=5, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    down_for, timeout = 0, settings()["Timeout"]

    def long_outages():
        ends = random.random() < (0.2 if down_for > timeout else 0.005)
        up = ends and random.random() < 0.5
        return {"axi_pcie_end.up_o": up, "rst_pcie_ni": up or not ends}

    def diagram(w):
        nonlocal down_for
        paths(w)
        w["axi_pcie_end.rst_ni"], w["axi_kernel_end.rst_ni"] = "rst_pcie_ni", "rst_memory_ni"
        w["*.busy_i"], w["*.give_up_i"] = 0, down_for >= timeout
        w["write_arbiter.up_i"] = w["rst_kernel_ni"] << KERNEL | w["axi_kernel_end.up_o"] << MOVERS
        w["read_arbiter.up_i"] = ~w["write_arbiter.dropped_o"]
        down_for = (down_for + 1) * (w["rst_pcie_ni"] and not w["axi_pcie_end.up_o"])

    await Wires(dut).check(diagram, long_outages, cycles=4 * timeout)


@pytest.mark.simulators("icarus")
def test_axi_wiring(bench):
    bench.run("argot_axi_memory", {"Timeout": 120, "SyncSlip": 1}, hollow=ALL_MODULES)
