"""argot_sequencer in every cycle: each load, store and visit begins as soon as it may."""

import random
from collections import Counter

import cocotb
import pytest

from argot_rtl.spec.memory import BEAT_ADDRESS_WIDTH
from tb.support.draws import chance, in_turn
from tb.support.wires import Wires


class Banks:
    """The block that is swept and the one that waits for its store. Either may be None."""

    def __init__(self):
        self.reset()
        self.stays, self.seen = False, Counter()
        self.block, self.bits = 0, in_turn(range(BEAT_ADDRESS_WIDTH))
        self.begun = True

    def reset(self):
        self.bank, self.swept, self.unstored = 0, None, None
        self.examined = self.loaded = self.fetched = False

    def stimulus(self):
        if self.begun or chance(0.1):
            other, swept = random.getrandbits(BEAT_ADDRESS_WIDTH), self.swept or self.block
            self.block = random.choice([other, swept, swept ^ 1 << next(self.bits)])
        return {
            "rst_ni": not chance(0.02),
            "walking_i": chance(0.85),
            "visit_block_i": self.block,
            "visit_valid_i": chance(0.8),
            "mover_busy_i": chance(0.25),
            "geometry_busy_i": chance(0.4),
        }

    def rules(self, w):
        spare_is_free = self.unstored is None and not w["mover_busy_i"]
        spare_is_swept = w["bank_busy_i"] >> 1 - self.bank & 1
        stores = self.unstored is not None and not w["mover_busy_i"] and not spare_is_swept
        loads = self.examined and not self.stays and not self.loaded and spare_is_free
        fetches = w["visit_valid_i"] and not self.fetched and not w["geometry_busy_i"]
        has_its_block = self.stays or (self.loaded and spare_is_free)
        must_drain = w.before("visit_turns_i") and w["fabric_busy_i"]
        self.begun = self.fetched and has_its_block and not must_drain
        w["load_o"], w["store_o"], w["bank_o"] = loads, stores, self.bank
        w["block_o"] = "visit_block_i" if self.unstored is None else self.unstored
        w["geometry_start_o"], w["hold_passes_o"] = fetches, self.fetched
        w["visit_ready_o"] = self.begun
        w["busy_o"] = w["walking_i"] or self.swept is not None or not spare_is_free

        if w["walking_i"]:
            swaps = self.begun and not self.stays
        else:  # The last block changes banks to be stored.
            swaps = self.swept is not None and spare_is_free and not w["geometry_busy_i"]
        self.seen.update(swaps=swaps, stays=self.begun and self.stays, stores=stores)
        self.examined = w["visit_valid_i"] and not self.begun
        self.stays = w["visit_block_i"] == self.swept
        self.fetched = fetches or (self.fetched and not self.begun)
        self.loaded = (self.loaded or loads) and not swaps
        if stores:
            self.unstored = None
        if swaps:
            self.bank, self.unstored = 1 - self.bank, self.swept
            self.swept = w["visit_block_i"] if w["walking_i"] else None
        if not w["rst_ni"]:
            self.reset()


@cocotb.test(timeout_time=10, timeout_unit="us")
async def nothing_begins_early_or_late(dut):
    banks = Banks()
    await Wires(dut).check(banks.rules, banks.stimulus, cycles=3000)
    assert min(banks.seen.values()) > 30


@pytest.mark.rules
def test_sequencer_rules(bench):
    bench.run("argot_sequencer")
