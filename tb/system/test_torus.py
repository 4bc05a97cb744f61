"""Sweeps on several FPGAs: results equal `golden`, cycles match the plan, and links may fail."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

import argot_rtl
from argot_rtl.art import golden
from argot_rtl.cli import main
from argot_rtl.cosim.torus import Torus
from argot_rtl.errors import HardwareError, InputError
from argot_rtl.host import run_now
from argot_rtl.host.cluster import Cluster
from argot_rtl.host.control import read_register
from argot_rtl.host.driver import Accelerator
from argot_rtl.spec.configs import CONFIGS
from argot_rtl.spec.link import NOVO_G, TIMEOUT_CYCLES
from argot_rtl.spec.registers import JobError
from argot_rtl.spec.torus import Place, places
from tb.support.exact import assert_same_sums
from tb.support.rtl_runs import check_on_rtl
from tb.support.stimulus import random_fields, random_problem
from tb.system.dead_board import DeadBoard

pytestmark = [pytest.mark.timeout(1800), pytest.mark.simulators("verilator")]

TINY = CONFIGS["tiny"]
RING = (4, 1, 1)
"""In a ring of four, two FPGAs do not touch the cut cable, and learn of it from the others."""


def check_a_sweep(cluster, rng, shape, nside=1, progress=None):
    problem = random_problem(rng, 1, shape, nside)
    sums = run_now(cluster.sweep(problem, progress))
    assert_same_sums(sums, golden.sweep(problem))
    return sums.stats


@pytest.mark.parametrize(
    ("fpgas", "shape", "nside"),
    [
        ((2, 1, 1), (2, 16, 8, 8), 2),
        ((1, 2, 1), (1, 9, 27, 9), 1),
        ((1, 1, 3), (1, 5, 8, 70), 1),
        ((2, 2, 1), (1, 32, 16, 8), 2),
        ((2, 2, 2), (1, 1, 2, 3), 1),
        ((2, 2, 2), (1, 19, 32, 17), 1),
    ],
    ids=str,
)
def test_any_torus_gives_goldens_bits_in_the_planned_cycles(fpgas, shape, nside, seed):
    assert check_on_rtl("tiny", shape, nside, seed, fpgas)["resends"] == 0


@pytest.mark.parametrize("fpgas", [(1, 1, 2), (2, 2, 1), (2, 2, 2)], ids=str)
def test_unrelated_clocks_and_bit_errors_change_no_bit(fpgas, seed):
    noisy = replace(NOVO_G, bit_error_rate=1e-4)
    with closing(Torus(TINY, fpgas, phy=noisy, clock_spread=0.3, seed=seed)) as torus:
        cluster = run_now(Cluster.open(torus.boards))
        stats = check_a_sweep(cluster, np.random.default_rng(seed), (13, 8, 30))
        assert 0 < stats["resends"] <= torus.flipped_bits


def test_the_command_line_with_two_jobs(tmp_path, capsys, seed):
    kappa, source = random_fields(np.random.default_rng(seed), (2, 12, 16, 9))
    cube, rtl, model = (str(tmp_path / f"{name}.npz") for name in ("cube", "rtl", "golden"))
    np.savez(cube, kappa=kappa, source=source)
    options = ["--nside", "1", "--background", "0.5", "--config", "tiny"]
    assert main(["sweep", cube, "-o", rtl, "--engine", "rtl", "--fpgas", "2,2,2", *options]) == 0
    assert "on 64 PEs" in capsys.readouterr().out
    assert main(["sweep", cube, "-o", model, "--engine", "golden", *options]) == 0
    assert main(["compare", rtl, model, "--exact"]) == 0
    assert main(["sweep", cube, "-o", model, "--fpgas", "2,2,2"]) == 2
    assert "fpgas needs the engine 'rtl', not 'cpu'" in capsys.readouterr().err


def test_progress_rises_to_one():
    fractions, cube = [], np.ones((2, 17, 8, 8))
    options = {"engine": "rtl", "config": "tiny", "fpgas": np.array([2, 1, 1])}
    argot_rtl.sweep(cube, cube, nside=2, progress=fractions.append, **options)
    assert len(fractions) > 4
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


@pytest.mark.parametrize(
    "fpgas", [8, "222", None, (2, 2), (2, 0, 2), (2, 2, 17), (2.0, 1, 1), (True, 1, 1), np.eye(3)]
)
def test_a_bad_torus_gets_one_line(fpgas):
    cube = np.ones((2, 2, 2))
    with pytest.raises(InputError, match=r"^fpgas must be three whole numbers from 1 to 16.*\Z"):
        argot_rtl.sweep(cube, cube, engine="rtl", fpgas=fpgas)


def test_the_driver_refuses_boards_that_are_no_torus():
    def board(**changes):
        registers = {"identity": 0x41524754, "version": 1 << 16, "array": 0x20202, "pe": 0x104}
        return DeadBoard(**registers | {"links": 1 << 31} | changes)

    first, second = places((1, 2, 1))
    for others, complaint in [
        ({}, "has 2 FPGAs, not 1"),
        ({second: board(links=0)}, "FPGA 0,1,0 has no links"),
        ({second: board(pe=0x108)}, "FPGA 0,1,0 has pes=2x2x2,side=8"),
    ]:
        with pytest.raises(HardwareError, match=complaint):
            run_now(Cluster.open({first: board()} | others))


@pytest.fixture
def ring(seed):
    with closing(Torus(TINY, RING, clock_spread=0.1, seed=seed)) as torus:
        yield torus, run_now(Cluster.open(torus.boards)), np.random.default_rng(seed)


def fail_in_mid_sweep(cluster, rng, fault, complaint):
    """Return the FPGAs' statuses. The sweep would take over three times the links' timeout."""
    done = []

    def once(_):
        if not done:
            run_now(next(iter(cluster.members.values())).board.wait(int(rng.integers(3000))))
            done.append(fault())

    with pytest.raises(HardwareError, match=complaint):
        check_a_sweep(cluster, rng, (64, 8, 8), nside=5, progress=once)
    assert not any(each.board.board_buffers.regions for each in cluster.members.values())
    return [run_now(each.status())["error"] for each in cluster.members.values()]


def test_a_cut_cable_ends_every_job_in_time_and_is_named(ring, monkeypatch):
    torus, cluster, rng = ring
    cycles, acknowledge = [], Accelerator.acknowledge

    async def timed(self, status):
        cycles.append(await read_register(self.board.control, "job_cycles"))
        return await acknowledge(self, status)

    monkeypatch.setattr(Accelerator, "acknowledge", timed)
    place, ends = (
        Place(RING, (1, 0, 0)),
        "high x face of FPGA 1,0,0 and the low x face of FPGA 2,0,0$",
    )
    errors = fail_in_mid_sweep(
        cluster, rng, lambda: torus.cut(place, 1), f"stays so, at the {ends}"
    )
    assert errors == [JobError.LINK] * 4
    assert max(cycles) < 1.25 * (13_000 + TIMEOUT_CYCLES + 1000)  # The clocks differ by a quarter.
    with pytest.raises(HardwareError, match=f"is down at the {ends}"):
        check_a_sweep(cluster, rng, (40, 8, 8))
    torus.cut(place, 1, cut=False)
    check_a_sweep(cluster, rng, (40, 8, 8))


@pytest.mark.parametrize(
    ("kernel", "complaint"),
    [(True, "FPGA 2,0,0: the job is gone"), (False, "are up again, at the .* x face of FPGA")],
    ids=["kernel", "links"],
)
def test_a_reset_of_one_fpga_ends_every_job(ring, kernel, complaint):
    torus, cluster, rng = ring
    place = Place(RING, (2, 0, 0))
    errors = fail_in_mid_sweep(cluster, rng, lambda: torus.reset(place, kernel=kernel), complaint)
    assert errors.count(JobError.LINK) == 4 - kernel
    check_a_sweep(cluster, rng, (40, 8, 8))


def test_a_job_that_one_fpga_refuses_ends_on_all(ring, monkeypatch):
    _, cluster, rng = ring
    last = cluster.members[Place(RING, (3, 0, 0))]
    with monkeypatch.context() as patch:
        patch.setattr(last, "stage", lambda *given: Accelerator.stage(last, *given) | {"mesh_y": 0})
        with pytest.raises(HardwareError, match=r"^FPGA 3,0,0: MESH_SIZE"):
            check_a_sweep(cluster, rng, (32, 8, 8))
    run_now(last.start({}))  # and once more, for a host that never looks at the outcome
    assert run_now(last.wait())["error"] == JobError.MESH_SIZE
    check_a_sweep(cluster, rng, (32, 8, 8))
