"""argot_dma_router against the manual's routes and errors, at every edge of the window."""

import itertools
import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec import dma
from argot_rtl.spec.dma import DESCRIPTOR, DWORD_BYTES, MAX_DWORDS, DmaError, Route
from tb.dma.draws import ADDRESS_WIDTH
from tb.support.draws import chance, near_miss, resets
from tb.support.stimulus import any_size
from tb.support.wires import Wires, random_word

LATENCY = 3
WORD_DWORDS = dma.MOVER_WORD_BYTES // DWORD_BYTES
LENGTH_WIDTH = MAX_DWORDS.bit_length()
WINDOWS = {
    "default": range(dma.BOARD_BASE, dma.BOARD_BASE + dma.BOARD_BYTES),
    "unaligned": range(0x3_0000_1000, 0x4_8000_1000),
}
OUTPUTS = Route.READ, Route.WRITE, Route.PEEK
"""The bits of `out_valid_o`."""


def verdict(window, source, destination, dwords, route, immediate, **_):
    """Return a descriptor's route, and the lowest error that applies to it."""
    if immediate:  # It is one dword from the FPGA, so take it for the window's first.
        source, dwords, route = window.start, 1, route and Route.WRITE
    by_window, on_board = route == Route.BY_WINDOW, (source in window) + (destination in window)
    if by_window:
        route = Route.WRITE if source in window else Route.READ
    peeks, writes = route == Route.PEEK, route == Route.WRITE
    first = source if writes else destination
    fits = first in window and first + DWORD_BYTES * dwords <= window.stop
    leaves_word = source // DWORD_BYTES % WORD_DWORDS + dwords > WORD_DWORDS
    errors = {
        DmaError.ZERO_LENGTH: not dwords,
        DmaError.MISALIGNED: source % DWORD_BYTES or (destination % DWORD_BYTES and not peeks),
        DmaError.BOTH_ON_BOARD: by_window and on_board == 2,
        DmaError.NEITHER_ON_BOARD: by_window and on_board == 0,
        DmaError.PAST_WINDOW: not peeks and not fits,
        DmaError.TOO_LONG: leaves_word if peeks else writes and dma.overflows(source, dwords),
    }
    return route, min((error for error in errors if errors[error]), default=DmaError.NONE)


def aligned(limit):
    return random.randrange(0, limit, DWORD_BYTES)


def transfer(route, board, dwords):
    """Return a read or a write that has this address at the FPGA's end."""
    host = aligned(2**ADDRESS_WIDTH)
    ends = {"source": host, "destination": board % 2**ADDRESS_WIDTH}
    if route == Route.WRITE:
        ends = {"source": ends["destination"], "destination": host}
    return ends | {"dwords": dwords, "route": route * chance(0.7), "immediate": 0}


def at_the_edges(window):
    """Yield descriptors in which each bit of an address or a length decides the verdict."""
    for route, bit in itertools.product((Route.READ, Route.WRITE), range(2, ADDRESS_WIDTH)):
        yield transfer(route, window.start + aligned(len(window)) ^ 1 << bit, any_size(8))
        if 1 << bit < len(window):
            yield transfer(route, window.stop - (1 << bit), any_size(min(bit - 1, LENGTH_WIDTH)))
    for route, bit in itertools.product((Route.READ, Route.WRITE), range(LENGTH_WIDTH)):
        for dwords, excess in itertools.product((1 << bit, 1 << bit | any_size(18)), (0, 1)):
            yield transfer(route, window.stop - DWORD_BYTES * (dwords - excess), dwords)
    for route, edge in itertools.product((Route.READ, Route.WRITE), (window.start, window.stop)):
        for address in edge - DWORD_BYTES, edge:
            yield transfer(route, address, 1) | {"route": Route.BY_WINDOW}
    for offset, excess in itertools.product(range(WORD_DWORDS), (0, 1)):
        source = window.start + DWORD_BYTES * offset
        yield transfer(Route.WRITE, source, min(MAX_DWORDS - offset + excess, MAX_DWORDS))
        yield transfer(Route.WRITE, source, WORD_DWORDS - offset + excess) | {"route": Route.PEEK}
    for bit in range(LENGTH_WIDTH):
        yield transfer(Route.WRITE, window.start, 1 << bit) | {"route": Route.PEEK}
        yield transfer(Route.WRITE, window.stop - 2**21 - DWORD_BYTES, MAX_DWORDS ^ 1 << bit)


