"""argot_axi_memory and its read arbiter against their block diagrams."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec import axi
from argot_rtl.spec.memory import BEAT_OFFSET_WIDTH
from tb.support.draws import chance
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

    def outages():
        return {"axi_pcie_end.up_o": chance(0.07), "rst_pcie_ni": chance(0.95)}

    def diagram(w):
        nonlocal down_for
        paths(w)
        w["axi_pcie_end.rst_ni"], w["axi_kernel_end.rst_ni"] = "rst_pcie_ni", "rst_memory_ni"
        w["*.busy_i"], w["*.give_up_i"] = 0, down_for >= timeout
        w["write_arbiter.up_i"] = w["rst_kernel_ni"] << KERNEL | w["axi_kernel_end.up_o"] << MOVERS
        w["read_arbiter.up_i"] = ~w["write_arbiter.dropped_o"]
        down_for = (down_for + 1) * (w["rst_pcie_ni"] and not w["axi_pcie_end.up_o"])

    await Wires(dut).check(diagram, outages, cycles=400)


@cocotb.test(timeout_time=5, timeout_unit="us")
async def a_granted_read_is_passed_on_and_its_data_goes_to_its_owner(dut):
    def one_grant():
        return {"turns.grant_o": random.randrange(3)}

    def diagram(w):
        owner, shown = w["turns.owner_o"], w["turns.owner_valid_o"]
        dropped = w[w("turns.dropped_o")[owner]]
        w["turns.request_i"], w["client_arready_o"] = "client_arvalid_i", "turns.grant_o"
        w["turns.free_i"] = not w["arvalid_o"] or w["arready_i"]
        w["rready_o"] = shown and (dropped or w[w("client_rready_i")[owner]])
        w["client_rvalid_o"] = (w["rvalid_i"] and shown and not dropped) << owner
        w["turns.finish_i"] = w["rvalid_i"] and w["rready_o"] and w["rlast_i"]
        granted = w.before("turns.grant_o")
        w["arvalid_o"] = w.before("rst_ni") and (granted != 0 or not w.before("turns.free_i"))
        for name in "araddr", "arlen":
            source = w(f"client_{name}_i").part(granted - 1, 2) if granted else f"{name}_o"
            w[f"{name}_o"] = w.before(source)

    await Wires(dut).check(diagram, one_grant)


@pytest.mark.simulators("icarus")
def test_axi_wiring(bench):
    parameters = {"Timeout": 7, "SyncSlip": 1}
    bench.run("argot_axi_memory", parameters, only="diagram", hollow=ALL_MODULES)


@pytest.mark.simulators("icarus")
def test_read_arbiter_wiring(bench):
    bench.run("argot_axi_read_arbiter", only="granted", hollow=ALL_MODULES)
