"""Random values that the benches of rules share."""

import random

from tb.support.stimulus import packed


def chance(probability):
    return random.random() < probability


def some_of(count, probability):
    """Return a mask of so many bits, each of which is set with this probability."""
    return packed((chance(probability) for _ in range(count)), 1)


def below_a_carry(width, distance):
    """Return a number up to `distance` short of a carry. Many go to the top bit."""
    bit = width - 1 if chance(0.3) else random.randrange(width)
    boundary = (random.getrandbits(width) >> bit | 1) << bit
    return (boundary - random.randint(1, distance)) % 2**width


def in_turn(values):
    """Yield all the values in a random order, again and again."""
    values = list(values)
    while True:
        yield from random.sample(values, len(values))
