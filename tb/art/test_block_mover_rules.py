"""argot_block_mover with a hollow port and FIFO: its runs and its cells, in every cycle."""

import itertools
import random
from collections import Counter, deque

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.memory import BEAT_ADDRESS_WIDTH, RUN
from argot_rtl.spec.records import CELL_READ_LATENCY
from tb.support.draws import below_a_carry, chance, in_turn
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import packed
from tb.support.wires import Wires

SIDE, SIDE_BITS, GROUP = 4, 2, 4
"""A group of cells fills one beat for each band."""
SIZING_CYCLES, LANDING_DEPTH = 5, 8


def slots_of(stores, paired, fresh):
    """Return the slots that the mover moves."""
    pes, movers, first = (settings()[name] for name in ("Pes", "Movers", "First"))
    if not settings()["Paired"]:
        return list(range(first, pes, movers))
    halves = (0, 1) if not paired else (1,) if stores else (0,) if fresh else (0, 1)
    return [2 * pair + half for pair in range(first, pes // 2, movers) for half in halves]


def cells_of(part):
    """Return the addresses in a PE of a part's cells, rounded up to whole groups."""
    x, y, z = part
    places = itertools.product(range(SIDE), range(y), range(z))
    count = -(-x * y * z // GROUP) * GROUP
    return [
        packed(each[::-1], SIDE_BITS) for each in itertools.islice(itertools.cycle(places), count)
    ]


class Move:
    """The runs that are yet to be taken, the cells to be moved, and the slots to be written."""

    def __init__(self):
        self.reset()
        self.part, self.stores, self.finished = (1, 1, 1), False, Counter()
        self.kinds = in_turn(itertools.product((0, 1), repeat=3))
        self.bands = settings()["Bands"]
        self.slot_beats = SIDE**3 * self.bands // GROUP
        self.sizes = in_turn([(SIDE,) * 3, *[None] * 2, *[()] * 9])

    def reset(self):
        self.runs, self.cells, self.unwritten = deque(), deque(), deque()
        self.sizing, self.reads = 0, deque([False] * CELL_READ_LATENCY)

    @property
    def busy(self):
        return bool(self.cells or self.unwritten)

    def new_part(self):
        """Most parts are small, so that there is time for many."""
        if size := next(self.sizes):
            return size
        sides = [random.randint(1, SIDE) for _ in range(3)]
        return sides if size is None else random.sample([1, random.randint(1, 2), sides[0]], 3)

    def stimulus(self):
        starts = not self.busy and chance(0.7)
        resets = chance(0.06 if starts else 0.015 if self.sizing else 0.003)
        inputs = {"rst_ni": not resets, "load_i": 0, "store_i": 0}
        if starts:
            self.part, (stores, paired, fresh) = self.new_part(), next(self.kinds)
            reach = self.slot_beats * random.choice([2, settings()["Pes"]])
            inputs |= {"store_i" if stores else "load_i": 1, "paired_i": paired, "fresh_i": fresh}
            inputs["block_i"] = below_a_carry(BEAT_ADDRESS_WIDTH, reach)
        elif self.busy:
            inputs["last_cell_i"] = packed([each - 1 for each in self.part[::-1]], SIDE_BITS)
        # A slot's cells arrive after its run is taken. It is written after they have been read.
        untaken = {slot for slot, _ in self.runs}
        arrives = self.cells and not self.stores and self.cells[0][0] not in untaken
        unread = self.cells[0][0] if self.cells else None
        written = self.unwritten and self.unwritten[0] not in untaken | {unread}
        return inputs | {
            "port.out_valid_o": bool(arrives) and chance(0.9),
            "port.written_o": bool(written) and chance(0.6),
            "landing.fill_o": random.randint(0, LANDING_DEPTH if chance(0.4) else 5),
        }

    def begin(self, w):
        self.stores, self.sizing = w["store_i"], SIZING_CYCLES
        slots, cells = slots_of(self.stores, w["paired_i"], w["fresh_i"]), cells_of(self.part)
        for slot in slots:
            first = (w["block_i"] + slot * self.slot_beats) % 2**BEAT_ADDRESS_WIDTH
            self.runs.append((slot, RUN.pack(first=first, beats=len(cells) // GROUP * self.bands)))
            self.cells.extend((slot, slot * SIDE**3 + each) for each in cells)
        self.unwritten.extend(slots if self.stores else ())

    def rules(self, w):
        w.join("port.in_", "landing.out_")
        w["cell_data_o"], w["cell_write_o"] = "port.out_data_o", "port.out_valid_o"
        w["landing.in_data_i"], w["port.out_ready_i"] = "cell_data_i", 1
        asks, moves = (bool(each) and not self.sizing for each in (self.runs, self.cells))
        w["port.read_run_data_i"] = w["port.write_run_data_i"] = self.runs[0][1] if asks else None
        w["port.read_run_valid_i"] = asks and not self.stores
        w["port.write_run_valid_i"] = asks and self.stores
        # The FIFO must have room for this read, and for all that may be under way.
        reads = moves and self.stores and w["landing.fill_o"] + CELL_READ_LATENCY < LANDING_DEPTH
        w["cell_read_o"], w["cell_index_o"] = reads, self.cells[0][1] if moves else None
        w["landing.in_valid_i"], w["busy_o"] = self.reads.popleft(), self.busy

        was_busy, self.sizing = self.busy, max(self.sizing - 1, 0)
        self.reads.append(reads)
        if asks and w["port.write_run_ready_o" if self.stores else "port.read_run_ready_o"]:
            self.runs.popleft()
        if reads or w["port.out_valid_o"]:
            self.cells.popleft()
        if w["port.written_o"]:
            self.unwritten.popleft()
        self.finished[self.stores] += was_busy and not self.busy
        if not w["rst_ni"]:
            self.reset()
        elif w["load_i"] or w["store_i"]:
            self.begin(w)


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_slot_has_one_run_and_its_cells_in_order(dut):
    move = Move()
    await Wires(dut).check(move.rules, move.stimulus, cycles=2000)
    assert min(move.finished[0], move.finished[1]) > 1


@pytest.mark.rules
@pytest.mark.parametrize(
    ("pes", "bands", "movers", "first", "paired"), [(15, 1, 5, 2, 0), (10, 3, 3, 1, 1)]
)
def test_block_mover_rules(bench, pes, bands, movers, first, paired):
    shape = {"Pes": pes, "Side": SIDE, "Bands": bands}
    share = {"Movers": movers, "First": first, "Paired": paired}
    bench.run("argot_block_mover", shape | share, hollow=ALL_MODULES)
