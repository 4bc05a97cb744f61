"""argot_memory_gate in every cycle, with any commands, and with as many reads as it can count.

Its assertion is hollow here, so that a burst may have any length that the port can express.
"""

import random

import cocotb
import pytest
from cocotb.triggers import FallingEdge, First, RisingEdge, Timer

from argot_rtl.spec.memory import ADDRESS_WIDTH, BEAT_BYTES, MAX_BURST
from tb.support.draws import chance
from tb.support.hollow import ALL_MODULES
from tb.support.signals import PERIOD_PS, start
from tb.support.stimulus import any_size
from tb.support.wires import Wires

MOST_AWAITED, BLOCK_BYTES = 2**16 - 1, MAX_BURST * BEAT_BYTES
COMMAND = "address", "burstcount", "read", "write"


class Gate:
    def __init__(self):
        self.closing, self.read_backs = False, 0
        self.reset()

    def reset(self):
        self.closed = self.posted = False
        self.awaited = self.unwritten = self.last_written = 0

    def stimulus(self):
        self.closing ^= chance(0.3 if self.closed or not self.closing else 0.02)
        writes = chance(0.85 if self.unwritten else 0.4)
        beats = random.choice([1, 1, any_size(5), 1 + 2 ** random.randrange(5)])
        return {
            "rst_ni": not chance(0.1 if self.closed else 0.01),
            "close_i": self.closing,
            "client_address_i": random.getrandbits(ADDRESS_WIDTH),
            "client_burstcount_i": beats,
            "client_write_i": writes,
            "client_read_i": not (writes or self.unwritten) and chance(0.3),
            "memory_waitrequest_i": chance(0.25),
            "memory_readdatavalid_i": self.awaited > 0 and chance(0.8),
        }

    def rules(self, w):
        command = [w[f"client_{name}_i"] for name in COMMAND]
        if self.closed:
            command = self.last_written, 1, self.posted, 0
        for name, value in zip(COMMAND, command, strict=True):
            w[f"memory_{name}_o"] = value
        waits, (address, beats, reads, writes) = w["memory_waitrequest_i"], command
        w["client_waitrequest_o"] = self.closed or waits
        w["quiet_o"] = self.closed and not self.posted and not self.awaited

        if writes and not waits:
            if not self.unwritten:
                block, first = divmod(address // BEAT_BYTES, MAX_BURST)
                last = (first + beats - 1) % MAX_BURST
                self.unwritten, self.last_written = beats, block * BLOCK_BYTES + last * BEAT_BYTES
            self.unwritten, self.posted = self.unwritten - 1, True
        if reads and not waits:
            self.awaited, self.posted = self.awaited + beats, False
            self.read_backs += self.closed
        self.awaited -= w["memory_readdatavalid_i"]
        in_a_command = self.unwritten or (waits and (reads or writes))
        self.closed = w["close_i"] and (self.closed or not in_a_command)
        if not w["rst_ni"]:
            self.reset()


@cocotb.test(timeout_time=10, timeout_unit="us")
async def the_gate_closes_between_commands_and_reads_the_last_write_back(dut):
    gate = Gate()
    await Wires(dut).check(gate.rules, gate.stimulus, cycles=3000)
    assert gate.read_backs > 10


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def the_gate_is_quiet_only_after_the_last_of_very_many_beats(dut):
    for name in "close", "client_read", "client_write", "client_address":
        dut[f"{name}_i"].value = 0
    dut.memory_waitrequest_i.value = dut.memory_readdatavalid_i.value = 0
    await start(dut)
    await FallingEdge(dut.clk_i)
    beats, dut.client_read_i.value = random.randrange(7, MAX_BURST, 2), 1
    reads, dut.client_burstcount_i.value = MOST_AWAITED // beats, beats
    await Timer(reads * PERIOD_PS, "ps")
    dut.client_read_i.value, dut.close_i.value, dut.memory_readdatavalid_i.value = 0, 1, 1
    before_the_last = Timer((reads * beats - 1) * PERIOD_PS, "ps")
    assert await First(before_the_last, RisingEdge(dut.quiet_o)) is before_the_last
    await Timer(PERIOD_PS, "ps")
    assert dut.quiet_o.value


@pytest.mark.rules
def test_memory_gate_rules(bench):
    bench.run("argot_memory_gate", hollow=ALL_MODULES)
