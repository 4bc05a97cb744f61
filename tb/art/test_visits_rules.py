"""argot_visits with hollow multipliers, in every cycle, on meshes of up to 2**16 - 1 blocks a side.

No run can walk such a mesh, so the bench skips visits by writing the steps into their register.
"""

import random

import cocotb
import pytest

from argot_rtl.art.directions import OCTANT_ORDER
from argot_rtl.cosim.runner import settings
from argot_rtl.spec.memory import BEAT_ADDRESS_WIDTH
from argot_rtl.spec.records import DIRECTIONS_WIDTH, MESH_WIDTH, OCTANTS, VISIT
from tb.support.draws import below_a_carry, chance
from tb.support.hollow import ALL_MODULES
from tb.support.insides import inside
from tb.support.stimulus import any_size, packed
from tb.support.wires import Wires

OPERANDS = "line.b_i", "line.c_i", "number.c_i"
"""A block's number is (x * blocks along y + y) * blocks along z + z. These are x, y and z."""


def any_count():
    """Return a number of blocks. Most are large, and some end in many zeros."""
    large, round_number = random.randrange(2**15, 2**MESH_WIDTH), below_a_carry(MESH_WIDTH, 1) + 1
    return random.choice([1, any_size(MESH_WIDTH), round_number, round_number, *[large] * 4])


def any_step(count):
    """Return a step along an axis: at an end, one bit away from an end, or just before a carry."""
    bit, last = 1 << random.randrange(MESH_WIDTH), count - 1
    steps = 0, last, last, bit, bit, last ^ bit, below_a_carry(MESH_WIDTH, 1)
    return random.choice([each for each in steps if each < count])


class Walk:
    """The walk in time. Each `yield` in `visits` ends a cycle."""

    def __init__(self, dut):
        (self.register,) = inside(dut, "steps_q")
        self.running, self.held, self.blocks, self.steps = None, {}, [], []
        self.next_blocks = []
        self.may_skip = self.offers = False
        self.finished = 0

    def new_job(self):
        self.next_blocks = [any_count() for _ in range(3)]
        return {
            "blocks_i": packed(self.next_blocks, MESH_WIDTH),
            "cells_i": random.getrandbits(BEAT_ADDRESS_WIDTH),
            "directions_i": random.getrandbits(32 * OCTANTS),
        }

    def stimulus(self):
        ready = chance(0.7)
        # A start also wins over the step to the next visit.
        restarts = self.finished > 0 and self.offers and ready and chance(0.03)
        starts = restarts if self.running else chance(0.5)
        resets = self.finished > 0 and chance(0.003 if self.running else 0.15)
        if starts:
            self.held = self.new_job()
        elif self.may_skip and chance(0.75):
            at_the_end = chance(0.4)
            self.steps = [each - 1 if at_the_end else any_step(each) for each in self.blocks]
            self.register.value = packed(self.steps, MESH_WIDTH)
        busy = {"line.busy_o": chance(0.2), "number.busy_o": chance(0.2)}
        inputs = {"rst_ni": not resets, "start_i": starts, "visit_ready_i": ready}
        return inputs | busy | self.held

    def visit(self, w, octant, **fields):
        self.may_skip = False
        places = zip(self.steps, self.blocks, strict=True)
        block = [n - 1 - step if octant >> i & 1 else step for i, (step, n) in enumerate(places)]
        yield
        w["line.start_i"] = 1
        w["line.b_i"], w["line.c_i"] = block[:2]
        yield
        while True:
            w["number.start_i"], w["number.c_i"] = 1, block[2]
            waits = w["line.busy_o"]
            yield
            if not waits:
                break
        while w["number.busy_o"]:
            yield
        yield
        offset = w["number.result_o"] * settings()["BlockBeats"]
        yield
        address = (w["cells_i"] + offset) % 2**BEAT_ADDRESS_WIDTH
        walls = [block[face // 2] == face % 2 * (self.blocks[face // 2] - 1) for face in range(6)]
        fields |= {"octant": octant, "steps": packed(self.steps, MESH_WIDTH), "block": address}
        self.offers = True
        while self.offers:
            yield
            w["visit_data_o"] = VISIT.pack(walls=packed(walls, 1) & w["ends_i"], **fields)
            w["visit_valid_o"], self.offers = 1, not w["visit_ready_i"]
            for operand, place in zip(OPERANDS, block, strict=True):
                w[operand] = place

    def advance(self):
        """Go to the next block in raster order, z fastest. Return False after the last."""
        for axis in 2, 1, 0:
            self.steps[axis] = (self.steps[axis] + 1) % self.blocks[axis]
            if self.steps[axis]:
                return True
        return False

    def visits(self, w):
        counts = [
            int(w("directions_i").part(i, OCTANTS)[:DIRECTIONS_WIDTH]) for i in range(OCTANTS)
        ]
        for turn, octant in enumerate(OCTANT_ORDER):
            run = {"first_direction": sum(counts[:turn]), "directions": counts[turn]}
            more = True
            while more:
                self.may_skip = True
                yield
                yield from self.visit(w, octant, **run)
                more = self.advance()
        self.running, self.finished = None, self.finished + 1
        yield

    def rules(self, w):
        w["busy_o"] = bool(self.running)
        w["*.start_i"] = w["visit_valid_o"] = 0
        for name in "visit_data_o", *OPERANDS:
            w[name] = None
        w["line.a_i"], w["number.b_i"] = w("blocks_i").part(1, 3), w("blocks_i").part(2, 3)
        w["number.a_i"] = "line.result_o"
        if self.running:
            next(self.running)

        if not w["rst_ni"]:
            self.running, self.may_skip, self.offers = None, False, False
        elif w["start_i"]:
            self.blocks, self.steps, self.running = self.next_blocks, [0, 0, 0], self.visits(w)
            next(self.running)


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_visit_comes_in_its_turn_and_in_its_cycle(dut):
    walk = Walk(dut)
    await Wires(dut).check(walk.rules, walk.stimulus, cycles=3500)
    assert walk.finished


@pytest.mark.rules
def test_visits_rules(bench):
    bench.run("argot_visits", {"BlockBeats": 481}, hollow=ALL_MODULES)
