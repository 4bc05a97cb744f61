"""A small FFT kernel in the shell, with no links, through its driver and against the golden model.

test_cluster.py has the whole kernel on several FPGAs, in the C++ harness.
"""

import random

import cocotb
import numpy as np
import pytest
from cocotb.triggers import ClockCycles, RisingEdge

from argot_rtl.errors import HardwareError, InputError
from argot_rtl.kernels.fft import FftCluster, golden
from argot_rtl.spec.dma import BOARD_BYTES
from argot_rtl.spec.kernels.fft import JOB, FftMode
from argot_rtl.spec.memory import BEAT_BYTES
from tb.kernels.fft.points import assert_same_points, awkward, noise, weights
from tb.memory.rig import TIMINGS
from tb.support.signals import numpy_rng
from tb.system.board import Board
from tb.top.rig import watch_outputs

PARAMETERS = {"MaxLogSize": 4, "Taps": 4, "MultiplierWidth": 18, "Links": 0}
PLANE = {"mode": FftMode.PLANE, "log_rows": 3, "log_columns": 3}
CHANNELIZER = {"mode": FftMode.CHANNELIZER, "log_columns": 3, "taps": 1}


async def begin(dut, timing="erratic"):
    board = await Board(dut, TIMINGS[timing]).power_up()
    watch_outputs(dut)
    return board, await FftCluster.open([board])


def prepared(board, plane):
    """Return the settings of an 8 x 8 job whose buffer ends at the top of board memory."""
    source, destination = (board.allocate_dma(name, plane.nbytes) for name in ("in", "out"))
    source.write(plane.tobytes())
    offset = BOARD_BYTES - 2 * plane.nbytes
    board.board_memory.map("board buffer", offset, 2 * plane.nbytes, blank=True)
    addresses = {"source": source.address, "destination": destination.address, "board": offset}
    return addresses | {"job": JOB.pack(**PLANE), "spectra": 1}


@cocotb.test(timeout_time=100, timeout_unit="us")
async def a_plane_and_spectra_in_scattered_pages(dut):
    (board, cluster), rng = await begin(dut), numpy_rng()
    board.page_bytes = 4096
    plane = noise(rng, *random.sample([8, 16], 2))
    assert_same_points((await cluster.fft2(plane)).values, golden.fft2(plane))
    for frames, taps in (noise(rng, 6, 16), 3), (awkward(rng, 4, 8), 1):
        window = weights(rng, taps, frames.shape[1])
        spectra = await cluster.channelize(frames, window)
        assert_same_points(spectra.values, golden.channelize(frames, window))
    assert not len(board.gpu) + len(board.board_memory), "a buffer was not freed"
    with pytest.raises(InputError, match="from 8 to 16"):
        await cluster.fft2(np.ones((32, 8)))
    with pytest.raises(InputError, match="from 1 to 4"):
        await cluster.channelize(np.ones((5, 8)), np.ones((5, 8)))


@cocotb.test(timeout_time=100, timeout_unit="us")
async def errors_are_named_and_a_plane_at_the_top_of_memory_is_right(dut):
    board, cluster = await begin(dut, "instant")
    (kernel,), plane = cluster.members, noise(numpy_rng(), 8, 8)
    settings = prepared(board, plane)
    await kernel.start(**settings)
    await RisingEdge(dut.memory_read_o)
    await kernel.start(**dict.fromkeys(settings, 0))  # A running job ignores both.
    await kernel.finish(0)
    result = np.frombuffer(board.gpu.read(settings["destination"], plane.nbytes), np.complex64)
    assert_same_points(result, golden.fft2(plane).ravel())

    def job(fields, **change):
        return {"job": JOB.pack(**fields | change)}

    for change, complaint in [
        (job(PLANE, log_rows=2), "SETTINGS"),
        (job(PLANE, log_columns=5), "SETTINGS"),
        (job(PLANE, log_fpgas=1, log_rows=4), "SETTINGS"),
        (job(PLANE, fpga=1), "SETTINGS"),
        (job(CHANNELIZER, taps=0), "SETTINGS"),
        (job(CHANNELIZER, taps=5), "SETTINGS"),
        (job(CHANNELIZER) | {"spectra": 0}, "SETTINGS"),
        (job(CHANNELIZER) | {"spectra": 8}, "BOARD_RANGE"),
        (job(CHANNELIZER) | {"spectra": 2**32 - 1}, "BOARD_RANGE"),
        ({"board": settings["board"] + BEAT_BYTES}, "BOARD_RANGE"),
        ({"board": settings["board"] - 32}, "BOARD_RANGE"),
        ({"board": 2**63}, "BOARD_RANGE"),
        ({"source": settings["source"] + 2}, "DMA.*MISALIGNED"),
        (job(CHANNELIZER, mode=FftMode.SPECTRA), "LINK"),
    ]:
        await kernel.start(**settings | change)
        with pytest.raises(HardwareError, match=complaint):
            await kernel.finish(0)
    assert (await kernel.status())["busy"], "only a reset ends a job whose link has failed"
    await kernel.shell.reset_kernel()
    await kernel.start(**settings | job(CHANNELIZER, mode=FftMode.FILTER))
    with pytest.raises(HardwareError, match="LINK"):
        await kernel.finish(0)


@cocotb.test(timeout_time=100, timeout_unit="us")
async def after_a_reset_in_a_pass_the_next_job_is_right(dut):
    (board, cluster), rng = await begin(dut, "instant"), numpy_rng()
    await cluster.members[0].start(**prepared(board, noise(rng, 8, 8)))
    await RisingEdge(dut.memory_read_o)
    await ClockCycles(dut.clk_kernel_i, random.randrange(120))
    await board.reset_kernel()
    frames, window = noise(rng, 5, 8), weights(rng, 4, 8)
    spectra = await cluster.channelize(frames, window)
    assert_same_points(spectra.values, golden.channelize(frames, window))


def test_kernel(bench):
    bench.run("argot_fft_top", PARAMETERS)
