"""Random values for the benches that check one module of the controller in every cycle."""

import random

from argot_rtl.spec.dma import DESCRIPTOR, ERROR_WIDTH

ADDRESS_WIDTH = DESCRIPTOR.span("source")[1]


def happens(chance):
    return random.random() < chance


def resets(calm, restless=300, gap=15):
    """Yield `rst_ni`: high for `calm` cycles, and then low about once in `gap` for `restless`."""
    while True:
        yield from [True] * calm
        yield from (not happens(1 / gap) for _ in range(restless))


def error_code(chance):
    """Return an error with this chance, and else zero. Many errors have only one bit set."""
    codes = random.randrange(1, 2**ERROR_WIDTH), 1 << random.randrange(ERROR_WIDTH)
    return random.choice(codes) * happens(chance)


def near_miss(value, width, chance):
    """Return the value, with this chance of having one bit flipped."""
    return value ^ happens(chance) << random.randrange(width)


def address_before_a_carry():
    """Return an address whose lowest bits are mostly ones, so that a small offset carries far."""
    ones = (1 << random.randint(0, ADDRESS_WIDTH)) - 1
    return random.getrandbits(ADDRESS_WIDTH) | ones & -(1 << random.randrange(13))
