"""argot_pe_issue: each segment's cell and faces, and the exact cycle in which it may issue."""

import random

import cocotb
import pytest

from argot_rtl.art.directions import SIDE_AXES
from argot_rtl.cosim.runner import settings
from argot_rtl.spec.records import PASS
from tb.support.stimulus import packed
from tb.support.wires import Wires, random_word

PLANE, NO_AXIS = 6, 3
"""The route of a ray that stays in the PE, and the spare code of a pass's fields for an axis."""


class Raster:
    """The place in a layer: `issued` segments of the pass have gone, in raster order.

    Only the dominant axis and the part decide that order, so the pass's other fields change in
    every cycle here. The spare code counts as z for the dominant axis, and crosses no face.
    """

    def __init__(self):
        self.side, self.issued, self.octant, self.passes = settings()["Side"], 0, 0, 0
        self.bits = self.side.bit_length() - 1

    def stimulus(self):
        if not self.issued:
            self.axis = random.choice([0, 0, 1, 1, 2, NO_AXIS])
            self.part = [random.randint(2, self.side) for _ in range(3)]
        layer = random.choice([0, self.part[min(self.axis, 2)] - 1])
        layer ^= random.choice([0, 0, 1 << random.randrange(self.bits), random.getrandbits(10)])
        turn = random.choice([0, 0, 1 << random.randrange(3), random.randrange(8)])
        inputs = {
            "rst_ni": random.random() > (0.005 if self.issued else 0.1),
            "pass_valid_i": random.random() < 0.92,
            "pass_data_i": random_word(
                PASS, axis=self.axis, layer=layer, octant=self.octant ^ turn
            ),
            "last_cell_i": packed((cells - 1 for cells in reversed(self.part)), self.bits),
            "sums_in_flight_i": random.random() < 0.3,
        }
        return inputs | {name: random.getrandbits(6) for name in ("claimable_i", "reservable_i")}

    def rules(self, w):
        fields, part, axis = PASS.unpack(w["pass_data_i"]), self.part, min(self.axis, 2)
        (u, v), steps = SIDE_AXES[axis], [fields["layer"] % self.side] * 3
        steps[v], steps[u] = divmod(self.issued, part[u])
        backwards = [fields["octant"] >> i & 1 for i in range(3)]
        cell = [
            (part[i] - 1 - steps[i]) % self.side if backwards[i] else steps[i] for i in range(3)
        ]
        w["address_o"] = packed(reversed(cell), self.bits)

        entry, exit = fields["entry"], fields["exit"]
        enters = entry != NO_AXIS and steps[entry] == 0
        leaves = exit != NO_AXIS and steps[exit] == part[exit] - 1
        origin = 2 * entry + backwards[entry] if enters else PLANE
        goal = 2 * exit + 1 - backwards[exit] if leaves else PLANE
        w["from_o"] = None if entry == NO_AXIS else origin
        w["to_o"] = None if exit == NO_AXIS else goal

        pauses = fields["octant"] != self.octant and w["sums_in_flight_i"]
        wanted = w["pass_valid_i"] and not pauses
        has_ray = not enters or w["claimable_i"] >> origin & 1
        has_room = not leaves or w["reservable_i"] >> goal & 1
        issues = wanted and has_ray and has_room
        ends = issues and self.issued == part[u] * part[v] - 1
        w["issue_o"], w["pass_ready_o"] = issues, ends
        w["input_stall_o"] = wanted and not has_ray
        w["output_stall_o"] = wanted and has_ray and not has_room
        w["claim_o"], w["reserve_o"] = (issues and enters) << origin, (issues and leaves) << goal

        self.passes += ends
        if not w["rst_ni"]:
            self.issued = self.octant = 0
        elif issues:
            self.issued, self.octant = 0 if ends else self.issued + 1, fields["octant"]


@cocotb.test(timeout_time=20, timeout_unit="us")
async def segments_issue_in_raster_order_as_soon_as_they_can(dut):
    raster = Raster()
    await Wires(dut, hollow=False).check(raster.rules, raster.stimulus, cycles=500 * raster.side)
    assert raster.passes > 30


@pytest.mark.rules
@pytest.mark.parametrize("side", [4, 8])
def test_pe_issue(bench, side):
    bench.run("argot_pe_issue", {"Side": side})
