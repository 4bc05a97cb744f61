"""argot_be: it moves exactly the rays that its PE's passes call for, in each of its modes."""

import random
from collections import deque

import cocotb
import numpy as np
import pytest
from cocotb.triggers import ClockCycles, RisingEdge

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.records import PASS
from tb.pe.model import PeModel
from tb.support.parameters import setting
from tb.support.signals import PACES, StreamSink, StreamSource, numpy_rng, start
from tb.support.stimulus import passes_of, random_passes

SIDE, BANDS = setting("Side", 4), setting("Bands", 2)
EXTRA = 3  # rays on offer beyond those that are due


def rays_across_the_face(passes):
    """Yield, for each pass, what a PE takes in and sends out through the BE's face."""
    rng, face = numpy_rng(), settings()["Face"]
    cubes = rng.random((4, BANDS, SIDE, SIDE, SIDE), np.float32)
    model = PeModel(dict(zip(("depth", "source", "a", "b"), cubes, strict=True)), rng)
    for each in passes:
        model.inbound[face], model.outbound[face] = [], []
        model.run([each])
        yield model.inbound[face], model.outbound[face]


async def rays_cross_in_turn(dut, crossings):
    """Check `busy_o` and the turns in every cycle, given each pass's rays to and from the PE."""
    crossings, taken = iter(crossings), 0
    to_take, to_send = 0, deque()  # For each ray to send, the rays that must be taken before it.
    while True:
        await RisingEdge(dut.clk_i)
        assert dut.busy_o.value == (taken < to_take or bool(to_send))
        if dut.to_pe_valid_o.value and dut.to_pe_ready_i.value:
            assert taken >= to_send.popleft(), "a ray was sent before its turn"
        taken += bool(dut.from_pe_ready_o.value and dut.from_pe_valid_i.value)
        if dut.pass_valid_i.value and dut.pass_ready_o.value:
            inbound, outbound = next(crossings)
            to_send += [to_take] * inbound
            to_take += outbound


@cocotb.test(timeout_time=50, timeout_unit="us")
@cocotb.parametrize(wall_chance=[1, 0, 0.5], pace=PACES)
async def exactly_the_rays_that_are_due(dut, wall_chance, pace):
    clock, face, background = dut.clk_i, settings()["Face"], random.getrandbits(32 * BANDS)
    if wall_chance == 1:  # Each bit has both values.
        background = {"steady": 2 ** (32 * BANDS) - 1, "choppy": 0}.get(pace, background)
    dut.background_i.value, dut.last_cell_i.value = background, 2 ** len(dut.last_cell_i) - 1
    commands, from_pe, outer_in = (
        StreamSource(dut, name, clock, pace) for name in ("pass", "from_pe", "outer_in")
    )
    await start(dut)
    to_pe, outer_out = (StreamSink(dut, name, clock, pace) for name in ("to_pe", "outer_out"))

    passes = [each for _ in range(3 if 0 < wall_chance < 1 else 1) for each in random_passes(SIDE)]
    rays = {"to_pe": [], "from_pe": [], "in": [], "out": []}
    crossings = []
    for each, (inbound, outbound) in zip(passes, rays_across_the_face(passes), strict=True):
        wall = random.random() < wall_chance
        each["walls"] = random.getrandbits(6) & ~(1 << face) | wall << face
        # The BE's PE may be any one of the array, so only the layer within the PE counts.
        each["layer"] += SIDE * random.randrange(4)
        rays["to_pe"] += [background] * len(inbound) if wall else inbound
        rays["from_pe"] += outbound
        crossings.append((len(inbound), len(outbound)))
        rays["in"] += [] if wall else inbound
        rays["out"] += [] if wall else outbound
    for source, name in ((outer_in, "in"), (from_pe, "from_pe")):
        for ray in rays[name] + [0] * EXTRA:
            source.append(ray)
    cocotb.start_soon(rays_cross_in_turn(dut, crossings))
    for each in passes:
        await commands.send(PASS.pack(**each), sync=False)
    await RisingEdge(clock)
    while dut.busy_o.value:
        await RisingEdge(clock)
    assert len(to_pe.words) == len(rays["to_pe"])
    await ClockCycles(clock, 100)

    assert (to_pe.words, outer_out.words) == (rays["to_pe"], rays["out"])
    assert (from_pe.taken, outer_in.taken) == (len(rays["from_pe"]), len(rays["in"]))


@cocotb.test(timeout_time=50, timeout_unit="us")
@cocotb.parametrize(upstream=[True, False], behind_another_block=[False, True])
async def a_backlog_holds_the_passes_up_and_loses_nothing(dut, upstream, behind_another_block):
    axis, high = divmod(settings()["Face"], 2)
    dut.background_i.value = dut.to_pe_ready_i.value = 0
    dut.last_cell_i.value = 2 ** len(dut.last_cell_i) - 1
    dut.from_pe_valid_i.value = dut.outer_in_data_i.value = 0
    dut.outer_in_valid_i.value = dut.outer_out_ready_i.value = 1
    commands = StreamSource(dut, "pass", dut.clk_i)
    await start(dut)
    direction = list(passes_of((high == upstream) << axis, axis, 1, [[(1, axis)]] * SIDE))
    planes = 140  # more than twice what the counters hold
    for number, each in enumerate(direction * planes):
        inner = behind_another_block and number >= SIDE
        commands.append(PASS.pack(**each | ({"walls": 0} if inner else {})))
    await ClockCycles(dut.clk_i, planes * SIDE + 10)
    assert not dut.pass_ready_o.value

    to_pe = StreamSink(dut, "to_pe", dut.clk_i)
    dut.from_pe_data_i.value, dut.from_pe_valid_i.value = 0, 1
    dropped = 0
    while dut.busy_o.value:
        await RisingEdge(dut.clk_i)
        dropped += int(dut.from_pe_ready_o.value)
    rays = planes * SIDE**2
    assert (len(to_pe.words), dropped) == ((rays, 0) if upstream else (0, rays))


@pytest.mark.parametrize("face", [0, 5])
def test_be(bench, face):
    bench.run("argot_be", {"Face": face, "Side": SIDE, "Bands": BANDS})


@pytest.mark.signoff
@pytest.mark.simulators("icarus")
@pytest.mark.parametrize(("face", "side", "bands"), [(1, 4, 1), (2, 4, 1), (3, 8, 3), (4, 4, 1)])
def test_the_other_faces_as_shipped(bench, face, side, bands):
    parameters = {"Face": face, "Side": side, "Bands": bands}
    bench.run("argot_be", parameters, only="wall_chance=0.5/pace=steady")


@pytest.mark.signoff
@pytest.mark.simulators("verilator")
@pytest.mark.parametrize("face", [1, 2])
def test_a_ragged_be_on_whole_cubes(bench, face):
    parameters = {"Face": face, "Side": 8, "Bands": 1, "Ragged": 1}
    bench.run("argot_be", parameters, only="exactly.*chance=(0.5|1/pace=(steady|choppy))")
