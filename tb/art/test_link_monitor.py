"""argot_link_monitor: which links it blames, and which it holds in reset."""

import random

import cocotb
import pytest

from tb.support.wires import Wires

ALL = 0b111111


def mostly_healthy():
    def faults():
        return random.choice([0, 0, 1 << random.randrange(6), random.getrandbits(6)])

    return {"up_i": ALL & ~faults(), "dead_i": faults(), "start_i": random.random() < 0.2}


def rules(w):
    w["usable_o"] = w["up_i"] & ~w["dead_i"]
    awake, busy, failed = map(w.before, ("rst_ni", "busy_i", "failed_o"))
    used = sum(1 << face for face in range(6) if w.before("linked_i") >> face // 2 & 1)
    first = failed or busy * (used & ~w.before("usable_o"))
    w["failed_o"] = first if awake and not w.before("start_i") else 0
    held = 0 if busy else used & w.before("up_i") & w.before("dead_i")
    held = used if (busy and failed) or w.before("job_failed_i") else held
    w["enable_o"] = awake * (ALL & ~held)


@cocotb.test(timeout_time=5, timeout_unit="us")
async def the_first_failure_is_kept_and_only_the_jobs_links_are_reset(dut):
    await Wires(dut).check(rules, mostly_healthy, cycles=1000)


@pytest.mark.signoff("verilator")
def test_link_monitor(bench):
    bench.run("argot_link_monitor")
