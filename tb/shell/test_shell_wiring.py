"""argot_shell, argot_shell_dma and argot_links against their block diagrams."""

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.link import FACES
from argot_rtl.spec.shell import LINK, LINK_STATE, MEMORY, PCIE
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


def shell(w):
    ports, abort = settings()["MemoryPorts"], w["registers.abort_o"]
    gates = [f"memory[{port}].gate." for port in range(ports)]
    quiet = all(w[gate + "quiet_o"] for gate in gates)
    w["*.rst_ni"], w["slot_rst_no"] = "rst_kernel_ni", "registers.kernel_rst_no"
    w["slot_control_o"], w["registers.kernel_i"] = "control_i", "slot_control_i"
    w["irq_o"], w["slot_drained_o"] = "slot_irq_i", quiet and not abort
    w["registers.quiet_i"] = quiet and not w["dma.busy_o"]
    w.join("dma.transfer", "slot_transfer")
    response, request = MEMORY.layouts
    for port, gate in enumerate(gates):
        w[gate + "close_i"] = abort or w["slot_drain_i"]
        for layout, source, target in (
            (request, "slot_memory_i", "memory_o"),
            (response, "memory_i", "slot_memory_o"),
        ):
            w[w(target).part(port, ports)] = w(source).part(port, ports)
            for name in source, target:
                side = "client_" if name.startswith("slot") else "memory_"
                w.spread(w(name).part(port, ports), layout, gate + side)
    if settings()["Links"]:
        w.join("links.links.", "slot_")
        w["links.links.enable_i"] = 0 if abort else "slot_link_enable_i"
        w["slot_link_state_o"] = "links.links.state_o"
    else:
        for name in "slot_link_state", "slot_send_ready", "slot_receive_data", "slot_receive_valid":
            w[f"{name}_o"] = w["link_o"] = 0


def shell_dma(w):
    for side, layout in zip("io", PCIE.layouts, strict=True):
        w.spread(f"pcie_{side}", layout, "controller.")
    w.join("transfers.", "controller.kernel_")
    w["controller.kernel_descriptor_data_i"] = "transfers.descriptor_data_o"
    w["controller.kernel_status_ready_i"] = 1
    w["transfers.rst_ni"] = "rst_kernel_ni"
    w["transfers.channel_up_i"] = w["channel_up_o"] = "controller.kernel_up_o"


def links(w):
    counts = [settings()[f"Channels{'XYZ'[face // 2]}"] for face in range(len(FACES))]
    for face in range(len(FACES)):
        link, share = f"face[{face}].link.", (sum(counts[:face]), sum(counts))
        w.join(link + "in_", "send_", share)
        w.join(link + "out_", "receive_", share)
        w[link + "rst_kernel_ni"] = w["rst_kernel_ni"] and w[w("enable_i")[face]]
        structs = zip(("link_i", "link_o", "state_o"), (*LINK.layouts, LINK_STATE), strict=True)
        for struct, layout in structs:
            for field in layout.fields:
                own = w(struct).field(layout, field.name).part(face, len(FACES))
                w.wire(own, w.named(link + field.name))


@cocotb.test(timeout_time=1, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    await Wires(dut).check(globals()[dut._name.removeprefix("argot_")])


CHANNELS = {"ChannelsX": 1, "ChannelsY": 3, "ChannelsZ": 2}
CASES = {
    "shell": ("argot_shell", {"MemoryPorts": 2, "Links": 1, **CHANNELS}),
    "no-links": ("argot_shell", {"MemoryPorts": 1, "Links": 0}),
    "dma": ("argot_shell_dma", {}),
    "links": ("argot_links", CHANNELS),
}


@pytest.mark.simulators("icarus")
@pytest.mark.parametrize("name", CASES)
def test_shell_wiring(bench, name):
    bench.run(*CASES[name], hollow=ALL_MODULES)
