"""argot_job and its planner: the order of the steps, and every way in which a job can fail."""

import itertools
import random

import cocotb
from cocotb.triggers import ClockCycles, RisingEdge

from argot_rtl.planning.footprint import footprint, octant_sizes
from argot_rtl.spec.configs import Config
from argot_rtl.spec.dma import DmaError
from argot_rtl.spec.records import PLAN
from argot_rtl.spec.registers import JOB, JobError
from tb.art.plans import plan_of
from tb.support.signals import pulse, start
from tb.support.stimulus import packed

CONFIG = Config(pes=(3, 1, 2), side=4, bands=5)
SHAPE, NSIDE = (25, 9, 9), 2  # 3 × 3 × 2 blocks
SIZE = footprint(CONFIG, SHAPE, NSIDE)
WINDOW = 0x10_0000_0000
CELLS, TABLE, RAYS = 0x100_0000, 0x200_0000, 0x300_0000
PCIE = "gpu_cells", "gpu_table", "gpu_result"
MESH = "mesh_x", "mesh_y", "mesh_z"


def octants(**changes):
    counts = [changes.get(f"n{i}", count) for i, count in enumerate(octant_sizes(NSIDE))]
    return {"directions": packed(counts, 32)}


def mesh(*shape):
    return dict(zip(MESH, shape, strict=True))


