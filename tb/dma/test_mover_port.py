"""argot_dma_mover_port: the ready latency, a fetch before data, and each kind of status."""

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.dma import MOVER_STATUS
from tb.support.wires import Wires


def rules(w):
    awake, delay = w.before("rst_ni"), settings()["ReadyLatency"] - 1
    ready = w.before("descriptor_ready_i", delay) if delay else w["descriptor_ready_i"]
    ready &= all(w.before("rst_ni", cycles + 1) for cycles in range(delay)) and not w["hold_i"]
    w["fetch_ready_o"], w["in_ready_o"] = ready, ready and not w["fetch_valid_i"]
    w["issue_o"] = ready and (w["fetch_valid_i"] or w["in_valid_i"])
    taken = "fetch_data_i" if w.before("fetch_valid_i") else "in_data_i"
    w["descriptor_valid_o"] = awake and w.before("issue_o")
    w["descriptor_data_o"] = awake * w.before(taken if w.before("issue_o") else "descriptor_data_o")

    status, came = MOVER_STATUS.unpack(w.before("status_data_i")), w.before("status_valid_i")
    named = status["done"] or bool(settings()["MoverErrors"] and status["error"])
    w["complete_valid_o"], w["dropped_o"] = awake and came and named, awake and came and not named
    w["complete_tag_o"], w["complete_error_o"] = (
        status["id"],
        status["error"] * (1 - status["done"]),
    )


@cocotb.test(timeout_time=5, timeout_unit="us")
async def descriptors_and_statuses_take_one_cycle(dut):
    await Wires(dut).check(rules, cycles=600)


@pytest.mark.simulators("icarus")
@pytest.mark.parametrize(("latency", "errors"), [(1, 0), (3, 1)])
def test_mover_port(bench, latency, errors):
    bench.run("argot_dma_mover_port", {"ReadyLatency": latency, "MoverErrors": errors})
