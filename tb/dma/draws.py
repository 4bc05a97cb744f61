"""Random values for the benches that check one module of the controller in every cycle."""

import random

from argot_rtl.spec.dma import DESCRIPTOR, ERROR_WIDTH
from tb.support.draws import chance

ADDRESS_WIDTH = DESCRIPTOR.span("source")[1]


def error_code(probability):
    """Return an error with this probability, and else zero. Many errors have only one bit set."""
    codes = random.randrange(1, 2**ERROR_WIDTH), 1 << random.randrange(ERROR_WIDTH)
    return random.choice(codes) * chance(probability)


def address_before_a_carry():
    """Return an address whose lowest bits are mostly ones, so that a small offset carries far."""
    ones = (1 << random.randint(0, ADDRESS_WIDTH)) - 1
    return random.getrandbits(ADDRESS_WIDTH) | ones & -(1 << random.randrange(13))
