"""argot_ray_gather with hollow FIFOs and a hollow arbiter: chunks and bypasses, in every cycle."""

import itertools
import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from tb.support.draws import chance, in_turn, some_of
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import packed
from tb.support.wires import Wires

BACKLOGS = 16, 17
"""Unwritten chunks: their FIFO is full, and the writer may have one more."""


class Chunks:
    """The track that sends, the rays that its chunk has left, and each track's unwritten chunks."""

    def __init__(self):
        self.tracks = range(settings()["Tracks"])
        self.reset()
        self.backlogs = in_turn(itertools.product(self.tracks, BACKLOGS))
        self.track = self.backlog = None
        self.lagging, self.draining, self.calm_for, self.peaks = None, False, 100, 0

    def reset(self):
        self.left, self.unwritten, self.open = 0, [0 for _ in self.tracks], 0

    def change_the_writers_pace(self):
        """Between calm stretches, one track's chunks pile up, and are then written."""
        if self.lagging is None:
            self.calm_for -= 1
            if not self.calm_for:
                self.lagging, self.backlog = next(self.backlogs)
        elif self.unwritten[self.lagging] == self.backlog and not self.draining:
            self.draining, self.peaks = True, self.peaks + 1
        elif self.draining and not self.unwritten[self.lagging]:
            self.lagging, self.draining, self.calm_for = None, False, 60

    def stimulus(self):
        self.change_the_writers_pace()
        piles_up = self.lagging is not None and not self.draining
        others = [each for each in self.tracks if not self.draining or each != self.lagging]
        chosen = self.lagging if piles_up else random.choice(others)
        pace = 0.7 if self.draining else 0.3
        written = [
            self.unwritten[each] and not (piles_up and each == chosen) and chance(pace)
            for each in self.tracks
        ]
        inputs = {
            "rst_ni": self.lagging is not None or not chance(0.06),
            "written_i": packed(written, 1),
            "may_bypass_i": some_of(len(self.tracks), 0.7),
            "out_ready_i": chance(0.95 if piles_up else 0.7),
            "arbiter.grant_o": 1 << chosen,
            "arbiter.index_o": chosen,
            "chunks.in_ready_o": chance(0.8),
        }
        for each in self.tracks:
            inputs[f"track[{each}].rays.in_ready_o"] = chance(0.7)
            inputs[f"track[{each}].rays.out_valid_o"] = chance(0.95 if piles_up else 0.7)
        return inputs

    def rules(self, w):
        roomy = packed([w[f"track[{each}].rays.in_ready_o"] for each in self.tracks], 1)
        whole = ~roomy & ~self.open & 2 ** len(self.tracks) - 1
        begins = not self.left and whole != 0 and w["chunks.in_ready_o"]
        w["arbiter.request_i"], w["chunks.in_data_i"] = whole, "arbiter.index_o"
        w["arbiter.advance_i"] = w["chunks.in_valid_i"] = begins
        w.join("chunk_", "chunks.out_")
        for each in self.tracks:
            fifo, bypasses = f"track[{each}].rays.", self.open >> each & 1
            w.join(fifo + "in_", "in_", share=(each, len(self.tracks)))
            w[w("bypass_data_o").part(each, len(self.tracks))] = fifo + "out_data_o"
            w[w("bypass_valid_o")[each]] = bypasses and w[fifo + "out_valid_o"]
            sent = bool(self.left) and each == self.track and w["out_ready_i"]
            w[fifo + "out_ready_i"] = sent or (bypasses and w["bypass_ready_i"] >> each & 1)
        sender = f"track[{self.track}].rays."
        w["out_data_o"] = None if self.track is None else sender + "out_data_o"
        w["out_valid_o"] = offers = bool(self.left) and w[sender + "out_valid_o"]

        all_written = packed([not each for each in self.unwritten], 1)
        self.open = w["may_bypass_i"] & all_written & roomy
        self.left -= offers and w["out_ready_i"]
        if begins:
            self.track, self.left = w["arbiter.index_o"], settings()["Chunk"]
            self.unwritten[self.track] += 1
        for each in self.tracks:
            self.unwritten[each] -= w["written_i"] >> each & 1
        if not w["rst_ni"]:
            self.reset()


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_chunk_goes_whole_and_shuts_its_bypass_until_it_is_written(dut):
    chunks = Chunks()
    await Wires(dut).check(chunks.rules, chunks.stimulus, cycles=1700)
    assert chunks.peaks > len(chunks.tracks)


@pytest.mark.rules
@pytest.mark.parametrize(("tracks", "chunk"), [(2, 8), (4, 4)])
def test_ray_gather_rules(bench, tracks, chunk):
    parameters = {"Tracks": tracks, "Chunk": chunk, "Width": 26}
    bench.run("argot_ray_gather", parameters, hollow=ALL_MODULES)
