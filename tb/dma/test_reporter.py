"""argot_dma_reporter: the modules take turns, and a batch's last status is followed by an MSI."""

import cocotb
import pytest

from argot_rtl.spec.dma import DWORD_BYTES, ERROR_WIDTH, TABLE_ID, TABLE_STATUS, Direction
from tb.dma.draws import ADDRESS_WIDTH, address_before_a_carry, error_code
from tb.support.draws import resets
from tb.support.stimulus import packed
from tb.support.wires import Wires


class Reporter:
    """Each write that ends leaves the MSI on the bus. `write_o` stays high only if it is due."""

    def __init__(self):
        self.awake, self.seen = resets(calm=700), set()
        self.reset()

    def reset(self):
        self.turns, self.bus = list(Direction), (0, 0)
        self.writing = self.interrupts = False

    def stimulus(self):
        return {
            "rst_ni": next(self.awake),
            "table_base_i": packed([address_before_a_carry() for _ in Direction], ADDRESS_WIDTH),
            "report_error_i": packed([error_code(0.6) for _ in Direction], ERROR_WIDTH),
        }

    def rules(self, w):
        asking = [way for way in self.turns if w["report_valid_i"] >> way & 1 and not self.writing]
        w["report_ready_o"] = 1 << asking[0] if asking else 0
        w["write_o"], (w["address_o"], w["writedata_o"]) = self.writing, self.bus

        if not w["rst_ni"]:
            self.reset()
        elif asking:
            self.report(w, asking[0])
        elif self.writing and not w["waitrequest_i"]:
            self.seen.add((self.interrupts, w["msi_enable_i"]))
            self.bus = w["msi_address_i"], w["msi_data_i"]
            self.writing, self.interrupts = self.interrupts and w["msi_enable_i"], False

    def report(self, w, way):
        ports = "table_base_i", "report_id_i", "report_error_i"
        base, identifier, error = (w[w(name).part(way, len(Direction))] for name in ports)
        report = TABLE_ID.unpack(identifier)
        self.bus = base + DWORD_BYTES * report["id"], TABLE_STATUS.pack(done=not error, error=error)
        self.writing, self.interrupts, self.turns = True, report["last"], [1 - way, way]


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_report_becomes_a_status_dword_and_perhaps_an_msi(dut):
    reporter = Reporter()
    await Wires(dut, hollow=False).check(reporter.rules, reporter.stimulus, cycles=3000)
    assert len(reporter.seen) == 4


@pytest.mark.rules
def test_reporter(bench):
    bench.run("argot_dma_reporter")
