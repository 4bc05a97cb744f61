"""argot_mover_tags: every tag through every fate of a request, in any order."""

import random
from collections import Counter, deque
from dataclasses import dataclass

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.dma import DmaError
from tb.support.wires import Wires


@dataclass
class Request:
    sent_in: int | None = None
    error: int = DmaError.NONE
    ended: bool = False
    doubted: bool = False
    lost: bool = False
    """No completion will come."""


class Tags:
    """The mover and PCIe. Where the header gives a range of times, either outcome is accepted."""

    def __init__(self):
        self.count, self.timeout = settings()["Tags"], settings()["TimeoutCycles"]
        self.cycle, self.free, self.was_vacant, self.seen = 0, None, False, Counter()
        self.limit = self.count
        self.requests, self.held, self.unsent = {}, deque(), deque()

    def older_than(self, request, timeouts):
        """Return whether so many timeouts have passed, or None while that may go either way."""
        age = 0 if request.sent_in is None else self.cycle - request.sent_in
        if age <= timeouts * self.timeout:
            return False
        return age > (timeouts + 0.25) * self.timeout + self.count + 1 or None

    def awaited(self, tag):
        request = self.requests.get(tag)
        if not request or request.sent_in is None or request.ended:
            return False
        return {False: True, True: False, None: None}[self.older_than(request, 2)]

    def settled(self, tag):
        request = self.requests[tag]
        return bool(request.error or request.ended) or self.older_than(request, 1)

    def stimulus(self):
        if self.free is None and random.random() < 0.02:
            self.limit = random.choice([self.count, self.count, random.randint(1, self.count)])
        young = [tag for tag, each in self.requests.items() if self.older_than(each, 1) is False]
        arrived = random.choice([tag for tag in young if not self.requests[tag].lost] or [None])
        oldest = self.held[0] if self.held else None
        vacates = oldest is not None and self.settled(oldest) and random.random() < 0.8
        return {
            "rst_ni": 1,
            "limit_i": self.limit,
            "claim_i": self.free is not None and random.random() < 0.7,
            "sent_i": bool(self.unsent) and random.random() < 0.6,
            "sent_tag_i": self.unsent[0] if self.unsent else random.randrange(self.count),
            "arrived_i": arrived is not None and random.random() < 0.9,
            "arrived_tag_i": arrived or 0,
            "arrived_error_i": random.randrange(1, 16) * (random.random() < 0.1),
            "arrived_malformed_i": random.random() < 0.01,
            "arrived_final_i": random.random() < 0.7,
            "oldest_tag_i": random.choice(self.held or [0]),
            "vacate_i": bool(vacates),
            "vacate_tag_i": oldest or 0,
        }

    def rules(self, w):
        tag, asked = w["free_tag_o"], w["oldest_tag_i"]
        awaited = self.awaited(tag)
        w["free_valid_o"] = (
            0 if tag in self.held or tag >= self.limit else None if awaited is None else not awaited
        )
        w["arriving_awaited_o"] = self.awaited(w["arriving_tag_i"])
        passed_over = self.was_vacant and not w.before("free_valid_o")
        steps = w.before("claim_i") or passed_over
        allowed = w.before("free_tag_o") < w.before("limit_i")
        w["free_tag_o"] = allowed * (w.before("free_tag_o") + steps) % self.count
        self.was_vacant = tag not in self.held
        w["oldest_settled_o"] = w["oldest_error_o"] = None
        if asked in self.held:
            request, w["oldest_settled_o"] = self.requests[asked], self.settled(asked)
            expired = not request.ended and self.older_than(request, 1)
            if request.error or expired is not None:
                w["oldest_error_o"] = request.error or expired * DmaError.COMPLETION_TIMEOUT
                self.seen[w["oldest_error_o"]] += 1
        self.step(w)

    def step(self, w):
        if w["arrived_i"] and self.awaited(w["arrived_tag_i"]):
            request = self.requests[w["arrived_tag_i"]]
            request.error = request.error or w["arrived_error_i"]
            request.doubted |= w["arrived_malformed_i"]
            request.ended = w["arrived_final_i"] and not request.doubted
        if w["sent_i"]:
            self.requests[self.unsent.popleft()].sent_in = self.cycle
        if w["vacate_i"]:
            self.held.popleft()
        if w["claim_i"]:
            self.requests[w["free_tag_o"]] = Request(lost=random.random() < 0.01)
            self.held.append(w["free_tag_o"])
            self.unsent.append(w["free_tag_o"])
        self.free = w["free_tag_o"] if w["free_valid_o"] and not w["claim_i"] else None
        self.cycle += 1


@cocotb.test(timeout_time=20, timeout_unit="us")
async def a_tag_is_free_only_when_the_mover_and_pcie_have_finished_with_it(dut):
    tags = Tags()
    await Wires(dut).check(tags.rules, tags.stimulus, cycles=5000)
    assert tags.seen[DmaError.COMPLETION_TIMEOUT]


@pytest.mark.signoff("verilator")
def test_tags(bench):
    bench.run("argot_mover_tags", {"Tags": 64, "TimeoutCycles": 128})
