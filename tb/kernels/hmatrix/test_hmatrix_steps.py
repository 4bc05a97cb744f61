"""argot_hmatrix, hollow inside: jobs of any size and place, in every cycle of every step."""

import random
from itertools import accumulate, chain, product

import cocotb
import pytest

from argot_rtl.spec.bitfields import Layout
from argot_rtl.spec.kernels import hmatrix
from argot_rtl.spec.kernels.hmatrix import BEATS_WIDTH, TILE, VECTOR_WORDS, ProductError
from argot_rtl.spec.memory import ADDRESS_WIDTH, BEAT_ADDRESS_WIDTH, BEAT_BYTES, RUN
from tb.kernels.steps import Steps
from tb.support.case_lists import follow
from tb.support.draws import carry_into, chance
from tb.support.hollow import ALL_MODULES
from tb.support.insides import inside
from tb.support.stimulus import any_size

PARTS, CHECK_CYCLES, MOST_X = ("x", "program", "entry", "y"), 5, VECTOR_WORDS // TILE
WINDOW = 2 ** (ADDRESS_WIDTH - 1)
"""Half of what a port can address, so that a buffer can end any distance beyond it."""


def job(beats, beyond=None, board=0, load=0):
    """Return a job's settings. Its buffer starts at `board`, or ends so many beats `beyond`."""
    if beyond is not None:
        board = WINDOW + (beyond - sum(beats)) * BEAT_BYTES
    found = {f"{part}_beats": count for part, count in zip(PARTS, beats, strict=True)}
    found |= {name: random.getrandbits(64) for name in ("source", "destination")}
    return found | {"board": board, "load": load}


def any_beats(total=None):
    """Return the lengths of the four parts. Any but x may be most of the buffer."""
    x = random.choice([MOST_X, *random.sample(range(1, MOST_X), 7)])
    rest = (total or random.randrange(2**20, 2**BEATS_WIDTH)) - x
    first, second = sorted(random.sample(range(1, rest), 2))
    return [x, first, second - first, rest - second]


def any_job(good):
    beats = any_beats()
    beats[0] *= good or chance(0.5)
    return job(beats, beyond=-any_size(32) if good else 1, load=any_size(32) * chance(0.1))


