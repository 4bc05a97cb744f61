"""argot_be with hollow tallies: what each pass adds to them, and where the rays then go."""

import random

import cocotb
import pytest

from argot_rtl.art.directions import SIDE_AXES
from argot_rtl.cosim.runner import settings
from argot_rtl.spec.records import PASS
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import packed
from tb.support.wires import Wires, random_word


class Face:
    """A BE's face, and whether it was upstream of the PE in the last pass."""

    def __init__(self):
        self.face, self.side = settings()["Face"], settings()["Side"]
        self.across, self.high = divmod(self.face, 2)
        self.was_upstream = False

    def part(self, last_cells, bank):
        """Return a bank's cells along x, y and z."""
        if not settings()["Ragged"]:
            return [self.side] * 3
        return [last_cells // self.side ** (3 * bank + 2 - i) % self.side + 1 for i in range(3)]

    def stimulus(self):
        """Make many passes that cross the face, and many that only just miss it."""
        bits, bank = self.side.bit_length() - 1, random.getrandbits(1)
        last_cells = packed(
            (random.choice([self.side, random.randint(1, self.side)]) - 1 for _ in range(6)), bits
        )
        layer = random.choice([0, self.part(last_cells, bank)[self.across] - 1])
        layer ^= (random.random() < 0.4) << random.randrange(bits)
        layer += self.side * random.randrange(PASS.largest("layer") // self.side + 1)
        axes = {
            name: random.choice([self.across, random.randrange(4)])
            for name in ("axis", "entry", "exit")
        }
        return {
            "last_cell_i": last_cells,
            "pass_data_i": random_word(PASS, layer=layer, bank=bank, **axes),
            "pass_valid_i": random.random() < 0.7,
            "to_send.more_ready_o": random.random() < 0.85,
            "to_take.more_ready_o": random.random() < 0.85,
        }

    def passes(self, w):
        """Expect a pass to add a row of rays, or in the layer next to the face a whole plane."""
        fields, (u, v) = PASS.unpack(w["pass_data_i"]), SIDE_AXES[self.across]
        part = self.part(w["last_cell_i"], fields["bank"])
        upstream = fields["octant"] >> self.across & 1 == self.high
        crosses = fields["entry" if upstream else "exit"] == self.across
        if fields["axis"] == self.across:
            crosses &= fields["layer"] % self.side == (0 if upstream else part[self.across] - 1)
            earlier = self.part(w.before("last_cell_i"), fields["bank"])
            w["*.more_i"] = earlier[u] * earlier[v]
        else:
            w["*.more_i"] = part[v if fields["axis"] == u else u]
        w["*.more_wall_i"] = fields["walls"] >> self.face & 1

        reverses = upstream != self.was_upstream and w["to_send.busy_o"] and w["to_take.busy_o"]
        ready = w["to_send.more_ready_o"] and w["to_take.more_ready_o"] and not reverses
        taken = w["pass_valid_i"] and (ready or settings()["Prompted"])
        w["pass_ready_o"] = ready
        w["to_send.more_valid_i"] = taken and crosses and upstream
        w["to_take.more_valid_i"] = taken and crosses and not upstream
        self.was_upstream = bool(w["rst_ni"]) and (upstream if taken else self.was_upstream)

    def rays(self, w):
        """Expect a wall to make or drop the rays that are due, and others to pass them on."""
        sends = w["to_send.due_o"] and not (self.was_upstream and w["to_take.busy_o"])
        makes, takes, drops = w["to_send.wall_o"], w["to_take.due_o"], w["to_take.wall_o"]
        w["to_pe_data_o"] = "background_i" if makes else "outer_in_data_i"
        w["to_pe_valid_o"] = sends and (makes or w["outer_in_valid_i"])
        w["outer_in_ready_o"] = sends and not makes and w["to_pe_ready_i"]
        w["outer_out_data_o"] = "from_pe_data_i"
        w["outer_out_valid_o"] = takes and not drops and w["from_pe_valid_i"]
        w["from_pe_ready_o"] = takes and (drops or w["outer_out_ready_i"])
        w["to_send.moved_i"] = w["to_pe_valid_o"] and w["to_pe_ready_i"]
        w["to_take.moved_i"] = w["from_pe_valid_i"] and w["from_pe_ready_o"]
        w["busy_o"] = w["to_send.busy_o"] or w["to_take.busy_o"]

    def rules(self, w):
        self.rays(w)
        self.passes(w)


@cocotb.test(timeout_time=10, timeout_unit="us")
async def passes_are_counted_and_rays_are_steered(dut):
    face = Face()
    await Wires(dut).check(face.rules, face.stimulus, cycles=1500)


@pytest.mark.rules
@pytest.mark.parametrize(
    ("face", "side", "bands", "ragged", "prompted"),
    [
        (0, 8, 3, 1, 1),
        (1, 4, 1, 0, 0),
        (2, 4, 1, 0, 1),
        (3, 8, 1, 1, 0),
        (4, 8, 2, 0, 0),
        (5, 8, 3, 1, 1),
    ],
)
def test_be_rules(bench, face, side, bands, ragged, prompted):
    parameters = {"Face": face, "Side": side, "Bands": bands, "Ragged": ragged}
    bench.run("argot_be", parameters | {"Prompted": prompted}, hollow=ALL_MODULES)
