"""argot_page_walker, hollow inside: every peek and every page of a walk, in its exact cycle."""

import random
from dataclasses import dataclass, field
from itertools import product

import cocotb
import pytest

from argot_rtl.spec.dma import TABLE_ENTRY_BYTES
from argot_rtl.spec.shell_registers import (
    LEAF_ENTRIES,
    MIN_PAGE_SHIFT,
    PAGE_ENTRY_BYTES,
    PAGED_OFFSET_WIDTH,
)
from tb.support.case_lists import follow, next_case
from tb.support.draws import carry_into, chance
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import packed

INDEX_WIDTH, WORD_ENTRIES = (
    PAGED_OFFSET_WIDTH - MIN_PAGE_SHIFT,
    TABLE_ENTRY_BYTES // PAGE_ENTRY_BYTES,
)


def any_directory():
    """Return an address so close below a carry that many of the entries lie beyond it."""
    below = random.getrandbits(random.choice([3, 18])) * PAGE_ENTRY_BYTES
    return carry_into(random.choice([random.randrange(22, 64), 32, 63]), 64) - below


@dataclass
class Walk:
    first: int
    last: int
    flaw: tuple[str, int] = ("", 0)
    """The level of the list whose words are misaligned, and the bits that make them so."""
    cut_after: int = 100
    """The cycles after which a reset ends it, if it has not ended by then."""
    directory: int = field(default_factory=any_directory)


def walks():
    for bit in range(INDEX_WIDTH):
        carry = carry_into(bit, INDEX_WIDTH)
        yield Walk(max(carry - random.randint(1, 3), 0), carry | random.getrandbits(3))
        near = random.getrandbits(INDEX_WIDTH) & ~(1 << bit | 1)
        yield Walk(near, near | 1 << bit, cut_after=16)
        yield Walk(near, near, cut_after=random.randrange(1, 12))
    for entry, bit in product(range(WORD_ENTRIES), range(MIN_PAGE_SHIFT)):
        first = random.randrange(0, 2**INDEX_WIDTH, WORD_ENTRIES)
        yield Walk(first, first + WORD_ENTRIES - 1, ("leaf", 1 << 64 * entry + bit))
        if entry == 0:
            yield Walk(first, first, ("directory", 1 << bit))
    for position in range(LEAF_ENTRIES.bit_length() - 1):  # These look like the end of a leaf.
        first = carry_into(INDEX_WIDTH - 4, INDEX_WIDTH) - 1 - (1 << position)
        yield Walk(first, first + 1)


class Walker:
    """Plays the list in memory and the FIFO of pages. `script` has the rules."""

    def __init__(self):
        self.walks, self.walk, self.cycles_left = walks(), None, 0
        self.w, self.steps, self.level = None, None, ""
        self.peek = None, None

    def stimulus(self):
        if starts := not self.cycles_left:
            self.walk = next_case(self.walks)
        self.cycles_left = self.walk.cut_after if starts else self.cycles_left - 1
        pages = (random.getrandbits(64 - MIN_PAGE_SHIFT) for _ in range(WORD_ENTRIES))
        word = packed((page << MIN_PAGE_SHIFT for page in pages), 64)
        level, flaw = self.walk.flaw
        inputs = {name: chance(0.7) for name in ("peek_ready_i", "answer_i", "pages.in_ready_o")}
        inputs |= {"rst_ni": not starts, "directory_i": self.walk.directory}
        inputs |= {"last_i": self.walk.last} | ({"first_i": self.walk.first} if starts else {})
        if inputs["answer_i"]:
            inputs["word_i"] = word | flaw * (level == self.level)
        return inputs

    def rules(self, w):
        self.w = w
        w["peek_address_o"], w["peek_entries_o"] = self.peek  # A peek stays until the next one.
        w["peek_valid_o"] = w["bad_o"] = w["pages.in_valid_i"] = 0
        w["pages.in_data_i"] = None
        w.join("pages.out_", "page_")
        w["page_o"] = "pages.out_data_o"
        if self.steps:
            next(self.steps)
        if not w["rst_ni"]:
            self.steps = self.script(w["first_i"], w["last_i"])
            self.peek = None, None

    def script(self, index, last):
        """Each `yield` ends a cycle."""
        w, leaf = self.w, None
        while index <= last:
            if leaf is None or index % LEAF_ENTRIES == 0:
                address = w["directory_i"] + index // LEAF_ENTRIES * PAGE_ENTRY_BYTES
                (leaf,) = yield from self.read("directory", address, 1)
                yield from self.stop_if_misaligned(leaf)
                yield
            count = min(last + 1 - index, WORD_ENTRIES - index % WORD_ENTRIES)
            address = leaf + index % LEAF_ENTRIES * PAGE_ENTRY_BYTES
            for page in (yield from self.read("leaf", address, count)):
                yield from self.stop_if_misaligned(page)
                yield from self.offer(
                    {"pages.in_valid_i": 1, "pages.in_data_i": page >> MIN_PAGE_SHIFT},
                    until="pages.in_ready_o",
                )
            index += count
        yield from self.stop(bad=False)

    def read(self, level, address, count):
        self.level, self.peek = level, (address, count)
        yield
        yield from self.offer({"peek_valid_o": 1}, until="peek_ready_i")
        yield from self.offer({}, until="answer_i")
        word = self.w("word_i")
        return [self.w.before(word.part(entry, WORD_ENTRIES)) for entry in range(count)]

    def offer(self, outputs, until):
        taken = False
        while not taken:
            for name, value in outputs.items():
                self.w[name] = value
            taken = self.w[until]
            yield

    def stop_if_misaligned(self, entry):
        if entry % 2**MIN_PAGE_SHIFT:
            yield from self.stop(bad=True)

    def stop(self, bad):
        self.cycles_left = min(self.cycles_left, random.randrange(4))
        while True:
            self.w["bad_o"] = bad
            yield


@cocotb.test(timeout_time=50, timeout_unit="us")
async def a_walk_gives_its_pages_in_order_up_to_a_misaligned_entry(dut):
    await follow(dut, Walker())


@pytest.mark.rules
def test_page_walker(bench):
    bench.run("argot_page_walker", hollow=ALL_MODULES)
