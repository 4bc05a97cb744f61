"""argot_planner on jobs of every size, whose regions lie on the edges of what is allowed."""

import random
from collections import Counter

import cocotb
import pytest
from cocotb.triggers import FallingEdge, RisingEdge

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.configs import Config
from argot_rtl.spec.memory import ADDRESS_WIDTH, BEAT_BYTES
from argot_rtl.spec.records import DIRECTIONS_WIDTH, MESH_WIDTH, OCTANTS, PLAN
from argot_rtl.spec.registers import JOB, JobError
from tb.art.plans import error_of, plan_of
from tb.support.signals import pulse, start
from tb.support.stimulus import any_size, config_of, packed

WINDOW, JOBS = 2**ADDRESS_WIDTH, 500


def a_job(config):
    """Return a job whose regions touch each other or the window's end, or miss that by a beat."""
    sides = [any_size(MESH_WIDTH), any_size(MESH_WIDTH), any_size(8)]
    job = {f"mesh_{axis}": side for axis, side in zip("xyz", random.sample(sides, 3), strict=True)}
    most = any_size(DIRECTIONS_WIDTH)
    counts = [random.randint(1, most) for _ in range(OCTANTS)]
    beats = sum(counts) + random.choice([0, *[1] * 4, *(any_size(24) for _ in range(4))])
    job |= {"directions": packed(counts, 32), "table_bytes": BEAT_BYTES * beats, "board_rays": 0}
    job |= {f"gpu_{name}": random.getrandbits(62) << 2 for name in ("cells", "table", "result")}
    sizes = plan_of(config, job)[1]
    end = random.choice([WINDOW, BEAT_BYTES * random.randrange(WINDOW // BEAT_BYTES)])
    for name in random.sample(list(sizes), 3):
        end += BEAT_BYTES * random.choice([1, *[0] * 6, -any_size(30)]) - sizes[name]
        job[name] = end % 2**64
    if random.random() < 0.25:
        name = random.choice(list(job))
        job[name] ^= 1 << random.randrange(JOB.span(name)[1])
    return job


def one_bit_changed(config):
    """Yield a good job with each bit of its settings changed in turn."""
    while error_of(config, job := a_job(config), WINDOW):
        pass
    for name in job:
        for bit in range(2 if name.startswith("gpu_") else JOB.span(name)[1]):
            yield job | {name: job[name] ^ 1 << bit}


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def the_plan_and_the_verdict_are_those_of_the_model(dut):
    config, seen, dut.start_i.value = config_of(settings()), Counter(), 0
    await start(dut)
    for job in *(a_job(config) for _ in range(JOBS)), *one_bit_changed(config):
        dut.job_i.value = JOB.pack(**job)
        await pulse(dut.clk_i, dut.start_i)
        await RisingEdge(dut.done_o)
        await FallingEdge(dut.clk_i)
        seen[error := error_of(config, job, WINDOW)] += 1
        assert JobError(int(dut.error_o.value)) is error, job
        if error is JobError.NONE:
            plan, sizes, _ = plan_of(config, job)
            assert PLAN.unpack(int(dut.plan_o.value)) == plan, job
            assert dut.cells_dwords_o.value == sizes["board_cells"] // 4, job
    assert min(seen[JobError.NONE], seen[JobError.BOARD_RANGE]) > JOBS // 10


@pytest.mark.signoff("verilator")
def test_planner(bench):
    config = Config(pes=(3, 1, 2), side=4, bands=5)
    bench.run("argot_planner", config.parameters | {"WindowBytes": f"64'h{WINDOW:X}"})
