"""argot_dma_splitter in every cycle, with the starts of transfers of every size."""

import itertools
import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec import dma
from argot_rtl.spec.dma import DESCRIPTOR, DWORD_BYTES, KERNEL_STATUS, DmaError
from tb.dma.draws import ADDRESS_WIDTH, address_before_a_carry, error_code
from tb.support.draws import chance, resets
from tb.support.wires import Wires, random_word

LONGEST_PIECE = 0x3FFF8


class Splitter:
    def __init__(self):
        self.step, self.limit = min(settings()["PieceDwords"], LONGEST_PIECE), settings()["Pieces"]
        self.awake, self.seen = resets(calm=3000, restless=1000), set()
        self.bits = itertools.cycle(range(dma.TRANSFER_DWORDS_WIDTH))
        self.bit, self.moved = 0, True
        self.reset()

    def reset(self):
        self.busy = self.done = False
        self.sent = self.unsent = self.flying = self.error = 0

    def stimulus(self):
        """After a few pieces, the rest of a transfer is near a power of two. Then it soon fails."""
        rest = (1 << self.bit) * chance(0.8) + random.choice([0, 1, random.randrange(self.step)])
        dwords = (rest + self.step * random.randrange(3)) % 2**dma.TRANSFER_DWORDS_WIDTH
        stalls = self.bit % 8 == 7 and self.flying < self.limit and self.unsent
        failures = 0.4 if self.sent > 2 else 0.05
        return {
            "rst_ni": next(self.awake),
            "transfer_source_i": address_before_a_carry(),
            "transfer_destination_i": address_before_a_carry(),
            "transfer_dwords_i": dwords,
            "descriptor_ready_i": chance(0.7),
            "status_valid_i": bool(self.flying or not self.busy) and not stalls and chance(0.6),
            "status_data_i": random_word(KERNEL_STATUS, error=error_code(failures)),
            "channel_up_i": not chance(0.04 if self.unsent else 0.15),
        }

    def piece(self):
        source, destination, dwords = self.transfer
        offset = self.sent * self.step
        return DESCRIPTOR.pack(
            source=(source + DWORD_BYTES * offset) % 2**ADDRESS_WIDTH,
            destination=(destination + DWORD_BYTES * offset) % 2**ADDRESS_WIDTH,
            dwords=min(self.step, dwords - offset),
            id=self.sent % 256,
        )

    def rules(self, w):
        offers = bool(self.unsent) and self.flying < self.limit and w["channel_up_i"]
        sends, takes = offers and w["descriptor_ready_i"], not self.busy and w["transfer_valid_i"]
        w["transfer_ready_o"], w["done_o"], w["error_o"] = not self.busy, self.done, self.error
        w["descriptor_valid_o"], w["status_ready_o"] = offers, True
        still = None if self.moved else w.before("descriptor_data_o")
        w["descriptor_data_o"] = self.piece() if self.unsent else still

        self.done, self.moved = False, sends or takes
        if not w["rst_ni"]:
            self.reset()
        elif takes:
            self.transfer = [
                w[f"transfer_{each}_i"] for each in ("source", "destination", "dwords")
            ]
            self.busy, self.sent, self.error, self.bit = True, 0, DmaError.NONE, next(self.bits)
            self.unsent = max(-(-self.transfer[-1] // self.step), 1)
        elif self.busy:
            self.work(w, sends)

    def work(self, w, sends):
        if not self.unsent and not self.flying:
            self.busy, self.done = False, True
            self.seen.add("failed" if self.error else "done")
        elif self.sent and not w["channel_up_i"]:
            self.unsent, self.flying, self.error = 0, 0, self.error or DmaError.CHANNEL_RESET
            self.seen.add("lost")
        else:
            if sends:
                self.sent, self.flying = self.sent + 1, self.flying + 1
                self.unsent = 0 if self.error else self.unsent - 1
            if w["status_valid_i"]:
                self.flying -= 1
                self.error = self.error or KERNEL_STATUS.unpack(w["status_data_i"])["error"]


@cocotb.test(timeout_time=20, timeout_unit="us")
async def nothing_comes_later_or_sooner_than_promised(dut):
    splitter = Splitter()
    await Wires(dut, hollow=False).check(splitter.rules, splitter.stimulus, cycles=4000)
    assert splitter.seen == {"done", "failed", "lost"}


@pytest.mark.rules
@pytest.mark.parametrize(("dwords", "pieces"), [(dma.MAX_DWORDS, 8), (5, 3)])
def test_splitter_rules(bench, dwords, pieces):
    bench.run("argot_dma_splitter", {"PieceDwords": dwords, "Pieces": pieces})