def sizes():
    """Yield jobs in which one bit of a setting decides whether it is refused, or is a load."""
    for part, bit in product(range(len(PARTS)), range(32)):
        beats = [1, 1, 1, 1]
        beats[part] = 2**bit
        yield job(beats, load=2**bit * (part > 0))
    yield from (job([1, 1, 1, 1], load=2**bit) for bit in range(BEATS_WIDTH, 32))
    for part in range(len(PARTS)):
        yield job([count * (each != part) for each, count in enumerate(any_beats())], board=part)
    for bit in range(MOST_X.bit_length()):
        yield job([MOST_X + 2**bit, 1, 1, 1])
    for bit in range(BEATS_WIDTH, BEAT_ADDRESS_WIDTH):
        for beats in [2**bit // 3 + 1] * 3, [*[min(2**bit // 2, 2**32 - 1)] * 2, 2]:
            yield job([1, *beats])
    for _ in range(20):
        yield job([random.getrandbits(32) for _ in PARTS], board=random.getrandbits(ADDRESS_WIDTH))


def places():
    """Yield jobs whose buffer ends at a limit or just beyond it, or lies across a carry."""
    for number in range(40):
        yield job(any_beats(), beyond=number % 2, load=number % 4 // 2)
    for number in range(12):
        yield job(any_beats(2**BEATS_WIDTH - number % 2))
    for bit in range(BEAT_ADDRESS_WIDTH):
        yield job(any_beats(), beyond=2**bit)
        first = carry_into(bit, BEAT_ADDRESS_WIDTH) - 1
        yield job([1, 1, 1, 1], board=first * BEAT_BYTES, load=1)
    for bit in *range(BEAT_BYTES.bit_length() - 1), *range(ADDRESS_WIDTH - 1, 64):
        yield job(any_beats(), board=2**bit)


class Products(Steps):
    SETTINGS, ERRORS = Layout.of_registers("settings", "", hmatrix.SETTINGS), ProductError
    EVENTS, STEPS = (*Steps.EVENTS, "written"), (*Steps.STEPS, "drain")

    def __init__(self, cases):
        super().__init__(cases)
        self.steady_for = 0

    def reset(self):
        super().reset()
        self.checks, self.running, self.draining, self.cycles = [], False, False, 0

    def is_at_rest(self):
        return super().is_at_rest() and not self.checks

    def may_end(self):
        return self.check_ends() if self.step == "check" else super().may_end()

    def borders(self):
        """Return the beat at which each part starts, and the end of the last."""
        first = self.job["board"] % 2**ADDRESS_WIDTH // BEAT_BYTES
        return list(accumulate((self.job[f"{part}_beats"] for part in PARTS), initial=first))

    def check_ends(self):
        return CHECK_CYCLES in self.checks

    def refusal(self):
        board, beats = self.job["board"], [self.job[f"{part}_beats"] for part in PARTS]
        if not all(beats) or beats[0] > MOST_X:
            return ProductError.SIZE
        fits = board + sum(beats) * BEAT_BYTES <= WINDOW and sum(beats) < 2**BEATS_WIDTH
        return ProductError.NONE if fits and board % BEAT_BYTES == 0 else ProductError.BOARD_RANGE

    def request(self):
        (x, program, _, y, end), sends = self.borders(), self.step == "send"
        first, last = (y, end) if sends else (program, y) if self.job["load"] else (x, program)
        address = self.job["destination" if sends else "source"]
        found = {"to_board": self.step == "fetch", "pcie_address": address}
        place = {"board_offset": first * BEAT_BYTES, "dwords": (last - first) * TILE}
        return found | (place if self.steady_for >= 2 else {})

    def own_stimulus(self, events):
        drained = "drained" in events if self.step == "drain" else chance(0.5)
        return {"product.written_o": "written" in events, "drained_i": drained}

    def rules(self, w):
        """Expect the places of the parts two cycles after the settings."""
        steady = w["registers.settings_o"] == w.before("registers.settings_o")
        self.steady_for = (self.steady_for + 1) * steady
        super().rules(w)

    def own_rules(self, w, starts, fetched):
        readouts = w("registers.readouts_i")
        w[readouts.part(1, 3)], w[readouts.part(2, 3)] = self.cycles, VECTOR_WORDS
        w["product.rst_ni"], w["drain_o"] = w["rst_ni"] and self.running, self.draining
        w["product.x_words_i"] = self.job["x_beats"] * TILE
        x, _, entries, y, end = self.borders()
        for name, first, last in ("words", x, entries), ("entries", entries, y), ("y", y, end):
            run = RUN.pack(first=first % 2**BEAT_ADDRESS_WIDTH, beats=last - first)
            w[f"product.{name}_i"] = run if self.steady_for >= 2 else None

        drained = self.step == "drain" and w["drained_i"]
        self.checks = [age + 1 for age in self.checks if age < CHECK_CYCLES] + [1] * starts
        self.cycles = 0 if fetched else self.cycles + self.running
        self.running = fetched or (self.running and not drained)
        self.draining = self.step in ("drain", "send")
        return {"drain": w["product.written_o"], "send": drained}


class LongProduct(Products):
    """One product, whose count of cycles is preloaded again and again, just below a carry."""

    def __init__(self, dut):
        super().__init__(iter([(job(any_beats()), {})]))
        (self.counter,) = inside(dut, "cycles_q")
        self.preloads = [carry_into(bit % 32, 32) - 1 for bit in range(4 * 32)]

    def may_end(self):
        return super().may_end() and not (self.running and self.preloads)

    def stimulus(self):
        if self.running and self.preloads and chance(0.5):
            self.counter.value = self.cycles = self.preloads.pop()
        return super().stimulus()


@cocotb.test(timeout_time=50, timeout_unit="us")
async def a_job_meets_each_limit(dut):
    products = Products(Products.briefly(chain(sizes(), places())))
    await follow(dut, products)
    assert products.endings == set(ProductError)


@cocotb.test(timeout_time=50, timeout_unit="us")
async def a_job_takes_its_steps_whatever_meets_it(dut):
    await follow(dut, Products(Products.upset(any_job)))


@cocotb.test(timeout_time=50, timeout_unit="us")
async def the_cycles_carry_into_every_bit(dut):
    await follow(dut, LongProduct(dut))


PARAMETERS = {"WindowBytes": f"64'h{WINDOW:X}"}


@pytest.mark.signoff("verilator")
def test_limits(bench):
    bench.run("argot_hmatrix", PARAMETERS, only="each_limit", hollow=ALL_MODULES)


@pytest.mark.rules
@pytest.mark.parametrize("only", ["its_steps", "the_cycles"])
def test_steps(bench, only):
    bench.run("argot_hmatrix", PARAMETERS, only=only, hollow=ALL_MODULES)
