"""argot_link from end to end, with a small window and a short timeout."""

import pytest

from tb.link.channel_cases import *  # noqa: F403
from tb.link.damage_cases import *  # noqa: F403
from tb.link.reset_cases import *  # noqa: F403

BENCH = "argot_link_bench"
SMALL = {"Latency": 8, "Timeout": 600}
SHORT_CASES = "the_words_on|any_reset.*which=[03]"


def test_link(bench):
    only = SHORT_CASES if bench.simulator == "icarus" else None
    bench.run(BENCH, {"Width": 96, "Channels": 4, **SMALL}, only=only)


@pytest.mark.simulators("icarus")
@pytest.mark.parametrize(("width", "channels"), [(32, 16), (160, 1), (288, 33), (512, 3)])
def test_other_shapes(bench, width, channels):
    bench.run(BENCH, {"Width": width, "Channels": channels, **SMALL}, only="the_words_on")