def at_random(window):
    """Yield descriptors of any route, to which several errors may apply at once."""

    def address():
        inside = window.start + aligned(len(window))
        places = inside, inside, window.stop - DWORD_BYTES * any_size(4), aligned(2**ADDRESS_WIDTH)
        return near_miss(random.choice(places), 2, 0.12)

    while True:
        longest = MAX_DWORDS - random.randrange(WORD_DWORDS)
        dwords = random.choice([any_size(4), any_size(LENGTH_WIDTH), longest]) * chance(0.9)
        ends = {"source": address(), "destination": address()}
        yield ends | {"dwords": dwords, "immediate": chance(0.25)}


class Router:
    """It shows the last descriptor that it took, and the last verdict, until the next."""

    def __init__(self, descriptors, awake, eagerness):
        self.window, self.awake, self.eagerness = WINDOWS[settings()["window"]], awake, eagerness
        self.descriptors = itertools.chain(descriptors(self.window), at_random(self.window))
        self.held = self.age = self.route = self.error = None
        self.seen = set()

    def stimulus(self):
        inputs = {"rst_ni": next(self.awake), "in_valid_i": chance(self.eagerness)}
        if inputs["in_valid_i"] and self.age is None:
            inputs["in_data_i"] = random_word(DESCRIPTOR, **next(self.descriptors))
        if self.eagerness == 1:
            inputs |= {"out_ready_i": 2 ** len(OUTPUTS) - 1, "refusal_ready_i": 1}
        return inputs

    def rules(self, w):
        held, judged = self.held, self.age is not None and self.age >= LATENCY
        refused = judged and bool(self.error)
        offers = 1 << OUTPUTS.index(self.route) if judged and not refused else 0
        w["in_ready_o"], w["out_valid_o"], w["refusal_valid_o"] = self.age is None, offers, refused
        w["refusal_error_o"], w["out_data_o"] = self.error, None
        if held:
            dwords = 1 if held["immediate"] else held["dwords"]
            w["out_data_o"] = DESCRIPTOR.pack(
                **held | {"dwords": dwords, "route": 0, "reserved": 0}
            )

        if self.age is None:
            if w["in_valid_i"]:
                self.held, self.age = DESCRIPTOR.unpack(w["in_data_i"]), 1
        elif offers & w["out_ready_i"] or (refused and w["refusal_ready_i"]):
            self.age = None
        else:
            self.age += 1
            if self.age == LATENCY:
                self.route, self.error = verdict(self.window, **held)
                self.seen.add(self.error.name if self.error else Route(self.route).name)
        if not w["rst_ni"]:
            self.age = None


@cocotb.test(timeout_time=10, timeout_unit="us")
async def every_bit_of_an_address_and_a_length_counts(dut):
    router = Router(at_the_edges, itertools.repeat(True), eagerness=1)
    cycles = (LATENCY + 1) * (len(list(at_the_edges(router.window))) + 400)
    await Wires(dut, hollow=False).check(router.rules, router.stimulus, cycles)
    assert len(router.seen) == len(OUTPUTS) + 6


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_descriptor_is_held_until_it_is_taken_or_reset(dut):
    router = Router(at_random, resets(calm=800, restless=1200, gap=10), eagerness=0.7)
    await Wires(dut, hollow=False).check(router.rules, router.stimulus, cycles=2000)


@pytest.mark.rules
@pytest.mark.parametrize("name", WINDOWS)
def test_router(bench, name):
    base, size = (f"64'h{each:x}" for each in (WINDOWS[name].start, len(WINDOWS[name])))
    bench.run("argot_dma_router", {"WindowBase": base, "WindowBytes": size}, window=name)
