"""argot_memory_reader with hollow parts: it asks for a burst exactly when the longest has room."""

import random
from collections import deque

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.memory import MAX_BURST
from tb.memory.beats import LENGTH_BITS
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


class Room:
    """The beats that were requested. Each counts until two cycles after it has left the FIFO."""

    def __init__(self):
        self.depth, self.refusals, self.drains = settings()["Depth"], 0, False
        self.reset()

    def reset(self):
        self.promised, self.leaving, self.has_room = 0, deque([0, 0]), False

    def stimulus(self):
        """Fill the FIFO to its limit and stay there. Now and then drain it, or reset it."""
        held = self.promised - sum(self.leaving)
        full = held > self.depth - MAX_BURST
        self.drains = random.random() < (0.95 if self.drains else 0.01 * full)
        to_the_limit = min(max(self.depth - MAX_BURST - held, 1), MAX_BURST)
        lengths = MAX_BURST, to_the_limit, random.randint(1, MAX_BURST)
        asks = not self.drains and random.random() < 0.85
        return {
            "rst_ni": random.random() > (0.03 if full else 0.7 / self.depth),
            "memory_waitrequest_i": random.random() < 0.2,
            "bursts.burst_valid_o": asks,
            "bursts.burst_beats_o": random.choice(lengths)
            if asks
            else random.getrandbits(LENGTH_BITS),
            "beats.out_valid_o": held > 0 and random.random() < 0.85,
            "gearbox.in_ready_o": random.random() < 0.85,
        }

    def rules(self, w):
        w["memory_address_o"] = "bursts.burst_address_o"
        w["memory_burstcount_o"] = "bursts.burst_beats_o"
        w["beats.in_data_i"], w["beats.in_valid_i"] = "memory_readdata_i", "memory_readdatavalid_i"
        w.join("beats.out_", "gearbox.in_")
        w.join("gearbox.out_", "out_")
        reads = self.has_room and w["bursts.burst_valid_o"]
        accepted = reads and not w["memory_waitrequest_i"]
        w["memory_read_o"], w["bursts.burst_ready_i"] = reads, accepted

        self.leaving.append(w["beats.out_valid_o"] & w["gearbox.in_ready_o"])
        self.promised += accepted * w["bursts.burst_beats_o"] - self.leaving.popleft()
        self.has_room = not accepted and self.promised + MAX_BURST <= self.depth
        self.refusals += self.promised + MAX_BURST == self.depth + 1
        if not w["rst_ni"]:
            self.reset()


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_burst_is_requested_as_soon_as_it_has_room(dut):
    room = Room()
    await Wires(dut).check(room.rules, room.stimulus, cycles=2000)
    assert room.refusals


@pytest.mark.rules
@pytest.mark.parametrize(("lanes", "depth"), [(1, 32), (3, 512)])
def test_reader_rules(bench, lanes, depth):
    bench.run("argot_memory_reader", {"Lanes": lanes, "Depth": depth}, hollow=ALL_MODULES)
