"""argot_ray_router in every cycle: each BE's route, and the count of a ring of any length.

No run can fill a long ring, so the bench also writes the counts into their registers.
"""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.records import RING_WIDTH
from tb.support.draws import below_a_carry, chance, in_turn, some_of
from tb.support.insides import inside
from tb.support.stimulus import packed
from tb.support.wires import Wires

SIDE, COUNT_WIDTH = 4, RING_WIDTH + 2


class Routes:
    """The rays that each track's ring holds for a link, and the face by which they left."""

    def __init__(self, dut):
        self.tracks, self.registers = settings()["Tracks"], inside(dut, "held_q")
        self.held, self.face, self.stalls = [0] * self.tracks, 0, 0
        self.lone_bits = [in_turn(range(COUNT_WIDTH)) for _ in self.held]

    def preload(self):
        """Give one ring a count with a single bit, or give all counts that are near a carry."""
        if chance(0.5):
            track, self.held = random.randrange(self.tracks), [0] * self.tracks
            self.held[track] = 1 << next(self.lone_bits[track])
        else:
            counts = (below_a_carry(COUNT_WIDTH, 2) + chance(0.5) for _ in self.held)
            self.held = [min(each, 2**COUNT_WIDTH - 100) for each in counts]
        for register, count in zip(self.registers, self.held, strict=True):
            register.value = count

    def stimulus(self):
        bes, preloads = 2 * self.tracks, settings()["Links"] and chance(0.15)
        if preloads:
            self.preload()
        # Most rings are full to within one row, or differ from that in a single bit.
        rows = random.choice(self.held) // SIDE + 1
        rows ^= chance(0.3) << random.randrange(RING_WIDTH)
        holding = packed([each > 0 for each in self.held] * 2, 1)
        return {
            "rst_ni": preloads or not chance(0.03),
            "linked_i": chance(0.9),
            "ends_i": random.choice([0, 1, 2, 3, 3, 3]),
            "ring_rows_i": rows % 2**RING_WIDTH,
            "leaving_valid_i": some_of(bes, 0.6),
            "kept_ready_i": some_of(bes, 0.6 * (not preloads)),
            "fetched_valid_i": some_of(bes, 0.7 * (not preloads)) & holding,
            "sent_ready_i": some_of(bes, 0.6),
        }

    def leaving(self, w, be, linked):
        """Route the rays of one BE. Return whether one enters the ring, and one leaves it."""
        face, track = divmod(be, self.tracks)

        def own(name):
            return w(name).part(be, 2 * self.tracks)

        wraps = w["ends_i"] >> face & 1
        full = self.held[track] // SIDE == (w["ring_rows_i"] - 1) % 2**RING_WIDTH
        keeps = not linked or (wraps and not full)
        direct, forwards = linked and not wraps, linked and wraps and face == self.face
        offered, fetched = w[own("leaving_valid_i")], w[own("fetched_valid_i")]
        room, link_ready = w[own("kept_ready_i")], w[own("sent_ready_i")]
        w[own("kept_valid_o")] = keeps and offered
        w[own("leaving_ready_o")] = link_ready if direct else keeps and room
        w[own("sent_data_o")] = own("fetched_data_i" if wraps else "leaving_data_i")
        w[own("sent_valid_o")] = offered if direct else forwards and fetched
        w[own("fetched_ready_o")] = (forwards and link_ready) if linked else own("entering_ready_i")
        self.stalls += linked and wraps and full
        return linked and keeps and offered and room, forwards and fetched and link_ready

    def rules(self, w):
        linked = settings()["Links"] and w["linked_i"]
        source = "received" if linked else "fetched"
        w["entering_data_o"], w["entering_valid_o"] = f"{source}_data_i", f"{source}_valid_i"
        w["received_ready_o"] = "entering_ready_i" if linked else 0
        w["busy_o"] = linked and any(self.held)
        kept, sent = zip(
            *(self.leaving(w, be, linked) for be in range(2 * self.tracks)), strict=True
        )

        for track in range(self.tracks):
            self.held[track] += any(kept[track :: self.tracks]) - any(sent[track :: self.tracks])
        if any(kept):
            self.face = int(any(kept[self.tracks :]))
        if not w["rst_ni"]:
            self.held, self.face = [0] * self.tracks, 0


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_ray_takes_its_route_and_a_ring_keeps_one_row_free(dut):
    routes, links = Routes(dut), settings()["Links"]
    await Wires(dut).check(routes.rules, routes.stimulus, cycles=2000 if links else 200)
    assert routes.stalls > 100 or not links


@pytest.mark.rules
@pytest.mark.parametrize(("tracks", "bands", "links"), [(2, 1, 1), (4, 3, 0)])
def test_ray_router_rules(bench, tracks, bands, links):
    bench.run("argot_ray_router", {"Tracks": tracks, "Side": SIDE, "Bands": bands, "Links": links})
