"""argot_parts in every cycle: when it is done, and the part of any block of up to 2**16 - 1."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.configs import CONFIGS, Config
from argot_rtl.spec.records import MESH_WIDTH
from tb.support.draws import chance, in_turn
from tb.support.stimulus import config_of, packed
from tb.support.wires import Wires


class Choice:
    """The parts along each axis. Each cycle takes one cell from them, on all three axes at once."""

    def __init__(self):
        self.config = config_of(settings() | {"Bands": 1})
        # Only the last few blocks are smaller, and any high bit alone must set a block apart.
        high = [0] * 10 + [2**bit for bit in range(2, MESH_WIDTH)] + [None] * 4
        self.high_bits = [in_turn(high) for _ in range(3)]
        self.held, self.shape, self.parts = {}, [], []
        self.busy_for, self.settled_for, self.finished = 0, None, 0

    def new_mesh(self, axis):
        high, side = next(self.high_bits[axis]), self.config.side
        few = random.choice([0, 1, 2, 3, random.randrange(side)])
        blocks = max(high + few, 1) if high is not None else random.randrange(1, 2**MESH_WIDTH)
        most = self.config.block[axis]
        return blocks * most - random.randrange(most)

    def any_step(self, axis, backwards):
        """Return the step to a block near the end, or to one that differs from it in a bit."""
        count = len(self.parts[axis])
        smaller = self.parts[axis][-self.config.side :].count(self.parts[axis][-1])
        from_end = random.choice([0, smaller - 1, smaller, random.randrange(self.config.side)])
        bit = random.choice([0, 0, 2 ** count.bit_length() // 2, 1 << random.randrange(MESH_WIDTH)])
        from_end = (from_end ^ bit) % count
        return from_end if backwards else count - 1 - from_end

    def stimulus(self):
        # A start may also come while the parts still shrink, or with done_o, and then it wins.
        idle = not self.busy_for and (self.settled_for is None or self.settled_for > 10)
        starts = (idle and chance(0.5)) or (self.busy_for not in (0, 2) and chance(0.015))
        if starts:
            self.shape = [self.new_mesh(axis) for axis in range(3)]
            self.held = {
                "ragged_i": self.held["ragged_i"] if self.busy_for else chance(0.9),
                "mesh_i": packed([cells % 2**MESH_WIDTH for cells in self.shape], MESH_WIDTH),
                "blocks_i": packed(self.config.blocks(self.shape), MESH_WIDTH),
            }
        resets = chance(0.1 if starts or self.busy_for in (1, 2) else 0.003)
        inputs = {"rst_ni": not resets, "start_i": starts} | self.held
        if self.parts:
            octant = random.getrandbits(3)
            steps = [self.any_step(axis, octant >> axis & 1) for axis in range(3)]
            inputs |= {"octant_i": octant, "steps_i": packed(steps, MESH_WIDTH)}
        return inputs

    def rules(self, w):
        w["busy_o"], w["done_o"], w["last_cell_o"] = self.busy_for > 0, self.busy_for == 1, None
        if self.settled_for is not None:
            for axis, parts in enumerate(self.parts):
                step = w.before(w("steps_i").part(axis, 3), 2)
                part = parts[-1 - step if w.before("octant_i", 2) >> axis & 1 else step]
                w[w("last_cell_o").part(2 - axis, 3)] = part - 1
            self.settled_for += 1

        if self.busy_for == 1:
            self.settled_for, self.finished = 0, self.finished + 1
        self.busy_for = max(self.busy_for - 1, 0)
        if not w["rst_ni"]:
            self.busy_for, self.settled_for = 0, None
        elif w["start_i"]:
            self.parts = [self.config.parts(self.shape[i], i, w["ragged_i"]) for i in range(3)]
            cells_taken = max(len(each) * self.config.side - sum(each) for each in self.parts)
            self.busy_for, self.settled_for = cells_taken + 2, None
            assert self.busy_for <= self.config.side + 1


@cocotb.test(timeout_time=20, timeout_unit="us")
async def the_parts_are_those_of_the_host(dut):
    choice = Choice()
    await Wires(dut).check(choice.rules, choice.stimulus, cycles=settings()["cycles"])
    assert choice.finished > 10


@pytest.mark.rules
@pytest.mark.parametrize(("name", "cycles"), [("uneven", 4000), ("tiny", 600), ("dense", 1000)])
def test_parts_rules(bench, name, cycles):
    config = CONFIGS.get(name, Config(pes=(3, 1, 4), side=16, bands=1))
    shape = {k: v for k, v in config.parameters.items() if k.startswith(("Pes", "Side"))}
    bench.run("argot_parts", shape, cycles=cycles)
