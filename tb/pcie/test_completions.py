"""argot_mover_completions: requests of every size, split anywhere, and every kind of damage."""

import random
from collections import Counter, deque

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.dma import DmaError
from argot_rtl.spec.pcie import COMPLETION_BEAT, COMPLETION_HEADER, PIECE_DWORDS, CompletionStatus
from tb.pcie.rules import LANES, a_length, leave_open, shuffled_for_ever
from tb.support.draws import chance, one_bit, resets
from tb.support.stimulus import any_size
from tb.support.wires import Wires, random_word

LATENCY, OPEN_REQUESTS = 3, 6
ERRORS = {
    CompletionStatus.SUCCESS: DmaError.NONE,
    CompletionStatus.COMPLETER_ABORT: DmaError.COMPLETER_ABORT,
}


def fates():
    """Yield what may happen to a completion, each with a number that says how."""
    for field in "byte_count", "lower_address":
        yield from ((field, 1 << bit) for bit in range(COMPLETION_HEADER.span(field)[1]))
    yield from (("too_long", 1 << bit) for bit in range(COMPLETION_HEADER.span("dwords")[1]))
    yield from (("status", code) for code in range(1, 8))
    yield from (("beats", more) for more in (-2, -1, 1, 2, 3))
    yield from (("foreign", factor * settings()["Tags"]) for factor in (1, 2))
    yield from [("empty", 0), ("damaged", 0), ("stray", 0), ("given_up", 0)] * 3
    yield from [("good", 0)] * 90


class Link:
    """Makes requests, and answers them in any order.

    `open` has what each request still lacks. `expected` has the outputs of the next cycles.
    """

    def __init__(self):
        self.tags = shuffled_for_ever(lambda: range(settings()["Tags"]))
        self.fates, self.resets, self.seen = (
            shuffled_for_ever(fates),
            resets(900, 100, gap=10),
            Counter(),
        )
        self.reset()

    def reset(self):
        self.open, self.expected = {}, deque([{}] * LATENCY)
        self.cycles, self.awaited = self.traffic(), False
        self.latest = self.arriving = None

    def request(self):
        """Make a request, but not with a tag whose completion is still on its way."""
        tag = next(self.tags) if len(self.open) < OPEN_REQUESTS else None
        if tag is None or tag in self.open or tag in (self.latest, self.arriving):
            return {"request_i": 0}
        self.open[tag] = request = {
            "position": random.randrange(PIECE_DWORDS),
            "address": random.getrandbits(5),
            "dwords": a_length(),
        }
        inputs = {f"request_{name}_i": value for name, value in request.items()}
        return inputs | {"request_i": 1, "request_tag_i": tag}

    def traffic(self):
        """Yield each cycle's beat, whether its tag is awaited, and the outputs that it causes."""
        while True:
            if self.open and chance(0.9):
                yield from self.completion(random.choice(list(self.open)), *next(self.fates))
            else:
                yield None, chance(0.5), {}

    def header(self, tag, fate, how):
        lacking, address = self.open[tag]["dwords"], self.open[tag]["address"]
        almost = max(lacking & ~one_bit(lacking.bit_length()), 1)
        dwords = random.choice(
            [lacking, almost, random.randint(1, lacking), min(any_size(4), lacking)]
        )
        header = {"tag": tag, "byte_count": 4 * lacking, "lower_address": 4 * address}
        header |= {"dwords": dwords, "poisoned": chance(0.15), "status": CompletionStatus.SUCCESS}
        if fate in ("byte_count", "lower_address"):
            header[fate] ^= how
        needless = random.choice([0, 0, dwords, PIECE_DWORDS + random.randrange(PIECE_DWORDS)])
        changes = {
            "too_long": {"dwords": lacking + how},
            "empty": {"dwords": 0},
            "status": {"status": how, "dwords": needless, "byte_count": any_size(12)},
            "foreign": {"tag": tag + how},
        }
        return header | changes.get(fate, {})

    def completion(self, tag, fate, how):
        request, header = self.open[tag], self.header(tag, fate, how)
        dwords, status = header["dwords"], header["status"]
        proper = max(-(-(dwords % (2 * PIECE_DWORDS)) // LANES), 1)
        beats = max(proper + how * (fate == "beats"), 1)
        damaged = random.randrange(beats) if fate == "damaged" else None
        given_up = random.randrange(beats) if fate == "given_up" else None
        wrong = fate in ("byte_count", "lower_address", "too_long", "empty")
        malformed, live = (
            wrong or status == CompletionStatus.RETRY,
            fate not in ("stray", "foreign"),
        )
        for number in range(beats):
            last, data = number == beats - 1, random.getrandbits(32 * LANES)
            beat = {"data": data, "first": number == 0, "last": last, "damaged": number == damaged}
            beat |= {} if number else {"header": COMPLETION_HEADER.pack(**header)}
            awaited = number != given_up and (number > 0 or fate != "stray")
            live &= awaited
            malformed |= number == damaged or last != (number == proper - 1)
            outputs = {}
            if live and not (malformed or status):
                outputs = {"lanes_o": 2 ** min(dwords - LANES * number, LANES) - 1, "data_o": data}
                outputs["position_o"], outputs["tag_o"] = request["position"] + LANES * number, tag
            if last:
                outputs |= self.verdict(header, request, malformed) if live else {"unexpected_o": 1}
            self.latest = tag
            yield random_word(COMPLETION_BEAT, **beat), awaited, outputs
            for _ in range(0 if last else random.choice([0, 0, 0, 0, 1, 2])):
                awaited = fate != "given_up" or chance(0.5)
                live &= awaited
                yield None, awaited, {}
        self.seen[fate] += 1
        if fate == "good" and dwords < request["dwords"]:
            request["position"] += dwords
            request["address"] = (request["address"] + dwords) % 32
            request["dwords"] -= dwords
        elif fate not in ("stray", "foreign"):
            del self.open[tag]

    def verdict(self, header, request, malformed):
        error = ERRORS.get(header["status"], DmaError.UNSUPPORTED_REQUEST)
        if malformed or (header["poisoned"] and not error):
            error = DmaError.BAD_COMPLETION
        final = header["status"] != 0 or header["dwords"] == request["dwords"]
        outputs = {"arrived_o": 1, "tag_o": header["tag"], "error_o": error}
        return outputs | {"malformed_o": malformed, "final_o": final}

    def stimulus(self):
        inputs = {"rst_ni": next(self.resets), "arriving_awaited_i": self.awaited}
        beat, self.awaited, outputs = next(self.cycles)
        self.expected.append(outputs)
        inputs |= {} if beat is None else {"completion_data_i": beat}
        return inputs | self.request() | {"completion_valid_i": beat is not None}

    def rules(self, w):
        leave_open(w, "arriving_tag_o", "tag_o", "position_o", "data_o")
        leave_open(w, "error_o", "final_o", "malformed_o")
        w["lanes_o"] = w["arrived_o"] = w["unexpected_o"] = 0
        for name, value in self.expected.popleft().items():
            w[name] = value
        if w.before("completion_valid_i") and w.before("rst_ni"):
            w["arriving_tag_o"] = self.arriving
        self.arriving = self.latest
        if not w["rst_ni"]:
            self.reset()


@cocotb.test(timeout_time=20, timeout_unit="us")
async def a_good_completion_is_placed_and_a_bad_one_is_named(dut):
    link = Link()
    await Wires(dut).check(link.rules, link.stimulus, cycles=4000)
    assert link.seen.keys() == {fate for fate, _ in fates()}


@pytest.mark.signoff("verilator")
def test_completions(bench):
    bench.run("argot_mover_completions", {"Tags": 64})
