"""argot_fft_scatter in every cycle: the runs, their rate, and busy_o, whatever meets a start."""

import random
from collections import Counter, deque

import cocotb
import pytest

from argot_rtl.spec.memory import BEAT_ADDRESS_WIDTH, RUN
from tb.support.draws import chance
from tb.support.stimulus import any_size
from tb.support.wires import Wires

COUNT_WIDTH, MOST_UNWRITTEN = 28, 7
COUNTS = 2**COUNT_WIDTH


def a_pass():
    """Return the settings of a pass, and the offset of each of its runs.

    A row's start and a strip's are joined by OR, which is their sum in any matrix that a job has.
    So the sizes here can be any that give each row and each strip a start of its own.
    """
    while True:
        rows, strips = random.randint(1, 3), random.randint(1, 3)
        strip = random.choice([any_size(COUNT_WIDTH), *[random.getrandbits(COUNT_WIDTH)] * 2])
        row = strips * strip % COUNTS
        downs = [number * row % COUNTS for number in range(rows)]
        acrosses = [number * strip % COUNTS for number in range(strips)]
        if len({*downs}) == rows and len({*acrosses}) == strips:
            break
    first = random.getrandbits(BEAT_ADDRESS_WIDTH) | 2 ** random.randrange(BEAT_ADDRESS_WIDTH) - 1
    first ^= random.getrandbits(COUNT_WIDTH)
    settings = {"first_i": first, "total_i": rows * row % COUNTS, "row_i": row, "strip_i": strip}
    return settings, [down | across for across in acrosses for down in downs]


class Scatter:
    """The runs that are left, and those that the writer holds. Each run follows a cycle's rest."""

    def __init__(self):
        self.left, self.unwritten, self.rests, self.seen = deque(), 0, False, Counter()
        self.settings, self.offsets, self.writing = {}, [], 0.5
        self.is_set = False

    def stimulus(self):
        """Start each pass when it is set. Now and then, start it again as a run is taken."""
        offers, has_room = self.left and not self.rests, self.unwritten < MOST_UNWRITTEN
        takes = has_room and chance(0.7)
        starts = self.is_set and (not self.left or (offers and takes and chance(0.08)))
        if not self.left and not self.is_set and chance(0.7):
            (self.settings, self.offsets), self.is_set = a_pass(), True
        if chance(0.02):
            self.writing = random.choice([0.05, 0.5, 0.9])
        return self.settings | {
            "rst_ni": not chance(0.015),
            "start_i": bool(starts),
            "run_ready_i": takes,
            "written_i": self.unwritten > 0 and chance(self.writing),
        }

    def rules(self, w):
        offers = bool(self.left) and not self.rests
        w["busy_o"], w["run_valid_o"] = bool(self.left or self.unwritten), offers
        w[w("run_data_o").field(RUN, "beats")] = "strip_i"
        w[w("run_data_o").field(RUN, "first")] = w["first_i"] + self.left[0] if offers else None

        taken = offers and w["run_ready_i"]
        self.seen.update(restart=taken and w["start_i"], full=self.unwritten == MOST_UNWRITTEN)
        self.rests = taken or w["start_i"]
        self.unwritten += taken - w["written_i"]
        if taken:
            self.left.popleft()
            self.is_set = bool(self.left)
        if w["start_i"]:
            self.left, self.is_set = deque(self.offsets), True
        if not w["rst_ni"]:
            self.left, self.unwritten, self.is_set = deque(), 0, False


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_run_is_offered_two_cycles_after_the_last_was_taken(dut):
    scatter = Scatter()
    await Wires(dut, hollow=False).check(scatter.rules, scatter.stimulus, cycles=4000)
    assert scatter.seen["restart"]
    assert scatter.seen["full"]


@pytest.mark.rules
def test_scatter_rules(bench):
    bench.run("argot_fft_scatter")
