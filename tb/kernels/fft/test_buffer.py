"""argot_fft_buffer with hollow RAMs: its counts of blocks, and each point's bank and address."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from tb.kernels.fft.rules import Delay
from tb.support.draws import chance
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires

TO_THE_RAMS, READ_LATENCY = 2, 5


def bank_of(index):
    return index.bit_count() % 2


class Ring:
    """The pairs that have been reserved, written and read since the reset."""

    def __init__(self):
        self.size, self.block = 2 ** settings()["LogPairs"], 1
        self.reserved = self.written = self.read = self.cycle = 0
        self.accesses = {side: Delay(READ_LATENCY) for side in ("write", "read")}
        self.read_index, self.seen = Delay(READ_LATENCY), set()

    def has_room(self):
        return self.reserved // self.block - self.read // self.block < self.size // self.block

    def is_readable(self):
        return self.written // self.block > self.read // self.block

    def stimulus(self):
        """Fill and drain the ring in turn. Resets come in bunches, to let the counts wrap."""
        self.cycle += 1
        self.block = 2 ** random.randint(0, settings()["LogPairs"])
        fills = self.cycle // (3 * self.size) % 2
        reserves = self.has_room() and chance(0.9 if fills else 0.4)
        return {
            "rst_ni": not (self.cycle % 400 > 250 and chance(0.06)),
            "block_mask_i": self.block - 1,
            "reserve_i": reserves,
            "write_i": self.written < self.reserved + reserves and chance(0.7),
            "read_i": self.is_readable() and chance(0.2 if fills else 0.95),
        }

    def banks(self, w):
        """Send each point to its bank. The gap is a setting, used a cycle after its index."""
        for side, accesses in self.accesses.items():
            first = w.before(f"{side}_index_i", TO_THE_RAMS)
            for point, index in enumerate((first, first | w.before(f"{side}_gap_i"))):
                ram = f"bank[{bank_of(first) ^ point}].ram.{side}"
                w[f"{ram}_i"], w[f"{ram}_address_i"] = accesses[TO_THE_RAMS], index // 2
                if side == "write":
                    w[f"{ram}_data_i"] = w.before(w("write_data_i").part(point, 2), TO_THE_RAMS)
        for point in range(2):
            ram = f"bank[{bank_of(self.read_index[READ_LATENCY]) ^ point}].ram."
            w[w("read_data_o").part(point, 2)] = w.before(ram + "read_data_o", 2)

    def rules(self, w):
        w["room_o"], w["readable_o"] = self.has_room(), self.is_readable()
        w["write_position_o"] = self.written % self.size
        w["read_position_o"] = self.read % self.size
        w["read_valid_o"] = self.accesses["read"][READ_LATENCY]
        self.banks(w)
        self.seen.add((self.has_room(), self.is_readable()))

        self.read_index.push(w["read_index_i"])
        for side, accesses in self.accesses.items():
            accesses.push(w[f"{side}_i"], w["rst_ni"])
        self.reserved += w["reserve_i"]
        self.written += w["write_i"]
        self.read += w["read_i"]
        if not w["rst_ni"]:
            self.reserved = self.written = self.read = 0


@cocotb.test(timeout_time=5, timeout_unit="us")
async def whole_blocks_pass_through_both_banks(dut):
    ring = Ring()
    await Wires(dut).check(ring.rules, ring.stimulus, cycles=1200)
    assert len(ring.seen) == 4


@pytest.mark.rules
def test_buffer(bench):
    bench.run("argot_fft_buffer", {"LogPairs": 4}, hollow=ALL_MODULES)
