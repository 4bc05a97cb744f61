"""Each family's whole card, under other people's models of the host, the hard IP and the memory."""

import pytest

from argot_rtl.spec.card import HARD_IPS
from tb.pcie.cards.accident_cases import *  # noqa: F403
from tb.pcie.cards.bar_cases import *  # noqa: F403
from tb.pcie.cards.fault_cases import *  # noqa: F403
from tb.pcie.cards.job_cases import *  # noqa: F403
from tb.pcie.cards.sweeps import PARAMETERS

COMMON = "out_of_reach|buffer=result|under_way|board_memory|during_the_sweep"
"""These cases test nothing of an adapter. tb/validation/cards.py runs all cases on both cards."""

PLANS = {"ultrascale": (f"^(?!.*({COMMON}))", 1 << 20), "stratix10": (None, 128 << 10)}
"""For each family, the cases that run and the bytes of the long transfer."""


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("family", HARD_IPS)
def test_card(bench, family):
    only, size = PLANS[family]
    if bench.simulator == "icarus":  # It is too slow for more than one sweep.
        only = "from_the_gpu"
    bench.run(f"argot_{family}_top", PARAMETERS, only=only, family=family, long_transfer=size)
