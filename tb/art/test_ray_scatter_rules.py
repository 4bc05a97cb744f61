"""argot_ray_scatter with hollow FIFOs and a hollow arbiter: a track asks as soon as it has room."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from tb.support.draws import chance, some_of
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import packed
from tb.support.wires import Wires


class Requests:
    """The request that waits, and the rays that each track has asked for and not yet passed on.

    A ray that leaves still counts in the next cycle, in `leaving`.
    """

    def __init__(self):
        self.tracks, self.chunk = range(settings()["Tracks"]), settings()["Chunk"]
        self.room, self.track, self.levels = settings()["Ahead"] * self.chunk, None, set()
        self.supply = 0.5
        self.reset()

    def reset(self):
        self.owed, self.leaving = [0 for _ in self.tracks], [0 for _ in self.tracks]
        self.asks, self.rests, self.arrived = False, False, 0

    def with_room(self):
        return packed([each + self.chunk <= self.room for each in self.owed], 1)

    def stimulus(self):
        if chance(0.02):
            self.supply = random.choice([0.03, 0.3, 0.9])
        holding = some_of(len(self.tracks), self.supply)
        wanting = [each for each in self.tracks if (holding & self.with_room()) >> each & 1]
        chosen = random.choice(wanting or self.tracks)
        demand = 0.7 if self.room in self.levels else 0  # No ray leaves until a track is full.
        inputs = {
            "rst_ni": not chance(0.04 if self.asks else 0.008),
            "holds_chunks_i": holding,
            "chunk_ready_i": chance(0.6),
            "in_valid_i": chance(0.7),
            "out_ready_i": some_of(len(self.tracks), demand),
            "arbiter.grant_o": bool(wanting) << chosen,
            "arbiter.index_o": chosen,
            "chunks.in_ready_o": chance(0.8),
            "chunks.out_data_o": random.choice(self.tracks),
        }
        for each in self.tracks:
            has_rays = self.owed[each] > self.leaving[each]
            inputs[f"track[{each}].rays.out_valid_o"] = has_rays and chance(0.7)
        return inputs

    def rules(self, w):
        # After a request it rests for a cycle, in which holds_chunks_i may be out of date.
        chooses = not (self.asks or self.rests) and w["chunks.in_ready_o"]
        asked = self.asks and w["chunk_ready_i"]
        w["arbiter.request_i"] = w["holds_chunks_i"] & self.with_room()
        w["arbiter.advance_i"], w["chunk_valid_o"], w["chunks.in_valid_i"] = (
            chooses,
            self.asks,
            asked,
        )
        w["chunk_data_o"] = w["chunks.in_data_i"] = self.track
        w["chunks.out_ready_i"] = w["in_valid_i"] and self.arrived == self.chunk - 1
        w["empty_o"] = packed([not each for each in self.owed], 1)
        for each in self.tracks:
            fifo = f"track[{each}].rays."
            w.join(fifo + "out_", "out_", share=(each, len(self.tracks)))
            w[fifo + "in_valid_i"] = w["in_valid_i"] and w["chunks.out_data_o"] == each

            self.owed[each] += self.chunk * (asked and each == self.track) - self.leaving[each]
            self.leaving[each] = w[fifo + "out_valid_o"] and w["out_ready_i"] >> each & 1
        self.levels.update(self.owed)
        self.arrived = (self.arrived + w["in_valid_i"]) % self.chunk
        self.asks, self.rests = self.asks and not asked, asked
        if chooses:
            self.asks, self.track = w["arbiter.grant_o"] != 0, w["arbiter.index_o"]
        if not w["rst_ni"]:
            self.reset()


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_track_asks_for_no_more_than_fits_and_gets_its_own_rays(dut):
    requests = Requests()
    await Wires(dut).check(requests.rules, requests.stimulus, cycles=1500)
    assert requests.room in requests.levels


@pytest.mark.rules
@pytest.mark.parametrize(("tracks", "chunk"), [(2, 8), (4, 4)])
def test_ray_scatter_rules(bench, tracks, chunk):
    parameters = {"Tracks": tracks, "Chunk": chunk, "Ahead": 2, "Width": 26}
    bench.run("argot_ray_scatter", parameters, hollow=ALL_MODULES)
