"""argot_planner with hollow multipliers: its steps in time, and each limit as the only one broken.

The bench chooses the products freely. So a size can have any bit alone, and a region can be empty.
"""

import itertools
import random
from collections import Counter

import cocotb
import pytest
from cocotb.triggers import FallingEdge, RisingEdge

from argot_rtl.spec.configs import Config
from argot_rtl.spec.dma import DWORD_BYTES, TRANSFER_DWORDS_WIDTH
from argot_rtl.spec.memory import ADDRESS_WIDTH, BEAT_ADDRESS_WIDTH, BEAT_BYTES
from argot_rtl.spec.records import DIRECTIONS_WIDTH, MESH_WIDTH, OCTANTS, PLAN
from argot_rtl.spec.registers import JOB, JobError
from tb.art.plans import blocks_of, counts_of, error_of, plan_of
from tb.support.draws import chance, some_of
from tb.support.hollow import ALL_MODULES
from tb.support.insides import inside
from tb.support.signals import start
from tb.support.stimulus import any_size, packed
from tb.support.wires import Wires

CONFIG, WINDOW = Config(pes=(3, 1, 2), side=4, bands=5), 2**ADDRESS_WIDTH
MESH = "mesh_x", "mesh_y", "mesh_z"
REGIONS = "board_cells", "board_table", "board_rays"
PCIE = "gpu_cells", "gpu_table", "gpu_result"
PRODUCTS = {
    "blocks": 3 * MESH_WIDTH,
    "planes_x": 2 * MESH_WIDTH + DIRECTIONS_WIDTH,
    "planes_y": MESH_WIDTH + DIRECTIONS_WIDTH,
}
"""With their widths."""
MOST_BLOCKS = (DWORD_BYTES << TRANSFER_DWORDS_WIDTH) // CONFIG.block_bytes
ONE_BLOCK = dict(zip(MESH, CONFIG.block, strict=True))


def settings_of(job):
    return JOB.pack(**{name: job[name] for name in job.keys() - PRODUCTS})


def sizes_of(job):
    return plan_of(CONFIG, job)[1]


def with_counts(counts, spare=1):
    """Return these counts of directions, and a table with so many beats beyond their list."""
    return {"directions": packed(counts, 32), "table_bytes": BEAT_BYTES * (sum(counts) + spare)}


def any_counts():
    """Return counts that agree in their high bits, so that any bit may decide the largest."""
    common = any_size(DIRECTIONS_WIDTH) if chance(0.3) else random.getrandbits(DIRECTIONS_WIDTH)
    differing = random.choice([common.bit_length(), random.randint(0, common.bit_length())])
    return [common ^ random.getrandbits(differing) or 1 for _ in range(OCTANTS)]


def tight_job(**given):
    """Return a good job whose regions touch, in any order. The last may end with the window."""
    job = {
        name: random.choice([any_size(MESH_WIDTH), random.randint(1, 2**16 - 1)]) for name in MESH
    }
    job |= {name: random.getrandbits(64) & -DWORD_BYTES for name in PCIE}
    job |= with_counts(any_counts(), random.choice([1, 1, any_size(25)]))
    job |= {"blocks": random.choice([MOST_BLOCKS, random.randint(1, MOST_BLOCKS), any_size(19)])}
    job |= {"planes_x": any_size(29), "planes_y": any_size(27), "board_rays": 0} | given
    sizes = sizes_of(job)
    room = WINDOW - sum(sizes.values())
    place = room if chance(0.3) else random.randint(0, room) & -BEAT_BYTES
    for name in random.sample(REGIONS, len(REGIONS)):
        job[name], place = place, place + sizes[name]
    return job


def roomy_job():
    """Return a small job of several blocks along each axis, whose regions lie far apart."""
    job = tight_job(**{name: any_size(6) for name in PRODUCTS})
    job |= {name: random.randint(3 * side, 2**MESH_WIDTH - 1) for name, side in ONE_BLOCK.items()}
    for quarter, name in enumerate(random.sample(REGIONS, len(REGIONS))):
        job[name] = quarter * WINDOW // 4 + random.randrange(0, WINDOW // 8, BEAT_BYTES)
    return job


