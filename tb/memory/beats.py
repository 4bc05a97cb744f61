"""A count of a burst's beats, and burst lengths that meet it or only just miss it."""

import random

from argot_rtl.spec.memory import MAX_BURST

LENGTH_BITS = MAX_BURST.bit_length()


class Beats:
    """The number of a burst's next beat, from 1. It may pass the longest burst, and then wraps."""

    def __init__(self):
        self.restart()

    def restart(self):
        self.number = 1
        self._goal = random.choice([1, 1, 1, 2, 2, 3, 5, random.randrange(2**LENGTH_BITS)])

    def step(self, ends):
        """Count a beat."""
        self.number = (self.number + 1) % 2**LENGTH_BITS
        if ends:
            self.restart()

    @property
    def should_end(self):
        """Whether the stimulus should end the burst now. Most are short, to have many ends."""
        return self.number == self._goal

    def length(self):
        """Return a length that ends the burst if it should end, and else is one bit off."""
        ends = self.should_end and random.random() < 0.85
        return self.number ^ (not ends) << random.randrange(LENGTH_BITS)
