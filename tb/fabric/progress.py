"""Follows every pass through the PEs, and checks the fabric's status outputs in each cycle."""

import itertools
import math
from collections import deque

from cocotb.triggers import RisingEdge

from argot_rtl.spec.records import PASS
from tb.pe.model import IN_FLIGHT
from tb.support.pins import read

QUEUE_LATENCY = 2


class Pe:
    """The passes that one PE has yet to finish, each with the cycle in which it was taken."""

    def __init__(self, config, place):
        self.config, self.place = config, place
        self.passes, self.issued, self.octant = deque(), 0, None

    def holds(self, each):
        axis, slab = each["axis"], each["layer"] // self.config.side
        downwards = each["octant"] >> axis & 1
        return self.place[axis] == (self.config.pes[axis] - 1 - slab if downwards else slab)

    def head(self, cycle):
        arrived = self.passes and self.passes[0][0] + QUEUE_LATENCY <= cycle
        return self.passes[0][1] if arrived else None

    def banks(self, cycle):
        """Until a pass is at the head of the queue, it may be on either bank."""
        head = self.head(cycle)
        return 1 << head["bank"] if head else 0b11 * bool(self.passes)

    def issue(self):
        """Count a segment, and return its bank."""
        head = self.passes[0][1]
        self.octant, self.issued = head["octant"], (self.issued + 1) % self.config.side**2
        if not self.issued:
            self.passes.popleft()
        return head["bank"]


class Progress:
    def __init__(self, dut, config):
        self.dut, self.config = dut, config
        self.segments = 0
        self.starved = self.blocked = 0
        """Masks of the PEs that have ever waited for a ray, and for room."""

    async def watch(self):
        """Start it after a reset. It ends at the next."""
        dut, edge = self.dut, RisingEdge(self.dut.clk_i)
        pes = [Pe(self.config, place) for place in itertools.product(*map(range, self.config.pes))]
        ports = dut.issue_o, dut.input_stall_o, dut.output_stall_o
        last_issue = [-math.inf] * 2
        for cycle in itertools.count():
            await edge
            if not read(dut.rst_ni):
                return
            issue, starved, blocked = map(read, ports)  # of the last cycle
            assert not issue & (starved | blocked) | starved & blocked
            banks = 0
            for number, pe in enumerate(pes):
                head, active = pe.head(cycle - 1), (issue | starved | blocked) >> number & 1
                if not head or head["octant"] == pe.octant:  # A new octant may begin with a pause.
                    assert active == bool(head), f"PE {number} neither issues nor reports a stall"
                if issue >> number & 1:
                    last_issue[pe.issue()] = cycle - 1
                banks |= pe.banks(cycle)
            for bank, last in enumerate(last_issue):
                banks |= (cycle - last <= IN_FLIGHT) << bank
            assert read(dut.bank_busy_o) == banks
            assert read(dut.busy_o) or not (banks or read(dut.outer_out_valid_o))

            if read(dut.pass_valid_i) and read(dut.pass_ready_o):
                taken = PASS.unpack(read(dut.pass_data_i))
                for pe in (each for each in pes if each.holds(taken)):
                    pe.passes.append((cycle, taken))
            self.segments += issue.bit_count()
            self.starved, self.blocked = self.starved | starved, self.blocked | blocked
