"""The `rtl` engine and its driver: a user's cube through the Verilog, in the C++ harness."""

import asyncio
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

import argot_rtl
from argot_rtl.art import golden
from argot_rtl.art.geometry import geometry
from argot_rtl.cli import main
from argot_rtl.cosim.harness import Harness
from argot_rtl.errors import HardwareError, InputError
from argot_rtl.host import run_now
from argot_rtl.host.driver import Accelerator, read_running_counter
from argot_rtl.host.layout import pack_cells
from argot_rtl.planning.cycles import sweep_cycles
from argot_rtl.spec.configs import CONFIGS, named
from argot_rtl.spec.memory_timing import DDR4, MemoryTiming
from argot_rtl.spec.registers import REGISTERS, STATUS
from argot_rtl.spec.shell import KERNEL_REGISTER_BYTES
from tb.support.exact import assert_same_sums
from tb.support.rtl_runs import check_on_rtl
from tb.support.stimulus import random_fields, random_problem, word_of
from tb.system.dead_board import DeadBoard

pytestmark = pytest.mark.simulators("verilator")

TWO_PORTS = "pes=1x2x2,bands=2,ports=2"


def assert_as_golden(kappa, source, config="tiny", **options):
    rtl = argot_rtl.sweep(kappa, source, engine="rtl", config=config, **options)
    expected = argot_rtl.sweep(kappa, source, engine="golden", **options)
    comparison = argot_rtl.compare(rtl, expected, exact=True)
    assert comparison.passed, str(comparison)
    return rtl


@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    ("config", "shape", "nside"),
    [
        ("tiny", (1, 8, 8, 8), 8),
        ("tiny", (1, 1, 1, 1), 1),
        ("tiny", (3, 7, 2, 6), 2),
        ("tiny", (1, 1, 1, 40), 2),
        ("tiny", (1, 33, 20, 17), 1),
        ("tiny", (2, 9, 17, 16), 4),
        ("paper", (3, 1, 1, 1), 1),
        ("paper", (3, 1, 1, 40), 1),
        ("paper", (3, 32, 16, 16), 1),
        ("paper", (3, 33, 20, 17), 2),
        (TWO_PORTS, (2, 19, 13, 35), 2),
        (TWO_PORTS, (2, 9, 17, 20), 4),
    ],
    ids=str,
)
def test_any_box_gives_goldens_bits_in_the_planned_cycles(config, shape, nside, seed):
    check_on_rtl(config, shape, nside, seed)


@pytest.mark.parametrize("config", ["tiny", "paper"])
def test_with_a_steady_memory_the_shortest_job_takes_the_planned_cycles(config, seed):
    """This job does little but wait for the memory, 16 times over."""
    steady, shape = replace(DDR4, jitter=0, refresh_for=0, stall=0), (1, 1, 1)
    problem = random_problem(np.random.default_rng(seed), 1, shape, 1)
    with closing(Harness(CONFIGS[config], steady, seed)) as board:
        cycles = run_now(run_now(Accelerator.open(board)).sweep(problem)).stats["cycles"]
    assert sweep_cycles(CONFIGS[config], shape, 1, steady) == pytest.approx(cycles, rel=0.01)


def test_the_ragged_layout_reads_no_sums_from_the_host_and_keeps_the_inputs(seed):
    """Its sums start as noise, which layout 1.0 would add to."""
    rng, config = np.random.default_rng(seed), CONFIGS["tiny"]
    problem = random_problem(rng, 1, (8, 16, 8), 1)
    depth, source, background = problem.as_float32()
    noise = dict(zip("ab", rng.random((2, *depth.shape), np.float32), strict=True))
    cells = pack_cells(config, ragged=True, depth=depth, source=source, **noise)
    with closing(Harness(config, seed=seed)) as board:
        accelerator = run_now(Accelerator.open(board))
        job = accelerator.stage(problem.geometry, ragged=True)
        board.gpu.write(job["gpu_cells"], cells)
        run_now(accelerator.start(job | {"background": word_of(background)}))
        run_now(accelerator.finish())
        swept = board.gpu.read(job["gpu_result"], len(cells))
    expected = golden.sweep(problem)
    assert swept == pack_cells(
        config, ragged=True, depth=depth, source=source, a=expected.a, b=expected.b
    )


def test_both_layouts_in_turn_give_the_same_bits(seed):
    """Layout 1.0 is what a host of the first release uses, perhaps after a newer one."""
    problem, segments = random_problem(np.random.default_rng(seed), 2, (9, 10, 18), 1), []
    with closing(Harness(named(TWO_PORTS), seed=seed)) as board:
        accelerator = run_now(Accelerator.open(board))
        assert (accelerator.config.ports, accelerator.ragged) == (2, True)
        for accelerator.ragged in True, False:
            sums = run_now(accelerator.sweep(problem))
            assert_same_sums(sums, golden.sweep(problem))
            segments.append(sums.stats["segments"])
    assert segments[0] == problem.geometry.cell_segments < segments[1] / 3


