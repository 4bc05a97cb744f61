"""argot_memory_writer with hollow parts: when a burst starts and ends, and what is read back."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.memory import ADDRESS_WIDTH, BEAT_BYTES, MAX_BURST
from tb.memory.beats import LENGTH_BITS, Beats
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


class Writer:
    """Whether a burst is going out, and whether a run's last beat is asked for or awaited."""

    def __init__(self):
        self.runs = 0
        self.reset()

    def reset(self):
        self.writes, self.beats, self.reads, self.awaits = False, Beats(), False, False

    def stimulus(self):
        length = self.beats.length() if self.writes else random.getrandbits(LENGTH_BITS)
        bits = settings()["Depth"].bit_length()
        needed = MAX_BURST + 1 if self.writes else length
        near = needed, needed - 1, needed ^ 1 << random.randrange(bits), random.getrandbits(bits)
        carries = random.getrandbits(ADDRESS_WIDTH) | (1 << random.randint(0, ADDRESS_WIDTH)) - 1
        return {
            "rst_ni": random.random() > (0.1 if self.reads else 0.01),
            "memory_waitrequest_i": random.random() < (0.5 if self.awaits else 0.2),
            "memory_readdatavalid_i": random.random() < 0.25,
            "bursts.burst_address_o": carries ^ random.getrandbits(random.choice([0, 6, 12])),
            "bursts.burst_beats_o": length,
            "bursts.burst_last_o": random.getrandbits(1),
            "bursts.burst_valid_o": random.random() < 0.8,
            "beats.fill_o": random.choice(near) % 2**bits,
        }

    def rules(self, w):
        w.join("gearbox.in_", "in_")
        w.join("gearbox.out_", "beats.in_")
        length, last, held = w["bursts.burst_beats_o"], w["bursts.burst_last_o"], w["beats.fill_o"]
        skipped = (length - 1) % 2**LENGTH_BITS if self.awaits else 0
        w["memory_address_o"] = w["bursts.burst_address_o"] + skipped * BEAT_BYTES
        w["memory_burstcount_o"] = 1 if self.awaits else length
        w["memory_write_o"], w["memory_read_o"] = self.writes, self.reads
        w["memory_writedata_o"] = "beats.out_data_o"

        written = self.writes and not w["memory_waitrequest_i"]
        ends = written and self.beats.number == length
        done = w["memory_readdatavalid_i"] if settings()["ReadBack"] else ends and last
        w["beats.out_ready_i"], w["done_o"] = written, done
        w["bursts.burst_ready_i"] = done if last else ends

        if written:
            self.beats.step(ends)
        if ends:  # The fill still counts the beat that leaves now.
            self.writes = not last and held - 1 >= MAX_BURST
        elif w["bursts.burst_valid_o"] and not self.awaits and held >= length:
            self.writes = True
        reads_back = ends and last and settings()["ReadBack"]
        self.reads = reads_back or (self.reads and w["memory_waitrequest_i"])
        self.awaits = reads_back or (self.awaits and not done)
        self.runs += ends and last
        if not w["rst_ni"]:
            self.reset()


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_burst_starts_as_soon_as_all_its_beats_are_held(dut):
    writer = Writer()
    await Wires(dut).check(writer.rules, writer.stimulus, cycles=2500)
    assert writer.runs > 10


@pytest.mark.rules
@pytest.mark.parametrize(("lanes", "depth", "read_back"), [(1, 32, 1), (3, 16, 0)])
def test_writer_rules(bench, lanes, depth, read_back):
    parameters = {"Lanes": lanes, "Depth": depth, "ReadBack": read_back}
    bench.run("argot_memory_writer", parameters, hollow=ALL_MODULES)
