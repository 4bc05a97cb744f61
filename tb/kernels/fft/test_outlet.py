"""argot_fft_outlet gives room exactly while its FIFO can hold all that may be on the way."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


def rules(w):
    """Leave room for the pairs in the pipeline, and for two while the fill is reported."""
    depth, fill = 2 ** (w("pairs.fill_o").width - 1), w.before("pairs.fill_o")
    w["room_o"] = w.before("rst_ni") and fill + settings()["Latency"] + 2 <= depth


@cocotb.test(timeout_time=2, timeout_unit="us")
async def there_is_room_up_to_the_last_place(dut):
    wires = Wires(dut)
    fills = 2 ** wires("pairs.fill_o").width
    await wires.check(rules, lambda: {"pairs.fill_o": random.randrange(fills)}, cycles=800)


@pytest.mark.rules
@pytest.mark.parametrize("latency", [5, 17])  # after the second buffer, and after the filter
def test_outlet(bench, latency):
    bench.run("argot_fft_outlet", {"Latency": latency}, hollow=ALL_MODULES)