GOOD = {
    "gpu_cells": 0xAAAA_0000_1000,
    "gpu_table": 0xBBBB_0000_2004,
    "gpu_result": 0xCCCC_0000_3008,
    "board_cells": CELLS,
    "board_table": TABLE,
    "board_rays": RAYS,
    "table_bytes": SIZE.table,
    **octants(),
    **mesh(*SHAPE),
}
REGIONS = {"board_cells": SIZE.cells, "board_table": SIZE.table, "board_rays": SIZE.rays}
ROOMY = {"board_table": 0, "board_rays": CELLS, "board_cells": WINDOW // 2}
# Each limit has one case just inside it, and one just outside.
CASES = [
    (mesh(1, 1, 1) | {"board_rays": CELLS + 64}, JobError.NONE),  # an empty ray buffer
    *((mesh(1, 1, 1) | ROOMY | {name: 2**16 - 1}, JobError.NONE) for name in MESH),
    *(({name: cells}, JobError.MESH_SIZE) for name in MESH for cells in (0, 2**16, 2**31 + 1)),
    *((octants(**{f"n{i}": 0}), JobError.DIRECTIONS) for i in range(8)),
    (octants(n3=2**20 + 1), JobError.DIRECTIONS),
    ({"table_bytes": 64 * 48}, JobError.DIRECTIONS),
    ({"table_bytes": 64 * 49}, JobError.NONE),
    *(({name: GOOD[name] + 32}, JobError.ALIGNMENT) for name in (*REGIONS, "table_bytes")),
    *(({name: GOOD[name] + odd}, JobError.ALIGNMENT) for name in PCIE for odd in (1, 2)),
    *(({name: WINDOW - size}, JobError.NONE) for name, size in REGIONS.items()),
    *(({name: WINDOW - size + 64}, JobError.BOARD_RANGE) for name, size in REGIONS.items()),
    *(({name: 2**64 - 64}, JobError.BOARD_RANGE) for name in REGIONS),
    *(
        ({second: GOOD[first] + REGIONS[first] - overlap}, error)
        for first, second in itertools.permutations(REGIONS, 2)
        for overlap, error in ((0, JobError.NONE), (64, JobError.BOARD_RANGE))
    ),
    (mesh(600, 600, 592) | ROOMY, JobError.NONE),
    (mesh(600, 600, 600) | ROOMY, JobError.BOARD_RANGE),  # over 2**32 dwords
    (mesh(*[2**16 - 1] * 3) | ROOMY, JobError.BOARD_RANGE),
]


def steps_of(job):
    cells, table = job["board_cells"], job["board_table"]
    dwords = footprint(CONFIG, [job[name] for name in MESH], NSIDE).cells // 4
    return [
        (True, job["gpu_cells"], cells, dwords),
        (True, job["gpu_table"], table, job["table_bytes"] // 4),
        "sweep",
        (False, job["gpu_result"], cells, dwords),
    ]


async def run(
    dut, job, failing_step=None, staged=False, link_fails_after=None, error=DmaError.MISALIGNED
):
    """Run a job, acting as a slow shell and a slow sweep. Return the steps that it asked for."""
    dut.link_failed_i.value = 0
    dut.job_i.value = JOB.pack(**job)
    dut.staged_i.value = staged
    await pulse(dut.clk_i, dut.start_i)
    dut.staged_i.value = not staged
    steps, sweep_left, transfer_left = [], 0, 0
    while True:
        dut.transfer_ready_i.value = ready = not transfer_left and random.random() < 0.4
        dut.transfer_done_i.value = transfer_left == 1
        failing = transfer_left != 1 or len(steps) - 1 == failing_step  # ignored unless done
        dut.transfer_error_i.value = error if failing else DmaError.NONE
        dut.sweep_busy_i.value = sweep_left > 0
        dut.link_failed_i.value = len(steps) == link_fails_after
        await RisingEdge(dut.clk_i)
        assert dut.busy_o.value != dut.done_o.value
        at_work = sweep_left or transfer_left > 1
        sweep_left, transfer_left = max(sweep_left - 1, 0), max(transfer_left - 1, 0)
        if dut.done_o.value:
            assert not at_work
            return steps
        if dut.transfer_valid_o.value and ready:
            assert not at_work
            fields = "to_board", "pcie_address", "board_offset", "dwords"
            steps.append(tuple(int(dut[f"transfer_{name}_o"].value) for name in fields))
            transfer_left = random.randint(1, 6)
        if dut.sweep_start_o.value:
            assert not at_work
            steps.append("sweep")
            sweep_left = random.randint(1, 6)


async def begin(dut):
    for name in ("start", "staged", "acknowledge", "transfer_ready", "transfer_done", "sweep_busy"):
        dut[f"{name}_i"].value = 0
    await start(dut)


@cocotb.test(timeout_time=100, timeout_unit="us")
async def bad_settings_are_refused_before_any_transfer(dut):
    await begin(dut)
    for change, error in random.sample(CASES, len(CASES)):
        job = GOOD | change
        steps = await run(dut, job)
        assert JobError(int(dut.error_o.value)) is error, change
        assert steps == ([] if error else steps_of(job)), change


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_staged_job_is_checked_and_moves_nothing(dut):
    await begin(dut)
    assert await run(dut, GOOD | {"mesh_x": 0}, staged=True) == []
    assert dut.error_o.value == JobError.MESH_SIZE
    assert await run(dut, GOOD, staged=True) == ["sweep"]
    assert dut.error_o.value == JobError.NONE
    assert await run(dut, GOOD) == steps_of(GOOD)


@cocotb.test(timeout_time=10, timeout_unit="us")
@cocotb.parametrize(step=[0, 1, 3])
async def a_failed_transfer_ends_the_job(dut, step):
    await begin(dut)
    assert await run(dut, GOOD, failing_step=step) == steps_of(GOOD)[: step + 1]
    await ClockCycles(dut.clk_i, 5)
    assert dut.done_o.value
    await pulse(dut.clk_i, dut.acknowledge_i)
    await RisingEdge(dut.clk_i)
    assert dut.done_o.value == dut.busy_o.value == dut.transfer_valid_o.value == 0
    assert (dut.error_o.value, dut.dma_error_o.value) == (JobError.DMA, DmaError.MISALIGNED)

    assert await run(dut, GOOD) == steps_of(GOOD)
    assert (dut.error_o.value, dut.dma_error_o.value) == (JobError.NONE, DmaError.NONE)


@cocotb.test(timeout_time=20, timeout_unit="us")
async def every_error_of_a_transfer_is_passed_on(dut):
    await begin(dut)
    for error in list(DmaError)[1:]:
        await run(dut, GOOD, failing_step=0, error=error)
        assert (dut.error_o.value, dut.dma_error_o.value) == (JobError.DMA, error)


@cocotb.test(timeout_time=100, timeout_unit="us")
async def every_bit_of_an_address_and_a_length_reaches_the_transfers(dut):
    await begin(dut)
    for _ in range(30):
        job = GOOD | {name: random.getrandbits(62) << 2 for name in PCIE}
        job |= mesh(*(random.randint(1, 592) for _ in MESH))
        job["table_bytes"] = 64 * random.randint(49, 2**26 - 1)
        for name, third in zip(REGIONS, random.sample(range(3), 3), strict=True):
            job[name] = 64 * (third * WINDOW // 192 + random.randrange(WINDOW // 1024))
        assert await run(dut, job) == steps_of(job)
        plan = PLAN.unpack(int(dut.plan_o.value))
        assert plan == plan_of(CONFIG, job)[0]


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_failed_link_ends_the_job_with_its_current_step(dut):
    await begin(dut)
    for staged, steps in (False, steps_of(GOOD)), (True, ["sweep"]):
        for count in range(len(steps) + 1):
            assert await run(dut, GOOD, staged=staged, link_fails_after=count) == steps[:count]
            assert (dut.error_o.value, dut.dma_error_o.value) == (JobError.LINK, DmaError.NONE)
            assert not dut.transfer_valid_o.value
    # The FPGA's own errors are more specific, so they take priority over a link's.
    await run(dut, GOOD | {"mesh_x": 0}, link_fails_after=0)
    assert dut.error_o.value == JobError.MESH_SIZE
    await run(dut, GOOD, failing_step=0, link_fails_after=1)
    assert dut.error_o.value == JobError.DMA
    assert await run(dut, GOOD) == steps_of(GOOD)
    assert dut.error_o.value == JobError.NONE


@cocotb.test(timeout_time=20, timeout_unit="us")
async def events_that_meet_in_one_cycle(dut):
    await begin(dut)
    dut.acknowledge_i.value = 1  # `run` returns only when it has seen done_o.
    assert await run(dut, GOOD) == steps_of(GOOD)
    dut.acknowledge_i.value = 0
    await run(dut, GOOD | {"mesh_x": 0})

    # A start with an acknowledgement, and then a reset in each cycle from the start to the end.
    async def lasts(reset_in=None):
        for cycle in itertools.count():
            dut.start_i.value = dut.acknowledge_i.value = cycle == 0
            dut.rst_ni.value = cycle != reset_in
            await RisingEdge(dut.clk_i)
            if cycle and not dut.busy_o.value:
                break
        return cycle

    for cycle in range(await lasts()):
        assert await lasts(reset_in=cycle) == cycle + 1
        for _ in range(3):
            assert (dut.done_o.value, dut.busy_o.value, dut.error_o.value) == (0, 0, 0)
            await RisingEdge(dut.clk_i)


def test_job(bench):
    bench.run("argot_job", CONFIG.parameters | {"WindowBytes": f"64'h{WINDOW:X}"})
