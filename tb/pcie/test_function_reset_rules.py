"""argot_function_reset with hollow synchronizers: the request to the kernel, and its echo."""

import cocotb
import pytest

from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


def rules(w):
    """Either reset raises the request, even as its echo comes. Only the echo lowers it."""
    w["rst_pcie_no"], w["done_o"] = w["rst_pcie_ni"] and not w["resetting_i"], None
    unanswered = w.before("flr_request.d_i") and not w.before("flr_echo.q_o")
    w["flr_request.d_i"] = unanswered or not w.before("rst_pcie_no")
    w["flr_echo.d_i"] = w.before("flr_request.q_o")
    w["rst_kernel_no"] = w["rst_kernel_ni"] and not w["flr_request.q_o"]


@cocotb.test(timeout_time=10, timeout_unit="us")
async def the_kernels_reset_is_asked_for_until_it_is_echoed(dut):
    await Wires(dut).check(rules)


@pytest.mark.rules
def test_function_reset_rules(bench):
    bench.run("argot_function_reset", {"SyncSlip": 1}, hollow=ALL_MODULES)
