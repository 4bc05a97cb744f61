"""argot_job_msi with hollow synchronizers: when an MSI takes the port, and every bit of it."""

import cocotb
import pytest

from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


class Interrupt:
    """The level that crosses from the kernel, and whether its MSI is owed or on the port."""

    level, announced, sending, sent = 0, False, False, 0

    def rules(self, w):
        arrived = w["irq_level.q_o"]
        w["irq_level.d_i"], w["irq_echo.d_i"] = self.level, w.before("irq_level.q_o")
        w["address_o"] = "msi_address_i" if self.sending else "report_address_i"
        w["writedata_o"] = "msi_data_i" if self.sending else "report_writedata_i"
        w["write_o"] = self.sending or w["report_write_i"]
        w["report_waitrequest_o"] = self.sending or w["waitrequest_i"]

        if w["irq_echo.q_o"] == self.level:
            self.level = w["irq_i"]
        self.level &= w["rst_kernel_ni"]
        port_is_taken = self.sending or (w["report_write_i"] and w["waitrequest_i"])
        starts = arrived and w["allowed_i"] and not (self.announced or port_is_taken)
        self.sending = w["rst_pcie_ni"] and (starts or (self.sending and w["waitrequest_i"]))
        self.announced = w["rst_pcie_ni"] and arrived and (starts or self.announced)
        self.sent += starts


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_rise_of_the_level_is_one_msi_between_two_reports(dut):
    interrupt = Interrupt()
    await Wires(dut).check(interrupt.rules, cycles=1500)
    assert interrupt.sent > 20


@pytest.mark.rules
def test_job_msi_rules(bench):
    bench.run("argot_job_msi", {"SyncSlip": 1}, hollow=ALL_MODULES)
