"""argot_hmatrix_product and argot_hmatrix_dot against their block diagrams."""

import random

import cocotb
import pytest

from argot_rtl.spec import shell
from argot_rtl.spec.kernels.hmatrix import TILE
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires

Y_DEPTH = 64


def product(w):
    for number, (name, run) in enumerate(
        (("words", "words"), ("entries", "entries"), ("results", "y"))
    ):
        w.join(f"{name}.memory_", "arbiter.client_", (number, 3))
        w[f"{name}.run_data_i"] = f"{run}_i"
        waits = w.before(f"{name}.run_valid_i") and not w.before(f"{name}.run_ready_o")
        w[f"{name}.run_valid_i"] = waits or not w.before("rst_ni")
        w[w("arbiter.client_writedata_i").part(number, 3)] = "results.memory_writedata_o"
    w[w("arbiter.client_write_i")[:2]] = 0
    for side, layout in zip("io", shell.MEMORY.layouts, strict=True):
        w.spread(f"memory_{side}", layout, "arbiter.memory_")
    for source, sink in (
        ("words.out_", "operands.word_"),
        ("entries.out_", "tiles.beat_"),
        ("y.out_", "results.in_"),
    ):
        w.join(source, sink)
    w["operands.coefficient_data_i"] = w["y.in_data_i"] = "tiles.result_o"
    w["y.in_valid_i"], w["written_o"] = "tiles.y_valid_o", "results.done_o"
    # Half of the FIFO is kept for the results in flight.
    w["tiles.room_i"] = w.before("y.fill_o") < Y_DEPTH // 2


def any_fill():
    edge = Y_DEPTH // 2 - 1, Y_DEPTH // 2
    return {"y.fill_o": random.choice([*edge, *random.sample(range(2 * Y_DEPTH), 4)])}


def dot(w):
    """Neighbours are added first. The sums are numbered from the root down."""
    level = []
    for term in range(TILE):
        for name in "a_i", "b_i":
            w[f"product[{term}].multiply.{name}"] = w(name).part(term, TILE)
        level.append(f"product[{term}].multiply.product_o")
    while pairs := len(level) // 2:
        adders = [f"sum[{pairs + pair}].add." for pair in range(pairs)]
        for adder, left, right in zip(adders, level[::2], level[1::2], strict=True):
            w[adder + "a_i"], w[adder + "b_i"] = left, right
        level = [adder + "sum_o" for adder in adders]
    w["dot_o"] = level[0]


@cocotb.test(timeout_time=1, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    if dut._name == "argot_hmatrix_dot":
        await Wires(dut).check(dot, cycles=100)
    else:
        await Wires(dut).check(product, any_fill)


@pytest.mark.simulators("icarus")
def test_product_wiring(bench):
    bench.run("argot_hmatrix_product", {"VectorWords": 64}, hollow=ALL_MODULES)


@pytest.mark.rules
def test_dot_wiring(bench):
    bench.run("argot_hmatrix_dot", hollow=ALL_MODULES)