@pytest.mark.parametrize("draw", range(3))
def test_a_random_box(draw, seed):
    rng = np.random.default_rng([seed, draw])
    check_on_rtl("tiny", (1, *rng.integers(1, 25, 3).tolist()), int(rng.integers(1, 4)), seed)


@pytest.mark.parametrize(
    "timing",
    [
        MemoryTiming(latency=1, jitter=0, bandwidth=1, burst_cost=0, refresh_for=0, stall=0),
        MemoryTiming(latency=300, jitter=299, bandwidth=0.15, refresh_for=900, queue=40, stall=0.7),
    ],
    ids=["instant", "dreadful"],
)
def test_the_memorys_timing_changes_no_bit_in_two_jobs_in_a_row(timing, seed):
    rng = np.random.default_rng(seed)
    with closing(Harness(CONFIGS["tiny"], timing, seed)) as board:
        accelerator = run_now(Accelerator.open(board))
        for shape, nside in ((17, 10, 9), 2), ((5, 20, 12), 3):
            problem = random_problem(rng, 1, shape, nside)
            assert_same_sums(run_now(accelerator.sweep(problem)), golden.sweep(problem))
            assert not board.board_buffers.regions  # so the next job lies at the same addresses


@pytest.mark.parametrize(
    "change",
    [
        {"latency": 400},
        {"bandwidth": 0.1},
        {"burst_cost": 60},
        {"refresh_for": 1200},
        {"stall": 0.9},
        {"queue": 0},
    ],
    ids=str,
)
def test_each_setting_of_the_memory_slows_the_sweep(change, seed):
    problem, cycles = random_problem(np.random.default_rng(seed), 1, (8, 8, 9), 1), []
    for timing in DDR4, replace(DDR4, **change):
        with closing(Harness(CONFIGS["tiny"], timing)) as board:
            cycles.append(run_now(run_now(Accelerator.open(board)).sweep(problem)).stats["cycles"])
    assert cycles[1] > 1.2 * cycles[0]


def test_cgs_values_vacuum_and_shadows_in_which_float32_runs_out(seed):
    rng = np.random.default_rng(seed)
    kappa = rng.choice([0, 1e-27, 3e-19, 3e-19, 1e-16, 1e30], (8, 8, 8)) * rng.random((8, 8, 8))
    source = np.zeros_like(kappa)
    kappa[0, 0, 0], source[0, 0, 0] = 1e-20, 1e-21
    result = assert_as_golden(kappa, source, cell_size=1e20, nside=4)
    assert 0 < np.count_nonzero(result.mean_intensity) < kappa.size


@pytest.mark.timeout(1800)
def test_the_papers_configuration_from_the_command_line(tmp_path, capsys, seed):
    """Four bands take two jobs, of which the second is padded."""
    kappa, source = random_fields(np.random.default_rng(seed), (4, 16, 11, 13))
    cube, rtl, model = (str(tmp_path / f"{name}.npz") for name in ("cube", "rtl", "golden"))
    np.savez(cube, kappa=kappa, source=source)
    options = ["--nside", "2", "--background", "0.5"]
    assert main(["sweep", cube, "-o", rtl, "--engine", "rtl", "--progress", *options]) == 0
    output = capsys.readouterr()
    assert "cycles" in output.out
    assert "%|" in output.err
    assert main(["sweep", cube, "-o", model, "--engine", "golden", *options]) == 0
    assert main(["compare", rtl, model, "--exact"]) == 0


def test_progress_rises_to_one_even_under_an_event_loop():
    fractions = []

    async def notebook_cell():
        cube = np.ones((2, 7, 8, 5))
        argot_rtl.sweep(cube, cube, nside=4, engine="rtl", config="tiny", progress=fractions.append)

    asyncio.run(notebook_cell())
    assert len(fractions) > 4
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_a_mesh_that_does_not_fit_is_refused():
    rod = np.ones((1, 2**16, 1))
    with pytest.raises(InputError, match="1×65536×1 cells does not fit"):
        argot_rtl.sweep(rod, rod, nside=1, engine="rtl", config="tiny")
    # Padding to whole blocks takes this sheet from 0.7 GB to 11.
    with pytest.raises(InputError, match="GiB of board memory, and there are 8"):
        Accelerator(None, CONFIGS["paper"]).stage(geometry((3800, 3800, 1), nside=1))


