"""argot_link against its block diagram."""

import cocotb
import pytest

from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


def flags(w, name, *wires):
    """Join levels through a row of synchronisers. The first wire has the lowest bits."""
    low = 0
    for driver, load in wires:
        bits = slice(low, low := low + w(driver).width)
        w[w(f"{name}.d_i")[bits]], w[load] = driver, w(f"{name}.q_o")[bits]


def diagram(w):
    for end, domain in ("in", "kernel"), ("out", "link"):
        w.join(f"tx_crossing.{end}_", f"link_resets.{domain}_")
    for end, domain in ("in", "link"), ("out", "kernel"):
        w.join(f"rx_crossing.{end}_", f"link_resets.{domain}_")
    w.join("protocol.", "link_resets.link_")
    w.join("protocol.", "link_resets.")
    w["up_o"] = w["channels.up_i"] = w["watchdog.up_i"] = "link_resets.kernel_up_o"
    w["watchdog.rst_ni"] = "rst_kernel_ni"
    w["protocol.rst_ni"] = w["crc.rst_ni"] = "rst_link_ni"
    for stream in "in_", "out_":
        w.join(f"channels.{stream}", stream)
    for stream in "tx_", "rx_":
        w.join(f"crc.{stream}", stream)
    for user, crossing in (
        ("channels.tx_", "tx_crossing.in_"),
        ("protocol.in_", "tx_crossing.out_"),
        ("protocol.out_", "rx_crossing.in_"),
        ("channels.rx_", "rx_crossing.out_"),
    ):
        w.join(user, crossing)
        w.wire(w.named(user + "piece"), w.named(crossing + "data"))
    w.join("protocol.tx_", "crc.in_")
    w.join("protocol.rx_", "crc.out_")
    w["watchdog.traffic_i"] = bool(w["channels.in_ready_o"] or w["rx_crossing.out_valid_o"])
    there = ("watchdog.ping_o", "protocol.ping_i"), ("channels.xon_o", "protocol.xon_i")
    back = [(f"protocol.{name}_o", f"watchdog.{name}_i") for name in ("resent", "echo")]
    flags(w, "flags_to_link", *there)
    flags(w, "flags_to_kernel", *back, ("protocol.far_xon_o", "channels.far_xon_i"))


@cocotb.test(timeout_time=1, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    await Wires(dut).check(diagram)


@pytest.mark.simulators("icarus")
def test_link_wiring(bench):
    bench.run("argot_link", hollow=ALL_MODULES)
