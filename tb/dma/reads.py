"""What argot_dma_receiver promises, for its own bench and those of the modules that hold it."""

from argot_rtl.spec.dma import MOVER_TAG, DmaError, Owner
from tb.dma.draws import error_code
from tb.support.draws import chance, near_miss

SERIALS = 32
"""The reads are numbered in a ring. The slot's bit above the number is set for a peek."""


class Reads:
    """Reads into a table port, one at a time. Each ends once its status and its words have come."""

    def __init__(self, owner=Owner.READ_FETCH, peeks=False):
        self.first_tag = MOVER_TAG.pack(owner=owner, slot=SERIALS * peeks)
        self.most_started = 0
        self.reset()

    def reset(self):
        self.started, self.missing, self.flying, self.error = 0, 0, False, DmaError.NONE

    def tag(self, ago=0):
        """Return the tag of the next read, or of an earlier one."""
        return self.first_tag + (self.started - ago) % SERIALS

    @property
    def busy(self):
        return bool(self.missing or self.flying)

    def answers(self, failures=1):
        """Return the mover's and the watchdog's inputs. `failures` scales the chance of each."""
        return {
            "complete_tag_i": near_miss(self.tag(ago=1), MOVER_TAG.width, 0.3),
            "complete_error_i": error_code(0.3 * failures),
            "give_up_i": error_code(0.05 * failures),
            "overdue_i": chance(0.1 * failures),
        }

    def arrives(self, w):
        return bool(self.missing and w["table_write_i"])

    def ends(self, w):
        return self.flying and w["complete_valid_i"] and w["complete_tag_i"] == self.tag(ago=1)

    def step(self, w, words):
        """End a cycle, in which a read of so many words starts, if any."""
        self.missing -= self.arrives(w)
        failure = DmaError.MOVER_TIMEOUT * w["overdue_i"]
        if self.flying:
            ended = self.ends(w)
            failure = w["complete_error_i" if ended else "give_up_i"]
            self.flying = not (ended or failure)
        if failure and self.missing:
            self.missing, self.error = 0, failure
        if words:
            self.started, self.missing = self.started + 1, words
            self.flying, self.error = True, DmaError.NONE
        self.most_started = max(self.most_started, self.started)
        if not w["rst_ni"]:
            self.reset()
