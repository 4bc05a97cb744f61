"""argot_axi_control, with FIFOs and handshakes that do anything in any cycle."""

import random
from enum import Enum

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.axi import LITE_REQUEST, LITE_RESPONSE, AxiResp
from argot_rtl.spec.shell import CONTROL
from tb.axi.rules import expect
from tb.support.draws import chance
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires, random_word

REQUEST, RESPONSE = CONTROL.layouts
ALL_STROBES = 0b1111
Step = Enum("Step", "IDLE SEND WAIT ANSWER")


def split(request):
    """Return the address, the data and the write flag of an access in the request FIFO."""
    return request[33:], request[1:33], request[0]


def kernel_side(w):
    """Each request is an access at once. A write is answered in the next cycle."""
    address, data, writes = split(w("axi_request_fifo.out_data_o"))
    write, read = (w["axi_request_fifo.out_valid_o"] and w[writes] == kind for kind in (1, 0))
    expect(w, "control_o", REQUEST, address=address, writedata=data, write=write, read=read)
    answer, wrote = (
        RESPONSE.unpack(w["control_i"]),
        w.before(w("control_o").field(REQUEST, "write")),
    )
    w["axi_answer_fifo.in_data_i"] = answer["readdata"]
    w["axi_answer_fifo.in_valid_i"] = answer["readdatavalid"] or wrote
    w["axi_kernel_end.rst_ni"], w["*.busy_i"], w["*.out_ready_i"] = "rst_kernel_ni", 0, 1
    for fifo, source, sink in ("request", "pcie", "kernel"), ("answer", "kernel", "pcie"):
        w.join(f"axi_{fifo}_fifo.in_", f"axi_{source}_end.")
        w.join(f"axi_{fifo}_fifo.out_", f"axi_{sink}_end.")


class Access:
    """The latest access. It counts as failed until the kernel's side has answered it."""

    def __init__(self):
        self.address = self.data = None
        self.age, self.timeout, self.at_the_timeout = 0, settings()["Timeout"], set()
        self.reset()

    def reset(self):
        self.step, self.writes, self.response = Step.IDLE, False, AxiResp.OKAY

    def stimulus(self):
        strobes = ALL_STROBES ^ chance(0.25) << random.randrange(4)
        eagerness = 0.5 if self.age >= self.timeout else 0.15
        return {
            "rst_pcie_ni": chance(0.97),
            "lite_i": random_word(LITE_REQUEST, wstrb=strobes, awvalid=chance(0.8)),
            "axi_pcie_end.up_o": chance(0.9),
            "axi_request_fifo.in_ready_o": chance(eagerness),
            "axi_answer_fifo.out_valid_o": chance(eagerness),
        }

    def rules(self, w):
        kernel_side(w)
        host, overdue = LITE_REQUEST.unpack(w["lite_i"]), self.age >= self.timeout
        offers = {True: host["awvalid"] and host["wvalid"], False: host["arvalid"]}
        turns = [writes for writes in (not self.writes, self.writes) if offers[writes]]
        taken = turns[0] if turns and self.step == Step.IDLE else None
        expect(
            w,
            "lite_o",
            LITE_RESPONSE,
            awready=taken is True,
            wready=taken is True,
            arready=taken is False,
            bvalid=self.step == Step.ANSWER and self.writes,
            rvalid=self.step == Step.ANSWER and not self.writes,
            bresp=self.response,
            rresp=self.response,
            rdata=self.data,
        )
        address, data, writes = split(w("axi_request_fifo.in_data_i"))
        w[address], w[data], w[writes] = self.address, self.data, self.writes
        w["axi_request_fifo.in_valid_i"] = self.step == Step.SEND and not overdue
        w["axi_pcie_end.rst_ni"] = w["rst_pcie_ni"] and not (self.step == Step.WAIT and overdue)

        self.age += 1
        if taken is None:
            self.advance(w, host, overdue)
        else:
            self.accept(host, taken)
        if not w["rst_pcie_ni"]:
            self.reset()

    def accept(self, host, writes):
        self.address, self.data = (host["awaddr"], host["wdata"]) if writes else (host["araddr"], 0)
        self.writes, self.response, self.age = writes, AxiResp.SLVERR, 0
        self.step = Step.ANSWER if writes and host["wstrb"] != ALL_STROBES else Step.SEND

    def advance(self, w, host, overdue):
        if overdue:
            self.at_the_timeout.add(self.step)
        match self.step:
            case Step.WAIT if w["axi_answer_fifo.out_valid_o"]:
                self.step, self.response = Step.ANSWER, AxiResp.OKAY
                self.data = self.data if self.writes else w["axi_answer_fifo.out_data_o"]
            case Step.SEND | Step.WAIT if overdue:
                self.step = Step.ANSWER
            case Step.WAIT if not w["axi_pcie_end.up_o"]:
                self.step = Step.ANSWER
            case Step.SEND if w["axi_request_fifo.in_ready_o"]:
                self.step = Step.WAIT
            case Step.ANSWER if host["bready" if self.writes else "rready"]:
                self.step = Step.IDLE


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_access_is_sent_once_and_answered_by_the_timeout(dut):
    access = Access()
    await Wires(dut).check(access.rules, access.stimulus, cycles=1800)
    assert access.at_the_timeout >= {Step.SEND, Step.WAIT}


@pytest.mark.rules
def test_control(bench):
    bench.run("argot_axi_control", {"Timeout": 7}, hollow=ALL_MODULES)
