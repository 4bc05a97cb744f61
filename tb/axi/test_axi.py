"""The AXI ports, under cocotbext-axi's masters, with its RAM and with our unkind one."""

from pathlib import Path

import pytest

from argot_rtl.cosim.design import RTL, Design
from tb.axi.control_cases import *  # noqa: F403
from tb.axi.memory_cases import *  # noqa: F403
from tb.formal.catalogue import Edit
from tb.support.runner import Simulation

BENCH, PARAMETERS = "argot_axi_bench", {"Timeout": 120}
NAIVE = {
    "reads_do_not_wait": Edit(
        "argot_axi_bridge", " && !(write_unanswered && first_held == sent_q)", ""
    ),
    "writes_do_not_wait": Edit("argot_axi_bridge", " && conflicts == '0", ""),
}


def test_axi(bench):
    bench.run(BENCH, PARAMETERS)


@pytest.mark.rules
@pytest.mark.parametrize("pattern", ["after_the_timeout.*clock", "new_bursts_after_the_timeout"])
def test_the_default_timeout(bench, pattern):
    bench.run(BENCH, {"Timeout": 1024}, only=pattern)


@pytest.mark.parametrize("name", NAIVE)
def test_the_unkind_memory_catches_a_naive_bridge(name, tmp_path):
    NAIVE[name].write(tmp_path)
    design = Design(BENCH, PARAMETERS, (RTL, Path(__file__).parent, tmp_path))
    simulation = Simulation(design, "icarus", seed=1)
    (outcome,) = simulation.run(__name__, tmp_path / "run", "keep_their_order.*unkind")
    assert "the kernel read the wrong data" in outcome.failure
