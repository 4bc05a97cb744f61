"""argot_card and argot_movers against their block diagrams."""

import cocotb
import pytest

from argot_rtl.spec import axi
from argot_rtl.spec.card import DMA_VECTOR, FROM_ADAPTER, JOB_VECTOR, MSI_STATE, TO_ADAPTER
from argot_rtl.spec.pcie import FUNCTION_STATE, REQUEST_BEAT
from argot_rtl.spec.shell import PCIE
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires

PCIE_IN, PCIE_OUT = PCIE.layouts


def with_prefix(w, struct, layout, prefix, inner):
    """Join the fields whose names begin with `prefix` to the ports that have the rest."""
    for name in (each.name for each in layout.fields if each.name.startswith(prefix)):
        side = "io"[struct.endswith("_o") != ("." in struct)]
        if (port := f"{inner}{name.removeprefix(prefix)}_{side}") in w:
            w.wire(w(struct).field(layout, name), port)


class Card:
    """The diagram of argot_card. It remembers whether the present request is being dropped."""

    dropping = None

    def __call__(self, w):
        def given(name):
            return w("adapter_i").field(FROM_ADAPTER, name)

        state = FUNCTION_STATE.unpack(w[given("function_state")])
        w["*.rst_ni"] = "rst_pcie_ni"
        w["*.rst_kernel_ni"] = w["shell_rst_kernel_no"] = "function_reset.rst_kernel_no"
        w["job_msi.rst_pcie_ni"] = w["shell_rst_pcie_no"] = "function_reset.rst_pcie_no"
        w["function_reset.rst_kernel_ni"] = w["rst_kernel_ni"] and w["rst_memory_ni"]
        w["function_reset.resetting_i"] = state["resetting"]
        w[w("adapter_o").field(TO_ADAPTER, "reset_done")] = "function_reset.done_o"

        w["movers.function_i"], w["movers.read_credits_i"] = map(
            given, ("function_state", "read_credits")
        )
        w["movers.completion_data_i"] = given("completion")
        w["movers.completion_valid_i"] = given("completion_valid")
        w.join("movers.memory", "memory.movers")
        w.join("memory.kernel", "shell_memory")
        w.join("memory.memory", "memory")
        w["movers.shell_i"], w["shell_pcie_o"] = "shell_pcie_i", "movers.shell_o"
        self.requests(w, state, w[given("request_ready")])
        self.registers(w, given)
        self.interrupts(w, state, MSI_STATE.unpack(w[given("msi")]))

    def requests(self, w, state, ready):
        """Drop the whole of a request that begins while the function may not master the bus."""
        beat, valid = w("movers.request_data_o"), w["movers.request_valid_o"]
        first = w[beat.field(REQUEST_BEAT, "first")]
        drop = (state["resetting"] or not state["bus_master"]) if first else self.dropping
        sent = w("adapter_o").field(TO_ADAPTER, "request_valid")
        w[w("adapter_o").field(TO_ADAPTER, "request")] = beat
        w[sent] = None if drop is None else valid and not drop
        w["movers.request_ready_i"] = None if drop is None else ready or (valid and drop)
        if valid and w["movers.request_ready_i"]:
            self.dropping = drop

    def registers(self, w, given):
        w["bars.request_data_i"] = given("bar_request")
        w[w("adapter_o").field(TO_ADAPTER, "bar_answer")] = "bars.answer_data_o"
        for struct, layout in ("adapter_i", FROM_ADAPTER), ("adapter_o", TO_ADAPTER):
            with_prefix(w, struct, layout, "bar_", "bars.")
        for struct, layout in ("shell_pcie_i", PCIE_OUT), ("shell_pcie_o", PCIE_IN):
            with_prefix(w, struct, layout, "dma_reg_", "bars.dma_")
            with_prefix(w, struct, layout, "report_", "job_msi.report_")
        w.join("bars.control", "control.lite")
        w.join("control.control", "shell_control")

    def interrupts(self, w, state, msi):
        """With several vectors the lowest bit of the data names one. Else both use the same."""

        def data(vector):
            return msi["data"] & ~1 | vector if msi["several"] else msi["data"]

        for name, value in (msi | {"data": data(DMA_VECTOR)}).items():
            if name in ("enable", "address", "data"):
                w[w("shell_pcie_o").field(PCIE_IN, f"msi_{name}")] = value
        w["job_msi.irq_i"] = "shell_irq_i"
        w["job_msi.allowed_i"] = msi["enable"] and state["bus_master"]
        w["job_msi.msi_address_i"], w["job_msi.msi_data_i"] = msi["address"], data(JOB_VECTOR)
        for struct, layout in ("movers.shell_i", PCIE_OUT), ("movers.shell_o", PCIE_IN):
            with_prefix(w, struct, layout, "report_", "job_msi.")


def movers(w):
    function = FUNCTION_STATE.unpack(w.before("function_i"))
    w["*.function_i"], w["shell_o"] = w.before("function_i"), 0
    w["requests.may_send_i"] = function["bus_master"] and not function["resetting"]
    idle = all(w.before(f"{name}.idle_o") for name in ("read", "write", "requests"))
    w["idle_o"] = idle or not w.before("rst_ni")
    w[w("memory_o").field(axi.NARROW_REQUEST, "rready")] = 1
    w.join("requests.request_", "request_")
    for index, way in enumerate(("read", "write")):
        for struct, layout in ("shell_i", PCIE_OUT), ("shell_o", PCIE_IN):
            with_prefix(w, struct, layout, f"{way}_mover_", f"{way}.")
            with_prefix(w, struct, layout, "report_", "requests.report_")
        w.spread("memory_o", axi.NARROW_REQUEST, f"{way}.")
        w.spread("memory_i", axi.NARROW_RESPONSE, f"{way}.")
        w.join(f"{way}.request_", f"requests.{way}_")
        table = {"write": w("read.table_write_o")[index], "writedata": "read.table_writedata_o"}
        for name, value in (table | {"burstcount": 1}).items():
            w[w("shell_o").field(PCIE_IN, f"{way}_table_{name}")] = value
        waits = w[w("shell_i").field(PCIE_OUT, f"{way}_table_waitrequest")]
        w[w("read.table_waitrequest_i")[index]] = waits and not function["resetting"]


@cocotb.test(timeout_time=1, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    await Wires(dut).check(Card() if dut._name == "argot_card" else movers)


@pytest.mark.simulators("icarus")
@pytest.mark.parametrize("name", ["card", "movers"])
def test_pcie_wiring(bench, name):
    bench.run(f"argot_{name}", hollow=ALL_MODULES)
