"""argot_art against its block diagram. No setting or count may lose a bit on its way."""

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec import shell
from argot_rtl.spec.memory import BEAT_BYTES
from argot_rtl.spec.registers import JOB, LINKS, TORUS
from argot_rtl.spec.shell import LINK_STATE, TRANSFER_REQUEST, TRANSFER_RESPONSE
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires
from tb.top.rig import CONFIG


def ports(w):
    count = settings()["MemoryPorts"]
    for side, control, memory in zip(
        "io", shell.CONTROL.layouts, shell.MEMORY.layouts, strict=True
    ):
        w.spread(f"control_{side}", control, "registers.control_")
        for port in range(count):
            w.spread(w(f"memory_{side}").part(port, count), memory, "sweep.memory_", (port, count))
    w.spread("transfer_o", TRANSFER_REQUEST, "job.transfer_")
    w.spread("transfer_i", TRANSFER_RESPONSE, "job.transfer_")
    w.join("send_", "sweep.sent_")
    w.join("receive_", "sweep.received_")
    w["irq_o"] = "job.done_o"
    w["registers.settling_i"] = w("transfer_i").field(TRANSFER_RESPONSE, "settling")
    w["counters.resend_i"] = w("link_state_i").field(LINK_STATE, "resend")


def job_and_sweep(w):
    job, beat = w("registers.job_o"), BEAT_BYTES.bit_length() - 1
    w["*.busy_i"], w["registers.done_i"] = "job.busy_o", "job.done_o"
    w["sweep.start_i"] = "job.sweep_start_o"
    w["sweep.cells_i"] = job.field(JOB, "board_cells")[beat:]
    w["sweep.table_i"] = job.field(JOB, "board_table")[beat:]
    w["sweep.directions_i"] = job.field(JOB, "directions")
    for index, axis in enumerate("xyz"):
        w[w("sweep.mesh_i").part(index, 3)] = job.field(JOB, f"mesh_{axis}")
    w["*.linked_i"] = job.field(JOB, "torus").field(TORUS, "linked")
    w["sweep.ends_i"] = job.field(JOB, "torus").field(TORUS, "ends")

    # A sweep counts as busy until the memory's ports are drained, and is then reset.
    def drained(cycles):
        return w.before("rst_ni", cycles) and w.before("drained_i", cycles)

    active = w.before("job.sweep_start_o") or w.before("sweep.busy_o")
    busy = w.before("rst_ni") and (active or (w.before("job.sweep_busy_i") and not drained(2)))
    w["job.sweep_busy_i"] = w["counters.sweeping_i"] = busy
    w["sweep.rst_ni"] = w["rst_ni"] and not drained(1)
    return busy and not w["sweep.busy_o"]


def links(w):
    """Return whether a failed link asks for a drain."""
    if not settings()["Links"]:
        w["job.link_failed_i"] = w["sweep.linked_i"] != 0
        w["link_enable_o"] = w["registers.links_i"] = 0
        return False
    usable, failed = w["links.monitor.usable_o"], w["links.monitor.failed_o"]
    w["registers.links_i"] = LINKS.pack(up=usable, failed=failed, fitted=1)
    w["link_enable_o"] = "links.monitor.enable_o"
    w.spread("link_state_i", LINK_STATE, "links.monitor.")
    w["links.monitor.job_failed_i"] = w["job.done_o"] and w["job.error_o"] != 0
    w["job.link_failed_i"] = w["job.busy_o"] and failed != 0
    return w["job.link_failed_i"]


@cocotb.test(timeout_time=1, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    def diagram(w):
        ports(w)
        w["drain_o"] = job_and_sweep(w) | links(w)

    await Wires(dut).check(diagram)


@pytest.mark.simulators("icarus")
@pytest.mark.parametrize(("links", "ports"), [(0, 1), (1, 2)])
def test_art_wiring(bench, links, ports):
    parameters = CONFIG.parameters | {"Links": links, "MemoryPorts": ports, "Bands": 2 * links + 1}
    bench.run("argot_art", parameters, hollow=ALL_MODULES)
