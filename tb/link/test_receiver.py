"""argot_link_receiver: only intact bursts that are next in order come out, piece by piece."""

import random
from collections import deque
from dataclasses import dataclass

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec import link
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


@dataclass
class Burst:
    """One that is kept. It is offered from the cycle `due` on."""

    due: int
    count: int
    tags: int
    words: list[int]
    passed: int = 0


class Receiver:
    """The kept bursts, and the words since the last control word. Numbers count from the reset."""

    def __init__(self):
        given = settings()
        self.width, self.tag_width = given["PieceWidth"], given["TagWidth"]
        self.slots, self.longest, self.window = given["Slots"], given["Burst"], given["Window"]
        self.cycle, self.seen = 0, set()
        self.reset()

    def reset(self):
        self.bursts, self.unchecked = deque(), []
        self.expected = self.ack = self.retry = 0
        self.words_kept = self.words_read = 0
        self.has_a_word = False

    def oldest(self):
        return self.bursts[0] if self.bursts and self.bursts[0].due <= self.cycle else None

    def fifo_word(self, count, tags):
        """Return a burst as its FIFO holds it: whether it has one piece, its tags and its count."""
        upper = (count == 1) << self.longest * self.tag_width | tags
        return upper << self.longest.bit_length() | count

    def hollow_fifo(self):
        """Return the outputs of the FIFO of bursts, for a bench in which it is hollow."""
        if burst := self.oldest():
            word = self.fifo_word(burst.count, burst.tags)
            return {"bursts.out_valid_o": 1, "bursts.out_data_o": word}
        return {"bursts.out_valid_o": 0}

    def rules(self, w):
        w["ack_o"], w["retry_o"] = self.ack % (2 * self.window), self.retry
        drained, kept = self.ack == self.expected, self.words_kept
        self.receive(w, drained)
        self.pass_on(w, kept)
        self.cycle += 1
        if not w["rst_ni"]:
            self.reset()

    def receive(self, w, drained):
        count, place = w["count_i"], self.words_kept + len(self.unchecked)
        in_order = (self.expected + count) % (2 * self.window) == w["next_i"]
        keeps, is_data = w["heard_i"] and in_order, w["valid_i"] and not w["control_i"]
        stores = is_data and place - self.words_read < self.window
        if "words.write_i" in w:
            w["words.write_i"], w["words.write_address_i"] = stores, place % self.window
            w["words.write_data_i"] = "word_i"
            w["bursts.in_valid_i"] = keeps and count > 0
            w["bursts.in_data_i"] = self.fifo_word(count, w["tags_i"])
        if stores:
            self.unchecked.append(w["word_i"])
        elif is_data:
            self.seen.add("no room")
        if keeps and count:
            self.bursts.append(Burst(self.cycle + 2, count, w["tags_i"], self.unchecked))
            self.expected, self.words_kept = self.expected + count, place
        if w["heard_i"] and not in_order and drained:
            self.retry = 1 - w["round_i"]
            self.seen.add("retry")
        if w["valid_i"] and w["control_i"]:
            self.unchecked = []

    def pass_on(self, w, words_kept):
        burst, ends, hollow = self.oldest(), False, "words.read_i" in w
        w["out_valid_o"], w["out_piece_o"] = bool(burst), None
        if burst:
            index, slot = divmod(burst.passed, self.slots)
            word = w["words.read_data_o"] if hollow else burst.words[index]
            w[w("out_piece_o")[: self.width]] = word >> slot * self.width
            w[w("out_piece_o")[self.width :]] = burst.tags >> burst.passed * self.tag_width
            if w["out_ready_i"]:
                burst.passed, self.ack = burst.passed + 1, self.ack + 1
                ends = burst.passed == burst.count
                self.has_a_word = not ends and slot < self.slots - 1
        fetches = not self.has_a_word and self.words_read < words_kept
        if hollow:
            w["words.read_i"], w["words.read_address_i"] = fetches, self.words_read % self.window
            w["bursts.out_ready_i"] = ends
        self.has_a_word |= fetches
        self.words_read += fetches
        if ends:
            self.bursts.popleft()