def one_beat_off():
    """Yield tight jobs, and each with one region a beat further up or down, or a shorter table."""
    for _ in range(90):
        yield (job := tight_job())
        for name, step in itertools.product(REGIONS, (-BEAT_BYTES, BEAT_BYTES)):
            yield job | {name: (job[name] + step) % 2**64}
        yield job | with_counts(counts_of(job), spare=0)
    yield tight_job(blocks=MOST_BLOCKS + 1)


def one_region_in_another():
    """Yield jobs in which a region begins in another. That is allowed only if it is empty."""
    for inner, outer in list(itertools.permutations(REGIONS, 2)) * 12:
        empty = {"board_cells": {"blocks": 0}, "board_rays": ONE_BLOCK}.get(inner, {})
        job = roomy_job() | (empty if chance(0.8) else {})
        yield job | {inner: job[outer] + random.randrange(0, sizes_of(job)[outer], BEAT_BYTES)}
    for bit in range((OCTANTS * BEAT_BYTES).bit_length(), JOB.span("table_bytes")[1]):
        yield (job := roomy_job() | with_counts([1] * OCTANTS) | {"table_bytes": 2**bit})
        table = job["board_table"] & -(2 << bit)
        yield job | {"board_table": table, random.choice(["board_cells", "board_rays"]): table}


def one_bit_of_a_setting():
    """Yield good jobs with one bit changed, and jobs in which a number has one bit or none."""
    job = roomy_job()
    for name in *REGIONS, *PCIE, *MESH, "table_bytes":
        for bit in range(3 if name in PCIE else JOB.span(name)[1]):
            yield job | {name: job[name] ^ 1 << bit}
    for octant, bit in itertools.product(range(OCTANTS), range(DIRECTIONS_WIDTH, 32)):
        yield job | {"directions": job["directions"] | 1 << 32 * octant + bit}
    for index, count in enumerate([0] * OCTANTS + [2**bit for bit in range(DIRECTIONS_WIDTH)]):
        counts = any_counts()
        counts[index % OCTANTS] = count
        yield job | with_counts(counts)
    for name, side in ONE_BLOCK.items():
        lone_bits = [2**bit for bit in range(MESH_WIDTH)]
        one_block_more = [each * side + 1 for each in lone_bits if each * side < 2**MESH_WIDTH]
        for cells in 0, *lone_bits, *one_block_more, 2**MESH_WIDTH - 1:
            yield job | {name: cells}


