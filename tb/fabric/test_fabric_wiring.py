"""argot_fabric against its block diagram: the passes, the cell ports, and the rays at each face."""

import itertools
import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.records import PASS
from tb.support.draws import in_turn
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import packed
from tb.support.wires import Wires, random_word

FACES = 6


class Array:
    """The PEs and their edges, with what the fabric's few registers hold."""

    def __init__(self, w):
        self.w, self.shape = w, [settings()[f"Pes{axis}"] for axis in "XYZ"]
        self.side, self.bands = settings()["Side"], settings()["Bands"]
        self.ports, self.group = settings()["CellPorts"], 1 + settings()["Paired"]
        self.places = list(itertools.product(*map(range, self.shape)))
        self.pes = range(len(self.places))
        self.edges = [
            (pe, face, f"pe[{pe}].face[{face}].edge.edge.")
            for face in range(FACES)
            for pe in self.pes
            if self.neighbour(pe, face) is None
        ]
        self.readies = [f"pe[{pe}].queue.in_ready_o" for pe in self.pes]
        self.readies += [edge + "pass_ready_o" for *_, edge in self.edges]
        self.accepted, self.holders = False, []
        self.read = [None] * self.ports  # A port's register has no reset.

    def neighbour(self, pe, face):
        place = list(self.places[pe])
        place[face // 2] += 1 if face % 2 else -1
        return self.places.index(tuple(place)) if tuple(place) in self.places else None

    def offers(self):
        """Yield passes for each slab of PEs, and for each layer that is one bit away from it."""
        bits = PASS.span("layer")[1]
        flips = [0] * 4 + [1 << bit for bit in range(self.side.bit_length() - 1, bits)]
        slabs = [(axis, slab) for axis in range(3) for slab in range(self.shape[axis])]
        for (axis, slab), flip in in_turn(itertools.product(slabs, flips)):
            layer = slab * self.side + random.randrange(self.side) ^ flip
            yield {"pass_data_i": random_word(PASS, axis=axis, layer=layer)}

    def handshakes(self):
        """Yield each pass until it is taken. Many first wait, each for just one reason."""
        ready = dict.fromkeys([*self.readies, "rst_ni", "pass_valid_i"], 1)
        reasons = in_turn(ready)
        for offer in self.offers():
            if random.random() < 0.5:
                yield ready | offer | {next(reasons): 0}
            yield from [ready | offer] * 2

    def work(self):
        """Yield the signs of work in hand: often just one, and otherwise none or any."""
        signs = [{edge + "busy_o": 1} for *_, edge in self.edges]
        for name in (f"pe[{pe}]." for pe in self.pes):
            fill = name + "queue.fill_o"
            signs += [{fill: 1 << bit} for bit in range(self.w(fill).width)]
            signs += [{name + "pe.busy_o": 1 << bank} for bank in (0, 1)]
            signs += [{name + "queue.out_valid_o": 1, fill: 1}] * 4
        idle = {name: 0 for sign in signs for name in sign}
        return in_turn([idle | sign for sign in signs] + [idle] * 4 + [{}] * 12)

    def cell_accesses(self):
        width = self.w("cell_index_i").width // self.ports
        while True:
            yield {
                "cell_index_i": random.getrandbits(width * self.ports),
                "cell_read_i": packed((random.random() < 0.8 for _ in range(self.ports)), 1),
                "cell_paired_i": random.getrandbits(1),
            }

    def stimulus(self):
        for one, two, three in zip(
            self.handshakes(), self.work(), self.cell_accesses(), strict=False
        ):
            yield one | two | three

    def passes(self, w):
        """Expect a pass, rounded, at the PEs that hold its layer, a cycle after all are ready."""
        fields, dropped = PASS.unpack(w["pass_data_i"]), 24 - settings()["Significand"]
        kept = 32 - dropped
        w["length.value_i"], w["weight.value_i"] = fields["length"], fields["weight"]
        rounded = w["length.value_o"] >> dropped, w["weight.value_o"] >> dropped
        w["pass_ready_o"] = self.accepted
        for pe in self.pes:
            queue, name = f"pe[{pe}].queue.", f"pe[{pe}].pe."
            w[queue + "in_data_i"] = packed([*rounded, w["pass_data_i"] >> 64], kept)
            w[queue + "in_valid_i"] = pe in self.holders
            w.join(name + "pass_", queue + "out_")
            head = w(queue + "out_data_o")
            length, weight = w[head[:kept]] << dropped, w[head[kept : 2 * kept]] << dropped
            w[name + "pass_data_i"] = packed([length, weight, w[head[2 * kept :]]], 32)
        for pe, _, edge in self.edges:
            w[edge + "pass_valid_i"] = pe in self.holders

        needed = "rst_ni", "pass_valid_i", *self.readies
        self.accepted = not self.accepted and all(w[name] for name in needed)
        axis, slab = fields["axis"], fields["layer"] // self.side
        if fields["octant"] >> axis & 1:
            slab = self.shape[axis] - 1 - slab
        self.holders = [pe for pe in self.pes if self.accepted and self.places[pe][axis] == slab]

    def status(self, w):
        banks = 0
        for pe in self.pes:
            queue, name = f"pe[{pe}].queue.", f"pe[{pe}].pe."
            banks |= w[name + "busy_o"]
            if w[queue + "out_valid_o"]:
                banks |= 1 << w[w(name + "pass_data_i").field(PASS, "bank")]
            elif w[queue + "fill_o"]:
                banks = 0b11
            for event in "issue_o", "input_stall_o", "output_stall_o":
                w[w(event)[pe]] = w.before(name + event)
        w["bank_busy_o"] = banks
        w["busy_o"] = bool(banks) or any(w[edge + "busy_o"] for *_, edge in self.edges)

    def cell_port(self, w, port):
        """Expect a port to reach the PE that its index names, or with pairs both of that pair."""
        paired = settings()["Paired"] and w["cell_paired_i"]
        index, data = (w(name).part(port, self.ports) for name in ("cell_index_i", "cell_data_i"))
        slot, address = divmod(w[index], self.side**3)
        served = [pe for pe in self.pes if pe // self.group % self.ports == port]
        for pe in served:
            name, loader = f"pe[{pe}].pe.", f"cell_port[{port}].member[{pe % self.group}].loader."
            w[loader + "paired_i"], w[loader + "record_i"] = paired, data
            w[loader + "odd_slot_i"] = slot % self.group
            named = pe // 2 == slot // 2 if paired else pe == slot
            for access in "cell_write_i", "cell_read_i":
                w[name + access] = named and w[w(access)[port]]
            w[name + "cell_sums_only_i"] = paired and slot % 2
            w[name + "cell_address_i"], w[name + "cell_data_i"] = address, loader + "cell_o"

        w[w("cell_data_o").part(port, self.ports)] = self.read[port]
        if w.before(w("cell_read_i")[port]):
            turn, member = divmod(w.before(index) // self.side**3, self.group)
            first = served[turn // self.ports * self.group]
            own, other = (w(f"pe[{pe}].pe.cell_data_o") for pe in (first + member, first))
            halves = [own.part(half, 2 * self.bands) for half in range(2 * self.bands)]
            if paired:  # The first PE's sums are in the low half of each band.
                halves[::2] = [other.part(2 * i + 1, 2 * self.bands) for i in range(self.bands)]
            self.read[port] = packed(halves, 64)

    def outer_faces(self, w):
        rounders = [f"background[{band}].narrow." for band in range(self.bands)]
        for band, rounder in enumerate(rounders):
            w[rounder + "value_i"] = w("background_i").part(band, self.bands)
        w["*.background_i"] = packed((w[rounder + "value_o"] for rounder in rounders), 32)
        for number, (pe, face, edge) in enumerate(self.edges):
            name = f"pe[{pe}].pe."
            for port in "in_data_i", "in_valid_i", "in_ready_o":
                w.wire(f"{edge}outer_{port}", w(f"outer_{port}").part(number, len(self.edges)))
            for port in "out_data_o", "out_valid_o", "out_ready_i":
                w.wire(f"{edge}outer_{port}", w(f"outer_{port}").part(number, len(self.edges)))
            for own, far in (
                ("in_claimable_i", "to_pe_claimable_o"),
                ("in_claim_o", "to_pe_claim_i"),
                ("in_data_i", "to_pe_data_o"),
                ("in_ready_o", "to_pe_ready_i"),
                ("out_reservable_i", "from_pe_reservable_o"),
                ("out_reserve_o", "from_pe_reserve_i"),
                ("out_valid_o", "from_pe_valid_i"),
            ):
                w.wire(w(name + own).part(face, FACES), edge + far)
            w[edge + "from_pe_data_i"] = name + "out_data_o"

    def inner_faces(self, w):
        """Expect a channel at the high face of its end 0, which is the low face of its end 1."""
        for low, high_face in itertools.product(self.pes, (1, 3, 5)):
            if (high := self.neighbour(low, high_face)) is None:
                continue
            channel = f"pe[{low}].face[{high_face}].neighbour.channel."
            for end, (pe, face) in enumerate(((low, high_face), (high, high_face - 1))):
                name = f"pe[{pe}].pe."
                for own, far in (
                    ("in_claimable_i", "out_claimable_o"),
                    ("in_claim_o", "out_claim_i"),
                    ("in_ready_o", "out_ready_i"),
                    ("out_reserve_o", "in_reserve_i"),
                    ("out_valid_o", "in_valid_i"),
                ):
                    w.wire(w(name + own)[face], w(channel + far)[end])
                w[w(name + "in_data_i").part(face, FACES)] = channel + "out_data_o"
                w[w(name + "out_reservable_i")[face]] = channel + "in_reservable_o"
                w[f"{channel}in_data_{end}_i"] = name + "out_data_o"

    def diagram(self, w):
        self.passes(w)
        self.status(w)
        for port in range(self.ports):
            self.cell_port(w, port)
        self.outer_faces(w)
        self.inner_faces(w)


@cocotb.test(timeout_time=1, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    array = Array(Wires(dut))
    await array.w.check(array.diagram, array.stimulus().__next__, cycles=30 * sum(array.shape))


@pytest.mark.rules
@pytest.mark.parametrize(
    ("pes", "side", "bands", "bits", "ports", "paired"),
    [
        pytest.param((2, 1, 2), 4, 1, 18, 2, 0, id="2x1x2"),
        pytest.param((1, 4, 1), 8, 2, 24, 1, 1, id="1x4x1-paired"),
        pytest.param((1, 2, 2), 8, 1, 18, 2, 1, id="1x2x2-paired"),
    ],
)
def test_fabric_wiring(bench, pes, side, bands, bits, ports, paired):
    parameters = dict(zip(("PesX", "PesY", "PesZ"), pes, strict=True))
    parameters |= {"Side": side, "Bands": bands, "Significand": bits, "Signed": 0}
    parameters |= {"CellPorts": ports, "Ragged": int(side > 4), "Paired": paired}
    bench.run("argot_fabric", parameters, hollow=ALL_MODULES)
