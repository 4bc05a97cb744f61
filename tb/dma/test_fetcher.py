"""argot_dma_fetcher: a batch is fetched block by block, and every ID of it comes out in order."""

import itertools
import random
from collections import deque
from typing import NamedTuple

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec import dma
from argot_rtl.spec.dma import DESCRIPTOR, TABLE_BATCH, TABLE_ENTRIES, TABLE_ENTRY_BYTES, TABLE_ID
from tb.dma.draws import ADDRESS_WIDTH, address_before_a_carry
from tb.dma.reads import Reads
from tb.support.draws import chance, resets
from tb.support.stimulus import any_size
from tb.support.wires import Wires

LATENCY = 2
"""The cycles from a descriptor's arrival, or from the one before being taken, to its offer."""


class Arrival(NamedTuple):
    cycle: int
    id: int
    error: int
    word: int
    """What lay on the table port, even if the descriptor never came."""


class Fetcher:
    """`batches` is the fetcher's work as a program, in which each `yield` ends a cycle."""

    def __init__(self, w):
        self.w, self.depth = w, settings()["Depth"]
        self.block = min(dma.FETCH_BYTES // TABLE_ENTRY_BYTES, self.depth // 2)
        self.reads = Reads(dma.Owner.READ_FETCH + settings()["Direction"])
        self.awake, self.cycle, self.filled = resets(calm=2200, restless=800, gap=25), 0, False
        self.lengths = itertools.chain(
            [TABLE_ENTRIES], map(any_size, itertools.cycle([2, 3, 2, 3, 7]))
        )
        self.length, self.shown, self.errors = next(self.lengths), None, set()
        self.reset()

    def reset(self):
        self.program, self.entry = self.batches(), None
        self.queue, self.last_taken = deque(), -LATENCY

    def stimulus(self):
        """Stall the output in some stretches, and let the mover often fail in others."""
        stalls, fails = self.cycle % 900 < 250, self.cycle % 700 > 400
        first = random.randrange(TABLE_ENTRIES - self.length + 1)
        rewind = self.entry is None or chance(0.3)
        return self.reads.answers(failures=2 if fails else 0.01) | {
            "rst_ni": next(self.awake),
            "batch_data_i": TABLE_BATCH.pack(
                first=first, last=first + self.length - 1, rewind=rewind
            ),
            "table_base_i": address_before_a_carry(),
            "table_write_i": chance(0.15 if fails else 0.8),
            "out_ready_i": chance(0.03 if stalls else 0.85),
        }

    @property
    def fill(self):
        """A descriptor keeps its place for one cycle after it is taken."""
        return len(self.queue) + (self.last_taken == self.cycle - 1)

    def batches(self):
        w = self.w
        while True:
            w["batch_ready_o"], w["busy_o"] = True, self.fill > 0
            batch = w["batch_valid_i"] and TABLE_BATCH.unpack(w["batch_data_i"])
            yield
            if batch:
                self.entry = 0 if batch["rewind"] else self.entry
                self.length, self.failed = next(self.lengths), False
                last = batch["last"]
                ids = range(batch["first"], last + 1)
                ids = deque(TABLE_ID.pack(id=each, last=each == last) for each in ids)
                while ids:
                    yield from self.fetch(ids)

    def fetch(self, ids):
        """Fetch up to the end of an aligned block, once the FIFO has room for a whole block."""
        w = self.w
        offset = dma.TABLE_DESCRIPTORS_OFFSET + TABLE_ENTRY_BYTES * (self.entry % TABLE_ENTRIES)
        while True:
            source = self.located = (w["table_base_i"] + offset) % 2**ADDRESS_WIDTH
            if self.fill + self.block <= self.depth:
                break
            self.filled = True
            yield
        yield
        count = min(len(ids), self.block - source // TABLE_ENTRY_BYTES % self.block)
        yield
        taken = self.failed
        while not taken:
            w["fetch_valid_o"], taken = True, w["fetch_ready_i"]
            w["fetch_data_o"] = DESCRIPTOR.pack(
                source=source,
                destination=w["fifo_address_i"],
                dwords=count * TABLE_ENTRY_BYTES // dma.DWORD_BYTES,
                id=self.reads.tag(),
            )
            self.starting = count * taken
            yield
        while count or self.reads.busy:
            error = self.reads.error
            if count and (error or self.reads.arrives(w)):
                self.queue.append(Arrival(self.cycle, ids.popleft(), error, w["table_data_i"]))
                self.entry, self.failed, count = self.entry + 1, bool(error), count - 1
                self.errors.add(error)
            yield
        yield

    def offer(self):
        """Expect the oldest descriptor at the output. Return whether it is there yet."""
        w, oldest = self.w, self.queue[0] if self.queue else None
        valid = bool(oldest) and self.cycle >= max(oldest.cycle, self.last_taken) + LATENCY
        w["out_valid_o"], w["out_data_o"], w["out_error_o"] = valid, None, None
        if valid:
            fields = DESCRIPTOR.unpack(oldest.word)
            w["out_data_o"] = DESCRIPTOR.pack(
                **fields | {"id": oldest.id, "route": 0, "reserved": 0}
            )
            w["out_error_o"] = oldest.error
        return valid

    def rules(self, w):
        w["batch_ready_o"], w["busy_o"] = False, True
        w["fetch_valid_o"], w["fetch_data_o"] = False, None
        w[w("fetch_data_o").field(DESCRIPTOR, "source")] = self.shown  # It stays between fetches.
        self.located, self.starting = self.shown, 0
        w["waiting_o"], w["ended_o"] = self.reads.busy, self.reads.ends(w)
        w["stray_o"] = w["table_write_i"] and not self.reads.arrives(w)
        taken = self.offer() and w["out_ready_i"]
        next(self.program)

        self.reads.step(w, self.starting)
        if taken:
            self.queue.popleft()
            self.last_taken = self.cycle
        if w["rst_ni"]:
            self.shown = self.located
        else:
            self.reset()
        self.cycle += 1


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_id_of_a_batch_comes_out_with_its_descriptor_or_an_error(dut):
    fetcher = Fetcher(wires := Wires(dut, hollow=False))
    await wires.check(fetcher.rules, fetcher.stimulus, cycles=3000)
    assert fetcher.filled
    assert len(fetcher.errors) > 1


@pytest.mark.rules
@pytest.mark.parametrize(("direction", "depth"), [(0, 32), (1, 2)])
def test_fetcher(bench, direction, depth):
    bench.run("argot_dma_fetcher", {"Direction": direction, "Depth": depth})
