"""The H-matrix kernel in the shell, through its driver, against the golden model."""

import random
from dataclasses import replace

import cocotb
import numpy as np
import pytest
from cocotb.triggers import ClockCycles, RisingEdge

from argot_rtl.errors import HardwareError
from argot_rtl.kernels import Dense, LowRank
from argot_rtl.kernels.hmatrix.driver import HMatrixKernel
from argot_rtl.kernels.hmatrix.golden import Golden
from argot_rtl.kernels.hmatrix.image import pack
from argot_rtl.spec.dma import BOARD_BYTES
from argot_rtl.spec.memory import BEAT_BYTES
from tb.kernels.hmatrix.matrices import assert_same_bits, random_leaves, values
from tb.memory.rig import TIMINGS
from tb.support.signals import numpy_rng
from tb.system.board import Board
from tb.top.rig import watch_outputs

VECTOR_WORDS = 64


async def begin(dut, timing="erratic"):
    board = await Board(dut, TIMINGS[timing]).power_up()
    watch_outputs(dut)
    return board, await HMatrixKernel.open(board), numpy_rng()


async def loaded(kernel, shape, leaves):
    """Return the matrix on the board, and a function that checks one product with it."""
    matrix, golden = await kernel.load(pack(shape, leaves, VECTOR_WORDS)), Golden(shape, leaves)

    async def check(x):
        assert_same_bits(await kernel.multiply(matrix, x), golden.multiply(x))
        assert not (await kernel.status())["done"]
        assert not kernel.board.dut.irq_o.value

    return matrix, check


def one_leaf(rng):
    return (3, 5), [LowRank(0, 0, values(rng, 3, 1), values(rng, 1, 5))]


@cocotb.test(timeout_time=100, timeout_unit="us")
async def leaves_of_any_size_in_scattered_buffers(dut):
    board, kernel, rng = await begin(dut)
    board.page_bytes = 4096
    assert await kernel.read("vector_words") == VECTOR_WORDS
    shape = 37, 29
    matrix, check = await loaded(kernel, shape, random_leaves(rng, shape, cuts=7, most_rank=4))
    await check(values(rng, shape[1]))
    kernel.unload(matrix)
    assert not len(board.gpu) + len(board.board_memory), "a buffer was not freed"


@cocotb.test(timeout_time=300, timeout_unit="us")
async def strips_of_every_height_and_segments_of_every_length(dut):
    _, kernel, rng = await begin(dut, "instant")
    for size in range(1, 17, 1 if cocotb.SIM_NAME == "Verilator" else 7):
        shape = 16 + size, 2 * size + 1
        factors = values(rng, size, size), values(rng, size, shape[1])
        leaves = [Dense(0, 1, values(rng, 16, 2 * size)), LowRank(16, 0, *factors)]
        matrix, check = await loaded(kernel, shape, leaves)
        await check(values(rng, shape[1]))
        kernel.unload(matrix)


@cocotb.test(timeout_time=100, timeout_unit="us")
async def rounds_fill_the_vector_ram_and_no_tile_waits_for_a_sum(dut):
    _, kernel, rng = await begin(dut, "instant")
    leaves = [LowRank(row, 0, values(rng, 16, 48), values(rng, 48, 16)) for row in (0, 16)]
    assert pack((32, 16), leaves, VECTOR_WORDS).rounds == 2
    matrix, check = await loaded(kernel, (32, 16), leaves)
    await check(values(rng, 16))
    # The pipeline fills at the start, once in each round, and at the end.
    assert 0 < await kernel.read("cycles") - matrix.settings["entry_beats"] < 4 * 60


@cocotb.test(timeout_time=100, timeout_unit="us")
async def infinities_nans_and_subnormals_stay_in_their_rows(dut):
    _, kernel, _ = await begin(dut, "instant")
    block = np.array([[3e38, 0], [3e38, -3e38], [1e-39, -1e-39], [-0.0, -0.0], [1, -2e-38]])
    _, check = await loaded(kernel, (20, 3), [Dense(0, 1, block)])
    await check(np.array([3e38, 2, 2]))


@cocotb.test(timeout_time=100, timeout_unit="us")
async def errors_are_named_and_a_matrix_at_the_top_of_memory_is_right(dut):
    board, kernel, rng = await begin(dut)

    def at_the_top(name, size):
        return board.board_memory.map(name, BOARD_BYTES - size, size, blank=True).address

    board.allocate_board = at_the_top
    matrix, check = await loaded(kernel, *one_leaf(rng))
    good = matrix.settings | {"source": 2, "load": 0}
    for change, complaint in [
        *(({f"{part}_beats": 0}, "SIZE") for part in ("x", "program", "entry", "y")),
        ({"x_beats": VECTOR_WORDS // 16 + 1}, "SIZE"),
        ({"board": good["board"] - 32}, "BOARD_RANGE"),
        ({"board": good["board"] + BEAT_BYTES}, "BOARD_RANGE"),
        ({"board": 2**40}, "BOARD_RANGE"),
        ({"board": 0, "entry_beats": 2**32 - 1}, "BOARD_RANGE"),
        ({}, "DMA.*MISALIGNED"),
    ]:
        await kernel.start(**good | change)
        with pytest.raises(HardwareError, match=complaint):
            await kernel.finish(0)
    await check(values(rng, 5))


@cocotb.test(timeout_time=100, timeout_unit="us")
async def the_matrix_survives_a_reset_and_a_program_that_hangs(dut):
    board, kernel, rng = await begin(dut, "instant")
    matrix, check = await loaded(kernel, *one_leaf(rng))

    async def reset_in_mid_product():
        await RisingEdge(dut.memory_read_o)
        await ClockCycles(dut.clk_kernel_i, random.randrange(100))
        await board.reset_kernel()

    cocotb.start_soon(reset_in_mid_product())
    with pytest.raises(HardwareError, match="was reset"):
        await check(values(rng, 5))

    starved = replace(matrix, settings=matrix.settings | {"entry_beats": 1}, work=0)
    usual, board.timeouts = board.timeouts, replace(board.timeouts, stall=1e-6)
    with pytest.raises(HardwareError, match="hangs"):
        await kernel.multiply(starved, values(rng, 5))
    board.timeouts = usual
    await check(values(rng, 5))


def test_hmatrix(bench):
    bench.run("argot_hmatrix_top", {"VectorWords": VECTOR_WORDS, "SyncSlip": 1})
