"""Every case of the PCIe cards on both families, with 1 MiB each way."""

import pytest

from argot_rtl.spec.card import HARD_IPS
from tb.pcie.cards.accident_cases import *  # noqa: F403
from tb.pcie.cards.bar_cases import *  # noqa: F403
from tb.pcie.cards.fault_cases import *  # noqa: F403
from tb.pcie.cards.job_cases import *  # noqa: F403
from tb.pcie.cards.sweeps import PARAMETERS
from tb.support.bench import CARD_RESULTS


@pytest.mark.timeout(1800)
@pytest.mark.simulators("verilator")
@pytest.mark.parametrize("family", HARD_IPS)
def test_every_case(bench, family):
    bench.run(f"argot_{family}_top", PARAMETERS, family=family, long_transfer=1 << 20)
    print((bench.folder / CARD_RESULTS).read_text())
