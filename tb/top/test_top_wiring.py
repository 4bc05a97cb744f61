"""The generated tops against their block diagram, which follows from the names of the ports.

Whole jobs leave many of these bits still, such as the high bits of an address.
"""

import cocotb
import pytest

from argot_rtl.spec import axi, shell
from argot_rtl.spec.generate import TOPS
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires
from tb.top.rig import CONFIG

BY_NAME = {top.name: top for top in TOPS}
WITHOUT_LINKS = (
    "slot_link_enable_i",
    "slot_send_data_i",
    "slot_send_valid_i",
    "slot_receive_ready_i",
)


def bus(w, inner, layouts, prefix):
    """Join the top's ports to the fields of two structs, or of a pair for each memory port."""
    for side, layout in zip("io", layouts, strict=True):
        structs = w(f"{inner}_{side}")
        count = structs.width // layout.width
        for index in range(count):
            w.spread(structs.part(index, count), layout, prefix, (index, count))


def card(w, top):
    w.join("shell.", "card.shell_")
    bus(w, "card.memory", (axi.MEMORY_RESPONSE, axi.MEMORY_REQUEST), "memory_")
    bus(w, "adapter.hard_ip", top.hard_ip.bus.layouts, "")
    w["adapter.rst_ni"] = "rst_pcie_ni"
    w["adapter.card_i"], w["card.adapter_i"] = "card.adapter_o", "adapter.card_o"


@cocotb.test(timeout_time=1, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    def diagram(w):
        for name in "memory_error_i", "rst_link_ni", "link_i", *WITHOUT_LINKS:
            w[f"shell.{name}"] = 0
        w.join("kernel.", "shell.slot_")
        if top.has_links:
            bus(w, "shell.link", shell.LINK.layouts, "link_")
            w["shell.rst_link_ni"] = "rst_link_ni"
        if "card.adapter_i" in w:
            card(w, top)
        else:
            w["irq_o"] = "shell.irq_o"
            bus(w, "shell.pcie", shell.PCIE.layouts, "")
            bus(w, "shell.control", shell.CONTROL.layouts, "control_")
            bus(w, "shell.memory", shell.MEMORY.layouts, "memory_")

    top = BY_NAME[dut._name]
    await Wires(dut).check(diagram)


@pytest.mark.signoff("verilator")
@pytest.mark.parametrize("name", BY_NAME)
def test_top_wiring(bench, name):
    parameters = CONFIG.parameters if BY_NAME[name].kernel == "argot_art" else {}
    parameters |= {"MemoryPorts": 2} if BY_NAME[name].several_ports else {}
    bench.run(name, parameters, hollow=ALL_MODULES)