def one_bit_of_a_size():
    """Yield jobs in which a product, or the bytes that it stands for, just reach a power of two."""
    job = roomy_job()
    for name, width in PRODUCTS.items():
        unit = sum(sizes_of(job | {name: job[name] + 1}).values()) - sum(sizes_of(job).values())
        for bit in range(16, width):
            yield job | {name: 2**bit}
            yield job | {name: -(-(2 ** (bit + unit.bit_length() - 1)) // unit)}


def results_of(job):
    """Return the verdict, and the plan and the cells' dwords if the settings are in range."""
    error = error_of(CONFIG, job, WINDOW)
    if error in (JobError.MESH_SIZE, JobError.DIRECTIONS):
        return error, None, None
    plan, sizes, _ = plan_of(CONFIG, job)
    return error, PLAN.pack(**plan), sizes["board_cells"] // DWORD_BYTES % 2**TRANSFER_DWORDS_WIDTH


async def judge(dut, jobs):
    """Plan the jobs with multipliers that answer at once, and count the verdicts."""
    multipliers = {name: inside(dut, f"u_{name}")[0] for name in ("face", *PRODUCTS)}
    for each in multipliers.values():
        each.busy_o.value = 0
    dut.start_i.value, verdicts = 0, Counter()
    await start(dut)
    for job in jobs:
        dut.job_i.value, dut.start_i.value = settings_of(job), 1
        for name in PRODUCTS:
            multipliers[name].result_o.value = job[name]
        await RisingEdge(dut.clk_i)
        dut.start_i.value = 0
        await FallingEdge(dut.done_o)
        outputs = dut.error_o, dut.plan_o, dut.cells_dwords_o
        for output, expected in zip(outputs, results := results_of(job), strict=True):
            assert expected is None or int(output.value) == expected, (output._name, job)
        verdicts[results[0]] += 1
    return verdicts


@cocotb.test(timeout_time=200, timeout_unit="us")
async def regions_may_touch_and_may_not_overlap(dut):
    verdicts = await judge(dut, [*one_beat_off(), *one_region_in_another()])
    assert min(verdicts[JobError.NONE], verdicts[JobError.BOARD_RANGE]) > 100


@cocotb.test(timeout_time=200, timeout_unit="us")
async def every_bit_counts(dut):
    verdicts = await judge(dut, [*one_bit_of_a_setting(), *one_bit_of_a_size()])
    assert verdicts.keys() == set(JobError) - {JobError.DMA, JobError.LINK}


class Steps:
    """The planner in time. Each `yield` in `plan` ends a cycle."""

    def __init__(self):
        self.job = self.running = self.results = None
        self.takes_products, self.finished = False, 0

    def stimulus(self):
        inputs = {"rst_ni": not chance(0.012), "start_i": not self.running and chance(0.4)}
        if inputs["start_i"]:
            self.job = tight_job() | ({random.choice(MESH): 0} if chance(0.1) else {})
            self.job[random.choice(REGIONS)] ^= chance(0.4) << random.randrange(64)
        if self.running or inputs["start_i"]:
            inputs["job_i"] = settings_of(self.job)
        busy = some_of(len(PRODUCTS), 0.3)
        for index, name in enumerate(PRODUCTS):
            inputs[f"{name}.busy_o"] = busy >> index & 1
            if self.takes_products and not busy:
                inputs[f"{name}.result_o"] = self.job[name]
        return inputs

    def operands(self, w, counted):
        """Check the operands. Each multiplier computes a * b + c."""
        if error_of(CONFIG, self.job, WINDOW) is not JobError.MESH_SIZE:
            x, y, z = blocks_of(CONFIG, self.job)
            w["face.a_i"], w["face.b_i"], w["blocks.b_i"], w["planes_y.a_i"] = y, z, x, z
        if counted:
            for name in "planes_x.b_i", "planes_x.c_i", "planes_y.b_i", "planes_y.c_i":
                w[name] = max(counts_of(self.job))

    def plan(self, w):
        yield  # The mesh is divided into blocks.
        w["face.start_i"] = 1
        self.operands(w, counted=False)
        yield
        for octants in itertools.count(1):  # One is counted in each cycle.
            w["blocks.start_i"] = w["planes_x.start_i"] = w["planes_y.start_i"] = 1
            self.operands(w, counted=octants >= OCTANTS)
            if octants >= OCTANTS and not w["face.busy_o"]:
                break
            yield
        self.takes_products = True
        yield
        while any(w[f"{name}.busy_o"] for name in PRODUCTS):
            yield
        self.takes_products = False
        for _ in "sizes", "ring y", "ring z", "end", "checks", "verdict":
            yield
        yield
        w["done_o"], self.results, self.running = 1, results_of(self.job), None
        self.finished += 1
        yield

    def rules(self, w):
        w["*.start_i"] = w["done_o"] = w["face.c_i"] = w["blocks.c_i"] = 0
        for name in "face.a_i", "planes_y.a_i", "*.b_i", "planes_x.c_i", "planes_y.c_i":
            w[name] = None
        w["blocks.a_i"] = w["planes_x.a_i"] = "face.result_o"
        if self.running:
            next(self.running)
        w["error_o"], w["plan_o"], w["cells_dwords_o"] = self.results or (None, None, None)
        rays = w["job_i"] >> JOB.span("board_rays")[0]
        w[w("plan_o").field(PLAN, "rings")[:BEAT_ADDRESS_WIDTH]] = rays // BEAT_BYTES

        if not w["rst_ni"]:
            self.running, self.takes_products = None, False
        elif w["start_i"]:
            self.running, self.results = self.plan(w), None


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_step_waits_for_its_products_and_the_results_stay(dut):
    steps = Steps()
    await Wires(dut).check(steps.rules, steps.stimulus, cycles=1200)
    assert steps.finished > 15


@pytest.mark.rules
@pytest.mark.parametrize("only", ["each_step", "regions", "every_bit"])
def test_planner_rules(bench, only):
    parameters = CONFIG.parameters | {"WindowBytes": f"64'h{WINDOW:X}"}
    bench.run("argot_planner", parameters, hollow=ALL_MODULES, only=only)
