"""argot_axi_bridge in every cycle, with FIFOs that are full or offer any word in any cycle."""

import random
from collections import deque

import cocotb
import pytest

from argot_rtl.spec.axi import LENGTH_WIDTH, WIDE_REQUEST, WIDE_RESPONSE, AxiResp
from argot_rtl.spec.memory import ADDRESS_WIDTH, BEAT_BYTES, MAX_BURST
from argot_rtl.spec.shell import MEMORY
from tb.axi.rules import LONGEST_BURST, expect
from tb.support.draws import chance
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires, random_word

RESPONSE, REQUEST = MEMORY.layouts
READS = 32
NUMBERS = 2 * READS
BLOCK_BYTES = BEAT_BYTES * MAX_BURST
BLOCK_WIDTH = (2**ADDRESS_WIDTH // BLOCK_BYTES - 1).bit_length()


def command(kind, block, **fields):
    """Return the inputs that put a read or a write of a block at the head of the commands."""
    address = block * BLOCK_BYTES + random.randrange(BLOCK_BYTES)
    word = random_word(REQUEST, address=address, **{"read": 0, "write": 0, kind: 1}, **fields)
    return {"commands.out_data_o": word, "commands.out_valid_o": 1, "writes.in_ready_o": 1}


def memory(ends_a_read, **fields):
    """Return the inputs of a memory that does anything else at random."""
    rvalid, rlast = (1, 1) if ends_a_read else random.choice([(0, 0), (0, 1), (1, 0)])
    codes = {name: random.randrange(4) * chance(0.4) for name in ("rresp", "bresp")}
    return {"axi_i": random_word(WIDE_RESPONSE, rvalid=rvalid, rlast=rlast, **codes, **fields)}


class Bridge:
    """Reads are numbered in order. Each write notes the number of the first read after it."""

    def __init__(self):
        self.data = None
        self.reset()

    def reset(self):
        self.blocks = deque()
        """Those of the unanswered reads."""
        self.queued = self.sent = self.owed = 0
        self.accepted = set()
        """The channels on which the memory has taken the head's write."""
        self.arrived = self.failed = False

    def oldest_write(self):
        """Return the oldest unanswered write's note. It holds the next read up, or nearly does."""
        flip = chance(0.5) * random.choice([1, 2, 4, 8, 16, 32])
        return {"writes.out_data_o": self.sent % NUMBERS ^ flip}

    def rules(self, w):
        kernel, answer = REQUEST.unpack(w["avalon_i"]), WIDE_RESPONSE.unpack(w["axi_i"])
        w["commands.in_data_i"] = "avalon_i"
        w["commands.in_valid_i"] = kernel["read"] or kernel["write"]
        shown = {"readdata": self.data, "readdatavalid": self.arrived}
        expect(w, "avalon_o", RESPONSE, waitrequest=not w["commands.in_ready_o"], **shown)
        w["error_o"] = self.failed

        head = REQUEST.unpack(w["commands.out_data_o"])
        head["length"] = (head["burstcount"] - 1) % LONGEST_BURST
        w["commands.out_ready_i"] = self.write(w, head, answer) | self.read(w, head, answer)
        self.arrived, answered = answer["rvalid"], answer["bvalid"] and w["writes.out_valid_o"]
        self.data = answer["rdata"] if self.arrived else self.data
        codes = answer["rresp"] * self.arrived, answer["bresp"] * answered
        self.failed = any(code != AxiResp.OKAY for code in codes)
        if not w["rst_ni"]:
            self.reset()

    def write(self, w, head, answer):
        """Say whether a beat is taken. A burst starts once no read of its block is unanswered."""
        first = not self.owed
        may_start = w["writes.in_ready_o"] and head["address"] // BLOCK_BYTES not in self.blocks
        goes = w["commands.out_valid_o"] and head["write"] and (may_start or not first)
        offered = ({"aw", "w"} if first else {"w"}) - self.accepted if goes else set()
        owed = head["length"] + 1 if first else self.owed
        expect(
            w,
            "axi_o",
            WIDE_REQUEST,
            awvalid="aw" in offered,
            awaddr=head["address"],
            awlen=head["length"],
            wvalid="w" in offered,
            wdata=head["writedata"],
            wstrb=2**BEAT_BYTES - 1,
            wlast=owed == 1,
            bready="writes.out_valid_o",
        )
        self.accepted |= {channel for channel in offered if answer[f"{channel}ready"]}
        taken = bool(goes) and offered <= self.accepted
        w["writes.in_data_i"], w["writes.in_valid_i"] = self.queued % NUMBERS, taken and first
        w["writes.out_ready_i"] = answer["bvalid"]
        if taken:
            self.owed, self.accepted = owed - 1, set()
        return taken

    def read(self, w, head, answer):
        """Say whether a read is taken. It needs a slot, and is sent after the earlier writes."""
        taken = bool(w["commands.out_valid_o"] and head["read"] and len(self.blocks) < READS)
        w["reads.in_data_i"] = head["address"] << LENGTH_WIDTH | head["length"]
        w["reads.in_valid_i"] = taken
        held = w["writes.out_valid_o"] and w["writes.out_data_o"] == self.sent % NUMBERS
        offered, oldest = w["reads.out_valid_o"] and not held, w("reads.out_data_o")
        burst = {"araddr": oldest[LENGTH_WIDTH:], "arlen": oldest[:LENGTH_WIDTH]}
        expect(w, "axi_o", WIDE_REQUEST, arvalid=offered, rready=1, **burst)
        w["reads.out_ready_i"] = sent = offered and answer["arready"]
        self.queued, self.sent = self.queued + taken, self.sent + sent
        if answer["rvalid"] and answer["rlast"]:
            self.blocks.popleft()
        if taken:
            self.blocks.append(head["address"] // BLOCK_BYTES)
        return taken

    async def check(self, dut, stimulus, cycles):
        def inputs():
            return {"rst_ni": 1} | self.oldest_write() | stimulus()

        await Wires(dut).check(self.rules, inputs, cycles)


def probes(bridge):
    """Yield rounds of reads through all slots, and single writes that show which are unanswered.

    A block is written as its read ends, just after that, and with one bit of its address changed.
    """
    for backlog in 1, 4, 16, *[READS] * 9:
        for _ in range(READS):
            yield command("read", random.getrandbits(BLOCK_WIDTH)) | memory(False)
            if len(bridge.blocks) < backlog:
                continue
            block = bridge.blocks[0]
            if len(bridge.blocks) == READS and bridge.queued // READS % 2:
                yield command("read", block) | memory(False)
            elif chance(0.5):
                near = block ^ 1 << random.randrange(BLOCK_WIDTH)
                yield command("write", near, burstcount=1) | memory(False)
            yield command("write", block, burstcount=1) | memory(True)
            yield command("write", block, burstcount=1) | memory(False)


@cocotb.test(timeout_time=5, timeout_unit="us")
async def a_write_waits_for_a_read_of_its_block_in_any_slot(dut):
    bridge = Bridge()
    script = probes(bridge)
    await bridge.check(dut, lambda: next(script), cycles=1100)
    assert bridge.queued > 8 * READS


@cocotb.test(timeout_time=5, timeout_unit="us")
async def handshakes_and_resets_come_in_any_cycle(dut):
    bridge, blocks = Bridge(), [random.getrandbits(BLOCK_WIDTH) for _ in range(4)]

    def stimulus():
        count = random.choice([1, 2, 3, random.randint(1, MAX_BURST)])
        kind = "read" if chance(0.2) else "write"
        return (
            command(kind, random.choice(blocks), burstcount=count)
            | memory(bridge.blocks and chance(0.3))
            | {name: chance(0.85) for name in ("commands.out_valid_o", "writes.in_ready_o")}
            | {"rst_ni": chance(0.93)}
        )

    await bridge.check(dut, stimulus, cycles=450)


@cocotb.test(timeout_time=5, timeout_unit="us")
async def a_burst_has_as_many_beats_as_its_awlen_says(dut):
    """No kernel may give a count of 0, but the memory's port must stay in step if one does."""
    bridge = Bridge()

    def stimulus():
        return command("write", 0, burstcount=0) | memory(False, awready=1, wready=1)

    await bridge.check(dut, stimulus, cycles=LONGEST_BURST + 1)
    assert bridge.owed == LONGEST_BURST - 1


@pytest.mark.rules
def test_bridge_rules(bench):
    bench.run("argot_axi_bridge", {"Reads": READS}, hollow=ALL_MODULES)
