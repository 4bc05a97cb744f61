"""What this folder's benches of rules share: unkind values, resets, and a model of a FIFO."""

import random
from collections import deque

from argot_rtl.spec.pcie import MOVER_PIECE, PIECE_DWORDS, TLP_DATA_WIDTH
from tb.support.draws import chance, one_bit
from tb.support.stimulus import any_size

LANES = TLP_DATA_WIDTH // 32


def an_error(probability):
    """Return an error code with this probability, and otherwise zero."""
    return random.choice([one_bit(4), random.randrange(1, 16)]) * chance(probability)


def random_fields(layout, **fields):
    return layout.unpack(random.getrandbits(layout.width)) | fields


def a_length():
    """Return the dwords of a piece that has some."""
    bits = PIECE_DWORDS.bit_length() - 1
    return random.choice([one_bit(bits + 1), any_size(bits), any_size(4)])


def a_piece(**fields):
    """Return the fields of a piece, which may have no dwords."""
    return random_fields(MOVER_PIECE, dwords=a_length() * chance(0.7)) | fields


def shuffled_for_ever(cases):
    """Yield all of what `cases()` gives in a random order, again and again."""
    while True:
        deck = list(cases())
        yield from random.sample(deck, len(deck))


def leave_open(w, *loads):
    """Expect nothing of these loads, unless a later rule does."""
    for load in loads:
        w[load] = None


class Fifo:
    """argot_fifo, which offers a word two cycles after it is written."""

    def __init__(self):
        self.words, self._just_written = deque(), False

    @property
    def head(self):
        """The word on offer, or None."""
        return self.words[0] if len(self.words) > self._just_written else None

    def step(self, word, ready):
        """End a cycle in which this word is written, unless it is None."""
        if ready and self.head is not None:
            self.words.popleft()
        self._just_written = word is not None
        self.words.extend([word] * self._just_written)
