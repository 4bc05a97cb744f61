"""argot_fft_reorder and argot_fft_transpose with a hollow buffer: the index of every pair.

The positions cover the whole buffer, and the sizes all that log_size_i can say. The formulas need
no special case for a size that is too short or too long, as a port keeps only the bits that it has.
"""

import itertools
import random

import cocotb
import pytest

from argot_rtl.spec.kernels.fft import BEAT_POINTS, JOB, LARGEST_SIZE, TORI, log2
from tb.kernels.fft.rules import play
from tb.support.hollow import ALL_MODULES

LOG_SIZES = range(JOB.largest("log_columns") + 1)
SETTLING = 3
"""The cycles after a change of the settings, in which no input may come."""


def has_settled(w, *names):
    return all(w.before(name, ago + 1) == w[name] for name in names for ago in range(SETTLING))


def ignore_the_order(w):
    for load in "block_mask", "write_index", "write_gap", "read_index", "read_gap":
        w[f"buffer.{load}_i"] = None


def reorder(w):
    w["in_ready_o"], w["buffer.write_data_i"] = "buffer.room_o", "in_data_i"
    w["buffer.reserve_i"] = w["buffer.write_i"] = w["in_valid_i"] and w["buffer.room_o"]
    w["buffer.read_i"] = w["reserve_o"] = w["buffer.readable_o"] and w["room_i"]
    w["out_data_o"], w["out_valid_o"] = "buffer.read_data_o", "buffer.read_valid_o"
    if not has_settled(w, "log_size_i"):
        ignore_the_order(w)
        return

    half = 2 ** w["log_size_i"] // 2
    pairs = max(half, 1)
    frame, k = divmod(w["buffer.read_position_o"], pairs)
    w["buffer.block_mask_i"] = pairs - 1
    w["buffer.write_index_i"], w["buffer.write_gap_i"] = 2 * w["buffer.write_position_o"], 1
    w["buffer.read_index_i"] = frame * 2 * pairs + k
    w["buffer.read_gap_i"] = half if half < LARGEST_SIZE else None


def bit_reversed(number, count):
    """Return a number below `count`, which is a power of two, with its bits in reverse order."""
    return int(f"{number:0{log2(count)}b}"[::-1], 2)


def column_at(turn, fpgas):
    """Each group of 8P columns leaves in the order 0, 8, ..., 8(P - 1), 1, 9, and so on."""
    group, rest = divmod(turn, BEAT_POINTS * fpgas)
    place, fpga = divmod(rest, fpgas)
    return (group * fpgas + fpga) * BEAT_POINTS + place


def transpose(w):
    w["buffer.write_data_i"], w["buffer.write_i"] = "in_data_i", "in_valid_i"
    w["room_o"] = "buffer.room_o"
    w["buffer.read_i"] = w["buffer.readable_o"] and w["outlet.room_o"]
    w["outlet.in_data_i"], w["outlet.in_valid_i"] = "buffer.read_data_o", "buffer.read_valid_o"
    if not has_settled(w, "log_size_i", "transpose_i", "log_fpgas_i"):
        ignore_the_order(w)
        return

    size, fpgas = 2 ** w["log_size_i"], 2 ** w["log_fpgas_i"]
    pairs = max(size // 2, 1)
    frame, k = divmod(w["buffer.write_position_o"], pairs)
    k = bit_reversed(k, pairs) if size <= LARGEST_SIZE else 0
    w["buffer.write_index_i"], w["buffer.write_gap_i"] = frame * 2 * pairs + k, size // 2

    point = 2 * w["buffer.read_position_o"]
    block, index, gap = pairs, point, 1
    if w["transpose_i"]:
        tile, rest = divmod(point, BEAT_POINTS * size)
        turn, row = divmod(rest, BEAT_POINTS)
        block, gap = BEAT_POINTS * size // 2, size
        index = (tile * BEAT_POINTS + row) * size + column_at(turn, fpgas)
        if fpgas > 1 and BEAT_POINTS * fpgas > size:
            index = None
    w["buffer.block_mask_i"] = block - 1
    w["buffer.read_index_i"], w["buffer.read_gap_i"] = index, gap


def held(settings, cycles):
    random.shuffle(settings)
    return (each for each in settings for _ in range(SETTLING + cycles))


@cocotb.test(timeout_time=5, timeout_unit="us")
async def reorder_pairs_each_point_with_the_one_half_a_frame_later(dut):
    await play(dut, reorder, held([{"log_size_i": each} for each in LOG_SIZES], 30))


@cocotb.test(timeout_time=5, timeout_unit="us")
async def transpose_undoes_the_reversal_and_reads_tiles_by_columns(dut):
    settings = [
        {"log_size_i": log_size, "transpose_i": fpgas > 0, "log_fpgas_i": log2(fpgas or any_torus)}
        for log_size, fpgas in itertools.product(LOG_SIZES, (0, *TORI))
        for any_torus in random.choices([*TORI])
    ]
    await play(dut, transpose, held(settings, 14))


@pytest.mark.rules
@pytest.mark.parametrize("name", ["reorder", "transpose"])
def test_orders(bench, name):
    bench.run(f"argot_fft_{name}", only=f"{name}_", hollow=ALL_MODULES)
