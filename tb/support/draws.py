"""Random choices for the stimulus of benches that check a module in every cycle."""

import random

from tb.support.stimulus import packed


def chance(probability):
    return random.random() < probability


def some_of(count, probability):
    """Return a mask of so many bits, each of which is set with this probability."""
    return packed((chance(probability) for _ in range(count)), 1)


def one_bit(width):
    return 1 << random.randrange(width)


def near(value, width):
    """Return the value, or one that differs in a single bit, or any other."""
    flips = 0, 0, one_bit(width), one_bit(width), random.getrandbits(width)
    return value ^ random.choice(flips)


def near_miss(value, width, probability):
    """Return the value, in which one bit is flipped with this probability."""
    return value ^ chance(probability) << random.randrange(width)


def carry_into(bit, width):
    """Return a random number that a count reaches by a carry into this bit."""
    return (random.getrandbits(width - bit) | 1) << bit


def below_a_carry(width, distance):
    """Return a number up to `distance` short of a carry. Many go to the top bit."""
    bit = width - 1 if chance(0.3) else random.randrange(width)
    return (carry_into(bit, width) - random.randint(1, distance)) % 2**width


def in_turn(values):
    """Yield all the values in a random order, again and again."""
    values = list(values)
    while True:
        yield from random.sample(values, len(values))


def resets(calm, restless=300, gap=15):
    """Yield `rst_ni`: high for `calm` cycles, and then low about once in `gap` for `restless`."""
    while True:
        yield from [True] * calm
        yield from (not chance(1 / gap) for _ in range(restless))
