"""The FFT's joining modules against their block diagrams, in every mode of a job."""

from itertools import pairwise

import cocotb
import pytest

from argot_rtl.spec import shell
from argot_rtl.spec.bitfields import Layout
from argot_rtl.spec.kernels.fft import (
    HARDWARE,
    JOB,
    LARGEST_SIZE,
    SETTINGS,
    STATUS,
    TAPS,
    FftMode,
    log2,
)
from argot_rtl.spec.link import FACES
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires

LOW_X, HIGH_X = 0, 1
ALL_SETTINGS = Layout.of_registers("settings", "", SETTINGS)


def kernel(w):
    state = shell.LINK_STATE.unpack(w.before("link_state_i"))
    usable, status = state["up"] & ~state["dead"], w("job.status_o")
    hardware = HARDWARE.pack(max_log_size=log2(LARGEST_SIZE), taps=TAPS, links=usable)
    for index, word in enumerate((status, hardware, "job.cycles_o")):
        w[w("registers.readouts_i").part(index, 3)] = word
    w["registers.locked_i"], w["irq_o"] = (status.field(STATUS, name) for name in ("busy", "done"))
    w["drain_o"], w["link_enable_o"] = 0, 2 ** len(FACES) - 1
    w["job.link_down_i"] = w["datapath.faces_o"] & ~usable != 0
    w["datapath.rst_ni"] = w["rst_ni"] and w["job.running_o"]
    w["datapath.job_i"] = w("registers.settings_o").field(ALL_SETTINGS, "job")
    w.join("datapath.in_", "port.out_")
    w.join("datapath.out_", "port.in_")
    w["job.read_valid_i"] = "port.out_valid_o"
    if not w["job.feeding_o"]:  # The job reads a beat back, which the datapath must not see.
        w["datapath.in_valid_i"], w["port.out_ready_i"] = 0, 1
    for side, layout in zip("io", shell.MEMORY.layouts, strict=True):
        w.spread(f"memory_{side}", layout, "port.memory_")


def datapath(w):
    """Follow the routes of the module's header. A part off the route must get no word."""
    job, awake = JOB.unpack(w.before("job_i")), w["rst_ni"]
    mode, faces = job["mode"], len(FACES)
    linked = [mode == FftMode.PLANE and axis < job["log_fpgas"] for axis in range(3)]
    used = {face for face in range(faces) if linked[face // 2]}
    used |= {FftMode.FILTER: {HIGH_X}, FftMode.SPECTRA: {LOW_X}}.get(mode, set())
    w["faces_o"] = sum(1 << face for face in used)
    w["send_valid_o"] = w["send_data_o"] = w["receive_ready_o"] = 0
    w["filter.taps_i"] = w("job_i").field(JOB, "taps")
    w["fft.log_fpgas_i"] = w("job_i").field(JOB, "log_fpgas")
    w["fft.transpose_i"] = mode == FftMode.PLANE

    filters = mode in (FftMode.CHANNELIZER, FftMode.FILTER)
    route = ["unpack", *["filter"] * filters, *["fft"] * (mode != FftMode.FILTER), "pack"]
    for name in "filter", "fft":
        w[f"{name}.in_valid_i"], w[f"{name}.in_data_i"], w[f"{name}.out_ready_i"] = 0, None, None
    w.join("unpack.in_", "in_")
    if mode == FftMode.SPECTRA:
        w.join("unpack.in_", "receive_", (LOW_X, faces))
        w[w("receive_ready_o")[LOW_X]] = awake and w["unpack.in_ready_o"]
    for source, sink in pairwise(route):
        w.join(f"{source}.out_", f"{sink}.in_")

    source = "pack.out_"
    for axis in range(3):
        exchange = f"axis[{axis}].exchange."
        w.join(source, exchange + "in_")
        w.join(exchange + "send_", "send_", (2 * axis, faces))
        w.join(exchange + "receive_", "receive_", (2 * axis + 1, faces))
        w[exchange + "linked_i"] = awake and linked[axis]
        w[exchange + "side_i"] = w("job_i").field(JOB, "fpga")[axis]
        source = exchange + "out_"
    w.join(source, "out_")
    w[w("send_data_o").part(HIGH_X, faces)] = "pack.out_data_o"
    if mode == FftMode.FILTER:
        w.join("pack.out_", "send_", (HIGH_X, faces))
        w["axis[0].exchange.in_valid_i"] = 0
    w["emitted_o"] = all(map(w.before, ("rst_ni", "pack.out_valid_o", "pack.out_ready_i")))
    w["exchanging_o"] = any(w.before(f"axis[{axis}].exchange.busy_o") for axis in range(3))


DIAGRAMS = {"argot_fft": kernel, "argot_fft_datapath": datapath}


@cocotb.test(timeout_time=1, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    await Wires(dut).check(DIAGRAMS[dut._name])


@pytest.mark.simulators("icarus")  # Verilator does not list the instances in a generate loop.
@pytest.mark.parametrize("name", DIAGRAMS)
def test_fft_wiring(bench, name):
    bench.run(name, hollow=ALL_MODULES)
