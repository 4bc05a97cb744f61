"""argot_pass_maker in every cycle: one pass for each segment of each layer that lies in a part."""

import random
from collections import deque

import cocotb
import pytest

from argot_rtl.art.directions import SIDE_AXES
from argot_rtl.cosim.runner import settings
from argot_rtl.spec.records import DIRECTION, LAYER, PASS
from tb.support.draws import chance, in_turn
from tb.support.stimulus import packed
from tb.support.wires import Wires, random_word


def segments_of(record, axis):
    """Return a layer's segments. Its rays enter and leave it along the dominant axis."""
    layer, (u, v) = LAYER.unpack(record), SIDE_AXES[axis]
    sides = [u] * layer["crosses_u"] + [v] * layer["crosses_v"]
    faces = [axis, *(sides[::-1] if layer["v_first"] else sides), axis]
    return deque(
        {"length": layer["lengths"] >> 32 * i & 2**32 - 1, "entry": faces[i], "exit": faces[i + 1]}
        for i in range(len(faces) - 1)
    )


class Direction:
    """The direction that is offered, its layer, and the segments that this has left."""

    def __init__(self):
        self.side, self.finished = settings()["Side"], set()
        # The longest axis comes first, and once. An axis of 3 is corrupt, and counts as z.
        self.axes = in_turn([1, 2, 3] + [0] * (settings()["BlockX"] < 100))
        self.begin(0)

    def begin(self, code):
        self.record, self.axis = random_word(DIRECTION, axis=code), min(code, 2)
        self.layers = settings()["Block" + "XYZ"[self.axis]]
        self.part = [random.randint(1, self.side) for _ in range(3)]
        self.offer(0)

    def offer(self, index):
        self.index, self.layer = index, random.getrandbits(LAYER.width)
        self.segments = segments_of(self.layer, self.axis)

    def stimulus(self):
        return {
            "rst_ni": not (self.finished and chance(0.015)),
            "last_cell_i": packed(
                [each - 1 for each in self.part[::-1]], self.side.bit_length() - 1
            ),
            "direction_data_i": self.record,
            "layer_data_i": self.layer,
            **{
                f"{name}_i": chance(0.9)
                for name in ("direction_valid", "layer_valid", "pass_ready")
            },
        }

    def rules(self, w):
        in_part = self.index % self.side < self.part[self.axis]
        offers = in_part and w["direction_valid_i"] and w["layer_valid_i"]
        copied = {name: w[f"{name}_i"] for name in ("octant", "walls", "bank")}
        copied["weight"] = w[w("direction_data_i").field(DIRECTION, "weight")]
        w["pass_data_o"] = PASS.pack(axis=self.axis, layer=self.index, **copied, **self.segments[0])
        w["pass_valid_o"] = offers

        if offers and w["pass_ready_i"]:
            self.segments.popleft()
        ends = not self.segments if in_part else w["layer_valid_i"]
        last = ends and self.index == self.layers - 1
        w["layer_ready_o"], w["direction_ready_o"] = ends, last
        if last:
            self.finished.add(self.axis)
        if last or not w["rst_ni"]:
            self.begin(next(self.axes))
        elif ends:
            self.offer(self.index + 1)


@cocotb.test(timeout_time=10, timeout_unit="us")
async def every_record_gives_its_passes(dut):
    direction = Direction()
    await Wires(dut).check(direction.rules, direction.stimulus, cycles=settings()["cycles"])
    assert direction.finished == {0, 1, 2}


@pytest.mark.rules
@pytest.mark.parametrize(
    ("x", "y", "z", "side", "cycles"), [(536, 16, 24, 8, 3500), (8, 12, 4, 4, 1500)]
)
def test_pass_maker(bench, x, y, z, side, cycles):
    block = {"BlockX": x, "BlockY": y, "BlockZ": z, "Side": side}
    bench.run("argot_pass_maker", block, cycles=cycles)
