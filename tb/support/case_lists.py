"""For benches of rules whose stimulus works through a list of cases, however long they take."""

import pytest

from tb.support.wires import Wires

MOST_CYCLES = 20_000


class Finished(Exception):
    """The stimulus has no case left."""


def next_case(cases):
    for case in cases:
        return case
    raise Finished


async def follow(dut, model):
    """Check a model's `rules` in every cycle, until its `stimulus` has been through all cases."""
    with pytest.raises(Finished):
        await Wires(dut).check(model.rules, model.stimulus, MOST_CYCLES)


def neighbours(value, width):
    """Return the values that differ from this one in a single bit."""
    return [value ^ 1 << bit for bit in range(width)]
