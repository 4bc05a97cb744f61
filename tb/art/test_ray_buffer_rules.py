"""argot_ray_buffer with hollow parts: its wires, and the addresses in rings of any size."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.memory import BEAT_ADDRESS_WIDTH, BEAT_BYTES, RUN
from argot_rtl.spec.records import RING_WIDTH, ROWS_PER_CHUNK
from tb.support.draws import below_a_carry, chance
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import any_size, packed
from tb.support.wires import Wires

BEATS, SETTLING_CYCLES = 2**BEAT_ADDRESS_WIDTH, 3


def rays(w):
    """Check the rays. A track's two ends share it, and on the chip a band has no dropped bits."""
    tracks, bands = settings()["Tracks"], settings()["Bands"]
    dropped = 24 - settings()["Significand"]

    def narrowed(name, count):
        return [int(w(name).part(i, count)) >> dropped for i in range(count)]

    def widened(name, count):
        return [int(w(name).part(i, count)) << dropped for i in range(count)]

    def either_end(name):
        return int(w(name).part(0, 2)) | int(w(name).part(1, 2))

    given = narrowed("in_data_i", 2 * tracks * bands)
    fetched = widened("scatter.out_data_o", tracks * bands)
    bypassing = widened("gather.bypass_data_o", tracks * bands)
    gathered, leaving = [], []
    for i in range(tracks * bands):
        gathered.append(given[i if w["in_valid_i"] >> i // bands & 1 else i + tracks * bands])
        leaving.append((fetched if w["scatter.out_valid_o"] >> i // bands & 1 else bypassing)[i])
    w["gather.in_data_i"], w["out_data_o"] = packed(gathered, 32 - dropped), packed(leaving * 2, 32)
    w["port.in_data_i"] = packed(widened("gather.out_data_o", bands), 32)
    w["scatter.in_data_i"] = packed(narrowed("port.out_data_o", bands), 32 - dropped)
    w["gather.in_valid_i"] = either_end("in_valid_i")
    w["gather.bypass_ready_i"] = w["scatter.out_ready_i"] = either_end("out_ready_i")
    w["in_ready_o"] = packed([w["gather.in_ready_o"]] * 2, tracks)
    w["out_valid_o"] = packed([w["scatter.out_valid_o"] | w["gather.bypass_valid_o"]] * 2, tracks)
    w["port.in_valid_i"], w["gather.out_ready_i"] = "gather.out_valid_o", "port.in_ready_o"
    w["scatter.in_valid_i"], w["port.out_ready_i"] = "port.out_valid_o", 1
    for part, way in ("gather", "write"), ("scatter", "read"):
        w[f"port.{way}_run_valid_i"] = f"{part}.chunk_valid_o"
        w[f"{part}.chunk_ready_i"] = f"port.{way}_run_ready_o"


class Rings:
    """Each track's next chunk to write and to read.

    To reach the end of a large ring, the bench gives the start a later address than the rings'.
    """

    def __init__(self):
        self.tracks = settings()["Tracks"]
        self.chunk = ROWS_PER_CHUNK * settings()["Side"] * 4 * settings()["Bands"] // BEAT_BYTES
        self.stride = settings()["AllTracks"] * self.chunk
        self.first, self.size, self.wraps = 0, self.stride, 0
        self.reset()

    def reset(self):
        self.heads, self.tails, self.holding = [0] * self.tracks, [0] * self.tracks, 0
        self.age = self.writing = None

    def new_rings(self):
        """Place the rings, and return an address just before their end or before a carry."""
        most = min(2**RING_WIDTH // ROWS_PER_CHUNK, BEATS // self.stride) - 1
        bits = most.bit_length()
        chunks = random.choice([any_size(2), any_size(bits), 2 ** random.randrange(bits), None])
        self.size = self.stride * min(chunks or random.randint(1, most), most)
        room = BEATS - self.size
        self.first = random.choice(
            [random.randint(0, room), below_a_carry(BEAT_ADDRESS_WIDTH, self.size) % room]
        )
        last = self.first + self.size - self.stride
        near_the_end = last - random.choice([0, self.stride, random.randint(0, 2 * self.stride)])
        carry = last & -(1 << (self.first ^ last).bit_length()) // 2
        place = near_the_end if chance(0.8) else carry - random.randint(1, 2 * self.stride)
        return max(place, self.first)

    def stimulus(self):
        settled = self.age is not None and self.age >= SETTLING_CYCLES
        starts = chance(0.3) if self.age is None or self.age > 12 else False
        resets = chance(0.01)
        place = self.new_rings() if starts else self.first
        return {
            "rst_ni": not resets,
            "start_i": starts,
            "rings_i": place,
            "ring_rows_i": self.size // self.stride * ROWS_PER_CHUNK,
            "gather.chunk_data_o": random.randrange(self.tracks),
            "scatter.chunk_data_o": random.randrange(self.tracks),
            "scatter.chunk_valid_o": settled and chance(0.85),
            "port.read_run_ready_o": chance(0.85),
            "port.write_run_ready_o": chance(0.7),
            "port.written_o": self.writing is not None and chance(0.7),
        }

    def after(self, address):
        following = self.first + (address - self.first + self.stride) % self.size
        self.wraps += following <= address
        return following

    def rules(self, w):
        rays(w)
        writer, reader = w["gather.chunk_data_o"], w["scatter.chunk_data_o"]
        head, tail = self.heads[writer], self.tails[reader]
        w["port.write_run_data_i"] = RUN.pack(first=head, beats=self.chunk)
        w["port.read_run_data_i"] = RUN.pack(first=tail, beats=self.chunk)
        w["gather.written_i"] = written = 1 << self.writing[0] if w["port.written_o"] else 0
        w["scatter.holds_chunks_i"] = self.holding
        w["gather.may_bypass_i"] = w["scatter.empty_o"] & ~self.holding

        apart = [one != other for one, other in zip(self.heads, self.tails, strict=True)]
        self.holding = packed(apart, 1) | written
        if written:
            self.heads[self.writing[0]] = self.after(self.writing[1])
        if w["scatter.chunk_valid_o"] and w["port.read_run_ready_o"]:
            self.tails[reader] = self.after(tail)
        if self.age is not None:
            if w["port.write_run_ready_o"] and self.age >= SETTLING_CYCLES:
                self.writing = writer, head
            self.age += 1
        if not w["rst_ni"]:
            self.reset()
        elif w["start_i"]:
            tracks = range(settings()["FirstTrack"], settings()["FirstTrack"] + self.tracks)
            self.heads = [w["rings_i"] + track * self.chunk for track in tracks]
            self.tails, self.age, self.writing = self.heads.copy(), 1, None


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_track_goes_round_its_own_ring(dut):
    rings = Rings()
    await Wires(dut).check(rings.rules, rings.stimulus, cycles=1200)
    assert rings.wraps > 30


@pytest.mark.rules
@pytest.mark.parametrize(
    ("tracks", "first", "of", "bands", "significand"), [(2, 0, 2, 2, 24), (4, 1, 5, 3, 18)]
)
def test_ray_buffer_rules(bench, tracks, first, of, bands, significand):
    share = {"Tracks": tracks, "FirstTrack": first, "AllTracks": of}
    shape = {"Side": 4, "Bands": bands, "Significand": significand}
    bench.run("argot_ray_buffer", share | shape, hollow=ALL_MODULES)
