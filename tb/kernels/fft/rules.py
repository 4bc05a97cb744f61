"""What the FFT's benches of rules share."""

from collections import deque

from tb.support.draws import chance
from tb.support.wires import Wires


class Delay:
    """The latest values of a signal. `delay[n]` is that of n cycles ago."""

    def __init__(self, cycles):
        self._values = deque([0] * cycles, cycles)

    def __getitem__(self, cycles):
        return self._values[cycles - 1]

    def push(self, value, keep=True):
        """End a cycle. If `keep` is false, as in a reset, all values become zero."""
        self._values.appendleft(value)
        if not keep:
            self._values.extend([0] * len(self._values))


def rare_reset(every):
    """Return an input that resets once in so many cycles, on average."""
    return {"rst_ni": not chance(1 / every)}


async def play(dut, rules, script):
    """Check a cycle for each item of a script, which has the inputs that are not left to chance."""
    script = list(script)
    await Wires(dut).check(rules, iter(script).__next__, len(script))