class Cable:
    """Yields inputs. The sender keeps to its window, but what the cable damages need not."""

    def __init__(self, receiver, gaps):
        self.receiver, self.gaps = receiver, gaps

    def word(self, **inputs):
        while random.random() < self.gaps:
            yield {"valid_i": 0, "heard_i": 0}
        yield {"valid_i": 1, "control_i": 0, "heard_i": 0} | inputs

    def burst(self, count, heard=True, error=0, words=None):
        end = self.receiver
        for _ in range(-(-count // end.slots) if words is None else words):
            yield from self.word()
        number = (end.expected + count) % (2 * end.window) ^ error
        yield from self.word(control_i=1, heard_i=heard, count_i=count, next_i=number)

    def any_burst(self, damage):
        end = self.receiver
        count = random.choice([0, 1, 2, end.longest, *random.choices(range(end.longest), k=2)])
        if random.random() >= damage:
            return self.burst(min(count, end.ack + end.window - end.expected))
        words = random.choice([0, 0, 1, random.randrange(12)])
        if random.random() < 0.3:
            return self.burst(count, heard=False, words=words)
        return self.burst(count, error=1 << random.randrange(end.window.bit_length()), words=words)


async def check(dut, receiver, script, cycles):
    hollow = settings()["hollow_stores"]

    def stimulus():
        return {"rst_ni": 1} | next(script) | (receiver.hollow_fifo() if hollow else {})

    await Wires(dut, hollow).check(receiver.rules, stimulus, cycles)


@cocotb.test(timeout_time=10, timeout_unit="us")
async def bursts_gaps_and_resets_come_in_any_cycle(dut):
    receiver = Receiver()
    cable = Cable(receiver, gaps=0.2)

    def script():
        yield from cable.burst(0, error=1)
        while True:
            reading = random.choice([0.3, 0.8, 1])
            for inputs in cable.any_burst(damage=0.3 if receiver.bursts else 0.6):
                resets = random.random() < 0.02
                yield inputs | {"out_ready_i": random.random() < reading, "rst_ni": not resets}
                if resets:
                    break

    await check(dut, receiver, script(), cycles=1500 if settings()["hollow_stores"] else 700)
    assert "retry" in receiver.seen


@cocotb.test(timeout_time=10, timeout_unit="us")
async def garbage_overwrites_no_kept_word_and_the_numbers_wrap(dut):
    receiver = Receiver()
    cable, window = Cable(receiver, gaps=0), receiver.window

    def stalled():
        """Fill the window while the reader rests, and then overfill the buffer with garbage."""
        while room := receiver.ack + window - receiver.expected:
            yield from cable.burst(min(room, random.choice([1, receiver.longest])))
        spare = window - receiver.words_kept + receiver.words_read
        yield from cable.burst(1, heard=False, words=spare + 3)

    def script():
        while True:
            yield from (inputs | {"out_ready_i": 0} for inputs in stalled())
            goal = receiver.ack + random.randint(2 * window, 3 * window)
            while receiver.ack < goal:
                yield from (inputs | {"out_ready_i": 1} for inputs in cable.any_burst(damage=0.1))

    await check(dut, receiver, script(), cycles=800 + 3 * window)
    assert "no room" in receiver.seen
    assert receiver.ack > 2 * window


def parameters(width, tag_width, slots, burst=link.BURST_PIECES, window=None):
    values = {"PieceWidth": width, "TagWidth": tag_width, "Slots": slots, "Burst": burst}
    return values | {"Window": window or link.window()}


@pytest.mark.rules
def test_receiver_with_hollow_stores(bench):
    small = parameters(8, 2, slots=3, burst=7, window=8)
    bench.run("argot_link_receiver", small, hollow=ALL_MODULES, hollow_stores=True)


@pytest.mark.rules
@pytest.mark.parametrize(("width", "tag_width"), [(96, 2), (256, 1)])
def test_receiver(bench, width, tag_width):
    shipped = parameters(width, tag_width, slots=link.WORD_WIDTH // width)
    bench.run("argot_link_receiver", shipped, hollow_stores=False)
