"""argot_channel with a hollow FIFO: both flags turn at their exact counts, through resets."""

import itertools
import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


class Counts:
    """The room that is reserved, and the words that are not claimed.

    The ends here also break the rules, which assertions guard. The counts then wrap round.
    """

    def __init__(self):
        self.depth, self.reserved, self.unclaimed = settings()["Depth"], 0, 0
        self.seen = set()

    def cycles(self):
        """Yield the inputs. Each count drifts one way for a stretch, and a reset may end that."""
        for fills, sends in itertools.cycle(((1, 1), (0, 0), (1, 0), (0, 1), (1, 1))):
            length = int(random.uniform(3, 4) * self.depth) + random.randrange(8)
            for left in reversed(range(length)):
                yield {
                    "rst_ni": left > 0 or random.random() < 0.3,
                    "in_reserve_i": fills == (random.random() < 0.85),
                    "out_claim_i": sends != (random.random() < 0.85),
                    "in_valid_i": sends or random.random() < 0.3,
                    "fifo.in_ready_o": random.random() < (0.9 if sends else 0.4),
                    "out_ready_i": random.random() < (0.4 if fills else 0.9),
                    "fifo.out_valid_o": not fills or random.random() < 0.3,
                }

    def rules(self, w):
        w["in_reservable_o"] = self.reserved % (2 * self.depth) < self.depth
        w["out_claimable_o"] = 0 < self.unclaimed % (2 * self.depth) <= self.depth
        self.seen.add((w["in_reservable_o"], w["out_claimable_o"]))
        self.reserved += w["in_reserve_i"] - (w["out_valid_o"] & w["out_ready_i"])
        self.unclaimed += (w["in_valid_i"] & w["in_ready_o"]) - w["out_claim_i"]
        if not w["rst_ni"]:
            self.reserved = self.unclaimed = 0


@cocotb.test(timeout_time=10, timeout_unit="us")
async def reservations_and_claims_are_counted(dut):
    counts = Counts()
    await Wires(dut).check(counts.rules, counts.cycles().__next__, cycles=1000 + 16 * counts.depth)
    assert len(counts.seen) == 4


@pytest.mark.rules
@pytest.mark.parametrize(("width", "depth"), [(32, 2), (96, 128)])
def test_channel_rules(bench, width, depth):
    bench.run("argot_channel", {"Width": width, "Depth": depth}, hollow=ALL_MODULES)
