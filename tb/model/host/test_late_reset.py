"""A reset just after a job's end clears its registers. No driver takes those zeros for results."""

from collections import Counter
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from argot_rtl.errors import HardwareError
from argot_rtl.host import Timeouts, run_now
from argot_rtl.host.driver import Accelerator
from argot_rtl.kernels.checksum import Checksum
from argot_rtl.spec import registers
from argot_rtl.spec.configs import CONFIGS
from argot_rtl.spec.kernels.common import STATUS

RESULT = 77


class EndedJob:
    """The registers of a kernel whose job has ended, and which is reset after some reads."""

    def __init__(self, words, reads):
        self.words, self.reads = Counter(words), reads

    async def read(self, offset):
        self.reads -= 1
        return self.words[offset] if self.reads >= 0 else 0

    async def write(self, offset, value):
        pass


def board_of(words, reads):
    return SimpleNamespace(
        control=EndedJob(words, reads),
        allocate_dma=None,
        timeouts=Timeouts(),
        now=lambda: 0.0,
        wait_for_interrupt=AsyncMock(),
    )


async def counters(reads):
    words = {each.offset: RESULT for each in registers.COUNTERS}
    words[registers.REGISTERS["status"].offset] = registers.STATUS.pack(done=1)
    return set((await Accelerator(board_of(words, reads), CONFIGS["tiny"]).finish()).values())


async def crc(reads):
    words = {"status": STATUS.pack(done=1), "crc": RESULT}
    kernel = Checksum(board_of({Checksum.registers[k].offset: v for k, v in words.items()}, reads))
    await kernel.finish(0)
    return {kernel.results["crc"]}


@pytest.mark.parametrize("results", [counters, crc])
def test_a_reset_before_any_read_gives_an_error_or_the_right_results(results):
    outcomes = set()
    for reads in range(40):
        try:
            outcomes |= run_now(results(reads))
        except HardwareError as error:
            outcomes.add(str(error).rpartition(" was ")[2])
    assert outcomes == {RESULT, "reset"}
