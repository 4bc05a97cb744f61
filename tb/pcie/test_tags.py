"""argot_mover_tags: every tag through every fate of a request, in any order."""

import random
from collections import Counter, deque
from dataclasses import dataclass

import cocotb
import pytest
from cocotb.triggers import RisingEdge, Timer

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.dma import DmaError
from tb.pcie.rules import an_error
from tb.support.draws import chance, resets
from tb.support.signals import PERIOD_PS, start
from tb.support.wires import Wires

TICKS_PER_TIMEOUT = 4

CYCLES = 4000


@dataclass
class Request:
    lost: bool
    """No completion will end it."""
    sent_in: int | None = None
    awaited: bool = False
    error: int = DmaError.NONE
    expired: bool = False
    doubted: bool = False

    @property
    def on_pcie(self):
        return self.sent_in is None or self.awaited


class Tags:
    """The latest request of each tag, and the tags whose slots the mover holds.

    Time passes in ticks, and each cycle examines the next tag. Both start with the reset.
    """

    def __init__(self):
        self.count, self.timeout = settings()["Tags"], settings()["TimeoutCycles"]
        self.limit, self.seen, self.expires = self.count, Counter(), self.timeout < CYCLES
        # If no request expires within the run, only a reset frees the tags of those that are lost.
        self.resets = resets(CYCLES - 400 if self.expires else 0, 400, gap=25)
        self.recent = deque([0], 3)
        self.reset()

    def reset(self):
        self.cycle, self.offered, self.requests, self.held = 0, 0, {}, deque()

    def tick(self, cycle):
        return -(-cycle * TICKS_PER_TIMEOUT // self.timeout)

    def on_pcie(self, tag):
        return tag in self.requests and self.requests[tag].on_pcie

    def awaited(self, tag):
        return tag in self.requests and self.requests[tag].awaited

    def is_free(self):
        tag = self.offered
        return tag < self.limit and tag not in self.held and not self.on_pcie(tag)

    def one_of(self, tags):
        return random.choice(tags) if tags else random.randrange(self.count)

    def a_tag_to_look_at(self):
        """Prefer the tags to which something has just happened, or is about to."""
        examined = (self.cycle - random.randrange(2)) % self.count
        return self.one_of(random.choice([self.recent, self.held, [examined], []]))

    def stimulus(self):
        if chance(0.1 / self.count if self.limit == self.count else 0.1):
            self.limit = random.choice([self.count, random.randint(1, self.count)])
        unsent = [tag for tag, each in self.requests.items() if each.sent_in is None]
        awaited = [tag for tag, each in self.requests.items() if each.awaited and not each.lost]
        sends = bool(unsent) and chance(0.85)
        # A slow mover makes each new request wait for its slot.
        pace = (0.15, 0.55, 0.55, 0.55, 0.55, 0.55, 0.95, 0.95)[self.cycle // (2 * self.count) % 8]
        vacates = bool(self.held) and chance(pace)
        return {
            "rst_ni": next(self.resets),
            "limit_i": self.limit,
            "claim_i": self.is_free() and chance(0.95),
            "sent_i": sends,
            "sent_tag_i": self.one_of(unsent * sends),
            "arrived_i": chance(0.9),
            "arrived_tag_i": self.one_of(awaited * chance(0.9)),
            "arrived_error_i": an_error(0.3),
            "arrived_malformed_i": chance(0.15),
            "arrived_final_i": chance(0.7),
            "arriving_tag_i": self.a_tag_to_look_at(),
            "oldest_tag_i": self.a_tag_to_look_at(),
            "vacate_i": vacates,
            "vacate_tag_i": self.held[0] if vacates else random.randrange(self.count),
        }

    def rules(self, w):
        w["free_tag_o"], w["free_valid_o"] = self.offered, self.is_free()
        w["arriving_awaited_o"] = self.awaited(w["arriving_tag_i"])
        w["oldest_settled_o"] = w["oldest_error_o"] = None
        if request := self.requests.get(w["oldest_tag_i"]):
            error = request.error or request.expired * DmaError.COMPLETION_TIMEOUT
            w["oldest_settled_o"], w["oldest_error_o"] = bool(error) or not request.on_pcie, error

        tag, examined = self.offered, self.cycle % self.count
        steps = w["claim_i"] or (self.on_pcie(tag) and tag not in self.held)
        self.offered = (tag + steps) % self.count if tag < self.limit else 0
        arrives = w["arrived_i"] and self.awaited(w["arrived_tag_i"])
        if self.awaited(examined):
            self.examine(self.requests[examined])
        if arrives:
            self.arrive(w, w["arrived_tag_i"])
        self.serve_the_mover(w, tag)
        self.cycle += 1
        if not w["rst_ni"]:
            self.reset()

    def examine(self, request):
        """Let a request expire, and later give its tag up, within the times that are promised."""
        ticks, cycles = (
            self.tick(self.cycle) - self.tick(request.sent_in),
            self.cycle - request.sent_in,
        )
        for timeouts in 1, 2:
            if ticks > timeouts * TICKS_PER_TIMEOUT:
                assert cycles >= timeouts * self.timeout
                request.expired, request.awaited = True, timeouts == 1
                self.seen[timeouts] += 1
            else:
                assert cycles < (timeouts + 0.25) * self.timeout

    def arrive(self, w, tag):
        request = self.requests[tag]
        request.error = request.error or w["arrived_error_i"]
        request.doubted |= w["arrived_malformed_i"]
        if w["arrived_final_i"] and not request.doubted:
            request.awaited = False
        request.lost = request.doubted and chance(0.6)
        self.recent.append(tag)

    def serve_the_mover(self, w, free_tag):
        if w["sent_i"]:
            request = self.requests[w["sent_tag_i"]]
            request.sent_in, request.awaited = self.cycle, True
        if w["vacate_i"]:
            self.held.popleft()
        if w["claim_i"]:
            self.requests[free_tag] = Request(lost=chance(0.1))
            self.held.append(free_tag)
            self.recent.append(free_tag)


@cocotb.test(timeout_time=20, timeout_unit="us")
async def a_tag_is_free_only_when_the_mover_and_pcie_have_finished_with_it(dut):
    tags = Tags()
    await Wires(dut).check(tags.rules, tags.stimulus, cycles=CYCLES)
    assert tags.seen[2] or not tags.expires, "no request was given up"


@cocotb.test(timeout_time=10, timeout_unit="ms")
async def a_long_timeout_is_kept(dut):
    for name in "claim", "sent", "sent_tag", "arrived", "vacate", "oldest_tag":
        dut[f"{name}_i"].value = 0
    dut.limit_i.value = tags = settings()["Tags"]
    await start(dut)
    for strobe in dut.claim_i, dut.sent_i:
        strobe.value = 1
        await RisingEdge(dut.clk_i)
        strobe.value = 0
    timeout = settings()["TimeoutCycles"]
    for cycles, expired in (timeout, 0), (timeout // 4 + tags + 1, 1):
        await Timer(cycles * PERIOD_PS, "ps")
        assert dut.oldest_error_o.value == expired * DmaError.COMPLETION_TIMEOUT


@pytest.mark.signoff("verilator")
def test_tags(bench):
    bench.run("argot_mover_tags", {"Tags": 64, "TimeoutCycles": 68}, only="free")


@pytest.mark.rules
def test_few_tags(bench):
    bench.run("argot_mover_tags", {"Tags": 4, "TimeoutCycles": 20}, only="free")


@pytest.mark.rules
@pytest.mark.parametrize("only", ["free", "long"])
def test_ticks_of_more_than_16_bits(bench, only):
    timeout = TICKS_PER_TIMEOUT * (2**16 + 1)
    bench.run("argot_mover_tags", {"Tags": 2, "TimeoutCycles": timeout}, only=only)