@pytest.mark.parametrize("fault", ["read outside", "write outside", "unwritten"])
def test_the_harness_stops_at_a_stray_access(fault):
    with closing(Harness(CONFIGS["tiny"])) as board:
        accelerator = run_now(Accelerator.open(board))
        job = accelerator.stage(geometry((8, 8, 16), nside=1))
        board.gpu.write(job["gpu_cells"], bytes(2 * CONFIGS["tiny"].block_bytes))
        if fault == "write outside":
            job["board_rays"] += 1 << 30
        if fault == "read outside":
            board.gpu.write(job["gpu_table"] + 4, (1 << 20).to_bytes(4, "little"))  # the first row
        run_now(accelerator.start(job, staged=fault == "unwritten"))
        with pytest.raises(HardwareError, match="unallocated or unwritten memory"):
            run_now(accelerator.finish())


@pytest.mark.parametrize("page_bytes", [4 << 10, 64 << 10])
def test_scattered_buffers_and_a_spell_without_bus_mastering(page_bytes, seed):
    problem = random_problem(np.random.default_rng(seed), 1, (24, 16, 17), 1)
    with closing(Harness(CONFIGS["tiny"])) as board:
        board.page_bytes, board.bus_master = page_bytes, False
        accelerator = run_now(Accelerator.open(board))
        with pytest.raises(HardwareError, match=r"DMA.*BUS_MASTER_OFF: bus mastering"):
            run_now(accelerator.sweep(problem))
        board.bus_master = True
        assert_same_sums(run_now(accelerator.sweep(problem)), golden.sweep(problem))
        assert not len(board.gpu) + len(board.board_memory)


def test_a_host_that_knows_nothing_of_the_shells_registers_gets_the_same_bits(seed):
    class KernelRegistersOnly:
        async def read(self, offset):
            return await board.read(offset) if offset < KERNEL_REGISTER_BYTES else 0

        async def write(self, offset, value):
            assert offset < KERNEL_REGISTER_BYTES
            await board.write(offset, value)

    problem = random_problem(np.random.default_rng(seed), 2, (9, 8, 8), 1)
    with closing(Harness(CONFIGS["tiny"])) as board:
        board.control = KernelRegistersOnly()
        accelerator = run_now(Accelerator.open(board))
        assert accelerator.shell.version == 0x1_0000
        assert_same_sums(run_now(accelerator.sweep(problem)), golden.sweep(problem))


def test_an_error_in_the_host_stops_the_job_and_frees_its_buffers(seed):
    def fail(_):
        raise ZeroDivisionError

    problem = random_problem(np.random.default_rng(seed), 1, (16, 8, 8), 4)
    with closing(Harness(CONFIGS["tiny"])) as board:
        accelerator = run_now(Accelerator.open(board))
        with pytest.raises(ZeroDivisionError):
            run_now(accelerator.sweep(problem, fail))
        assert not len(board.gpu) + len(board.board_memory)
        assert_same_sums(run_now(accelerator.sweep(problem)), golden.sweep(problem))


def test_a_long_run_is_announced(tmp_path, capsys):
    np.savez(tmp_path / "cube.npz", kappa=np.ones((16, 16, 16)), source=np.ones((16, 16, 16)))
    files = [str(tmp_path / "cube.npz"), "-o", str(tmp_path / "out.npz")]
    assert main(["sweep", *files, "--engine", "rtl", "--config", "tiny"]) == 0
    assert f"{argot_rtl.plan((16, 16, 16), 8, 'tiny').cycles:,} cycles" in capsys.readouterr().err


@pytest.mark.parametrize("values", [{"identity": 0x1234}, {"version": 0x2_0000}])
def test_the_driver_refuses_unknown_hardware(values):
    known = {name: REGISTERS[name].reset for name in ("identity", "version")}
    with pytest.raises(HardwareError, match="unknown hardware"):
        run_now(Accelerator.open(DeadBoard(**known | values)))


def test_the_driver_does_not_wait_for_ever_after_a_reset():
    accelerator = Accelerator(DeadBoard(status=STATUS.pack(settling=1)), CONFIGS["tiny"])
    with pytest.raises(HardwareError, match="does not settle"):
        run_now(accelerator.settle())


def test_a_counter_that_wraps_while_it_is_read_is_not_torn():
    class Counting:
        count = 2**32 - 3

        async def read(self, offset):
            self.count += 1
            return self.count >> 8 * (offset - REGISTERS["segments"].offset) & 0xFFFF_FFFF

    assert 0 <= run_now(read_running_counter(Counting(), "segments")) - 2**32 < 8


@pytest.mark.parametrize(("busy", "complaint"), [(1, "hangs"), (0, "was reset")])
def test_the_driver_does_not_wait_for_ever(busy, complaint):
    accelerator = Accelerator(DeadBoard(status=STATUS.pack(busy=busy)), CONFIGS["tiny"])
    with pytest.raises(HardwareError, match=complaint):
        run_now(accelerator.finish())
