"""argot_link_framer: bursts of every length, idle words, and a reset in any cycle."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.link import BURST_PIECES, CONTROL, IDLE_CYCLES, WORD_WIDTH
from tb.support.stimulus import packed
from tb.support.wires import Wires


class Framer:
    """The open burst's tags, and those of its pieces that no word has carried away yet."""

    def __init__(self):
        given = settings()
        self.width, self.tag_width = given["PieceWidth"], given["TagWidth"]
        self.slots, self.word, self.control = given["Slots"], None, False
        self.lengths = set()
        """Those of the bursts that have ended."""
        self.reset()

    def reset(self):
        self.valid = False
        self.begin_a_burst()

    def begin_a_burst(self):
        self.tags, self.pieces, self.must_end, self.idle = [], [], False, 0

    def rules(self, w):
        w["out_word_o"], w["out_control_o"], w["out_valid_o"] = self.word, self.control, self.valid
        free = w["out_ready_i"] or not self.valid
        w["in_ready_o"] = ready = free and not self.must_end
        w["between_o"] = not self.tags
        if free:
            self.valid = self.control = False
            if ready and w["in_valid_i"]:
                self.take(*divmod(w["in_piece_i"], 1 << self.width))
            elif self.pieces:
                self.valid, self.pieces, self.must_end = True, [], True
            elif self.tags or self.idle == IDLE_CYCLES - 1:
                self.end_the_burst(w["status_i"])
            else:
                self.idle += 1
        if not w["rst_ni"]:
            self.reset()

    def take(self, tag, piece):
        self.tags.append(tag)
        self.pieces.append(piece)
        self.word, self.must_end = packed(self.pieces, self.width), len(self.tags) == BURST_PIECES
        if len(self.pieces) == self.slots:
            self.valid, self.pieces = True, []

    def end_the_burst(self, status):
        count, tags = len(self.tags), packed(self.tags, self.tag_width)
        self.word = CONTROL.pack(status=status, count=count, tags=tags)
        self.valid = self.control = True
        self.lengths.add(count)
        self.begin_a_burst()


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_burst_of_any_length_has_its_tags_and_no_others(dut):
    framer = Framer()

    def bursts():
        for length in (*range(1, BURST_PIECES), *[BURST_PIECES] * 20):
            while len(framer.tags) < length:
                # The last tag is not zero, so that it shows if it also lands in an unused place.
                tag = random.randrange(len(framer.tags) == length - 1, 1 << framer.tag_width)
                piece = tag << framer.width | random.getrandbits(framer.width)
                yield {"in_valid_i": 1, "in_piece_i": piece}
            while framer.tags:
                yield {"in_valid_i": framer.must_end and random.random() < 0.7}

    def stimulus():
        return next(script) | {"rst_ni": 1, "out_ready_i": random.random() < 0.9}

    script = bursts()
    await Wires(dut, hollow=False).check(framer.rules, stimulus, cycles=1100)
    assert framer.lengths == set(range(1, BURST_PIECES + 1))


@cocotb.test(timeout_time=10, timeout_unit="us")
async def idle_words_stalls_and_resets_come_in_any_cycle(dut):
    framer = Framer()

    def stretches():
        while True:
            for busy, resets, cycles in (0.6, 0.08, 70), (0, 0, 45), (0.03, 0.02, 45), (1, 0, 50):
                for cycle in range(cycles):
                    yield {
                        "in_valid_i": random.random() < busy,
                        "out_ready_i": random.random() < 0.6,
                        "rst_ni": random.random() >= resets and cycle < cycles - 1,
                    }

    script = stretches()
    await Wires(dut, hollow=False).check(framer.rules, lambda: next(script), cycles=1050)
    assert 0 in framer.lengths


@pytest.mark.rules
@pytest.mark.parametrize(("width", "tag_width"), [(32, 4), (96, 2), (256, 1)])
def test_framer(bench, width, tag_width):
    parameters = {"PieceWidth": width, "TagWidth": tag_width, "Slots": WORD_WIDTH // width}
    bench.run("argot_link_framer", parameters | {"Burst": BURST_PIECES})
