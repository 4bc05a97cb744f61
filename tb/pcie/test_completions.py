"""argot_mover_completions: requests of every size, split anywhere, and every kind of damage."""

import random
from collections import deque

import cocotb
import pytest

from argot_rtl.spec.dma import DmaError
from argot_rtl.spec.pcie import COMPLETION_BEAT, COMPLETION_HEADER, CompletionStatus
from tb.support.stimulus import any_size
from tb.support.wires import Wires, random_word

LANES, LATENCY = 8, 3
ERRORS = {
    CompletionStatus.SUCCESS: DmaError.NONE,
    CompletionStatus.RETRY: DmaError.BAD_COMPLETION,
    CompletionStatus.COMPLETER_ABORT: DmaError.COMPLETER_ABORT,
}
FAULTS = "byte_count", "lower_address", "too_long", "empty", "beats", "damaged"
"""Each makes a completion malformed."""


class Link:
    """Makes requests, and answers them in any order. `expected` has the outputs of each cycle."""

    def __init__(self, dut):
        self.tags, self.slot_dwords = 2 ** len(dut.tag_o), 2 ** len(dut.position_o)
        self.open, self.expected, self.awaited = {}, deque([{}] * LATENCY), deque([0] * 2)
        self.cycles = self.traffic()

    def traffic(self):
        """Yield each cycle's inputs, whether its tag is awaited, and the outputs that it causes."""
        while True:
            tag = random.randrange(self.tags)
            if tag not in self.open and len(self.open) < 6:
                dwords = random.choice(
                    [self.slot_dwords, any_size(self.slot_dwords.bit_length() - 1)]
                )
                request = {
                    "position": random.randrange(self.slot_dwords),
                    "address": random.getrandbits(5),
                }
                self.open[tag] = request = request | {"dwords": dwords}
                inputs = {f"request_{name}_i": value for name, value in request.items()}
                yield inputs | {"request_i": 1, "request_tag_i": tag}, 0, {}
            yield from self.completion(random.choice(list(self.open)))

    def completion(self, tag):
        request, fault = self.open[tag], random.choice([*FAULTS, *["none"] * 20, "stray", "status"])
        lacking, poisoned = request["dwords"], random.random() < 0.1
        dwords = random.choice([lacking, random.randint(1, lacking)])
        dwords = {"too_long": lacking + any_size(9), "empty": 0, "status": 0}.get(fault, dwords)
        header = {"tag": tag, "byte_count": 4 * lacking, "lower_address": 4 * request["address"]}
        header |= {
            "dwords": dwords,
            "poisoned": poisoned,
            "status": random.randint(1, 7) * (fault == "status"),
        }
        if fault in ("byte_count", "lower_address"):
            header[fault] ^= 1 << random.randrange(COMPLETION_HEADER.span(fault)[1])
        awaited = fault != "stray" or random.getrandbits(1)
        header["tag"] += self.tags * random.randint(1, 3) * (fault == "stray" and awaited)

        error = ERRORS.get(header["status"], DmaError.UNSUPPORTED_REQUEST)
        malformed = fault in FAULTS or header["status"] == CompletionStatus.RETRY
        error = DmaError.BAD_COMPLETION if malformed or (poisoned and not error) else error
        beats = max(-(-min(dwords, self.slot_dwords) // LANES), 1)
        beats += random.choice([1, -1 if beats > 1 else 1]) * (fault == "beats")
        damaged = random.randrange(beats) if fault == "damaged" else beats
        for number in range(beats):
            last, data = number == beats - 1, random.getrandbits(32 * LANES)
            beat = {"data": data, "first": number == 0, "last": last, "damaged": number == damaged}
            beat |= {} if number else {"header": COMPLETION_HEADER.pack(**header)}
            outputs = {
                "lanes_o": 0
                if fault != "beats" and number >= damaged * (fault == "damaged")
                else None
            }
            if fault == "none":
                outputs = {"lanes_o": 2 ** min(dwords - LANES * number, LANES) - 1, "data_o": data}
                outputs["position_o"], outputs["tag_o"] = request["position"] + LANES * number, tag
            if last and fault == "stray":
                outputs["unexpected_o"] = 1
            elif last:
                outputs |= {
                    "arrived_o": 1,
                    "tag_o": tag,
                    "error_o": error,
                    "malformed_o": malformed,
                }
                outputs |= {} if malformed else {"final_o": fault == "status" or dwords == lacking}
            inputs = {"completion_data_i": random_word(COMPLETION_BEAT, **beat)}
            yield inputs | {"completion_valid_i": 1}, awaited, outputs
            yield from [({}, awaited, {})] * random.choice([0, 0, 0, 2])

        if fault == "none" and dwords < lacking:
            request["position"] += dwords
            request["address"], request["dwords"] = (
                (request["address"] + dwords) % 32,
                lacking - dwords,
            )
        elif fault != "stray":
            del self.open[tag]
            yield {}, awaited, {}

    def stimulus(self):
        inputs, awaited, outputs = next(self.cycles)
        self.expected.append(outputs)
        self.awaited.append(awaited)
        self.awaited.popleft()
        idle = {"rst_ni": 1, "request_i": 0, "completion_valid_i": 0}
        return idle | inputs | {"arriving_awaited_i": self.awaited[0]}

    def rules(self, w):
        for name in "arriving_tag", "tag", "position", "data", "error", "final", "malformed":
            w[f"{name}_o"] = None
        w["lanes_o"] = w["arrived_o"] = w["unexpected_o"] = 0
        for name, value in self.expected.popleft().items():
            w[name] = value
        beat = COMPLETION_BEAT.unpack(w.before("completion_data_i"))
        if w.before("completion_valid_i") and beat["first"]:
            w["arriving_tag_o"] = COMPLETION_HEADER.unpack(beat["header"])["tag"]


@cocotb.test(timeout_time=20, timeout_unit="us")
async def a_good_completion_is_placed_and_a_bad_one_is_named(dut):
    link = Link(dut)
    await Wires(dut).check(link.rules, link.stimulus, cycles=5000)


@pytest.mark.signoff("verilator")
def test_completions(bench):
    bench.run("argot_mover_completions", {"Tags": 64})
