"""The rules that the checksum and the H-matrix kernel share: commands, status and transfers.

A job checks its settings, fetches its data, works on it, and sends the result. The registers are
hollow, so the bench gives the settings and the commands, and sees the status in every cycle.
"""

import random
from abc import ABC, abstractmethod
from itertools import combinations, product

from argot_rtl.spec.kernels.common import COMMAND, STATUS
from argot_rtl.spec.shell import TRANSFER_REQUEST, TRANSFER_RESPONSE
from tb.support.case_lists import next_case
from tb.support.draws import chance
from tb.support.wires import random_word


class Steps(ABC):
    """A kernel's control. A case is a job's settings, and the events that come out of turn."""

    SETTINGS = ERRORS = None
    EVENTS = "reset", "start", "acknowledge", "done", "failure"
    STEPS = "check", "fetch", "work", "send"

    def __init__(self, cases):
        self.cases, self.job, self.upsets, self.was_started = cases, None, {}, False
        self.endings = set()
        self.reset()

    def reset(self):
        self.step, self.requesting, self.status = "idle", False, {}

    @classmethod
    def upset(cls, any_job):
        """Yield jobs that meet each event, and each two, as each step ends and before that."""
        events = [*combinations(cls.EVENTS, 1), *combinations(cls.EVENTS, 2)]
        for step, ending, names in product(("idle", *cls.STEPS), (False, True), events):
            if ending or step != "check":
                yield any_job(good=True), {(step, ending): names}
            if ending and step == "check":
                yield any_job(good=False), {(step, ending): names}

    @staticmethod
    def briefly(jobs):
        """Yield these jobs. To save time, most of those that are accepted get no further."""
        for job in jobs:
            ending = random.choice(["reset", "reset", "reset", "reset", "failure", None])
            yield job, {("fetch", False): (ending,)}

    def stimulus(self):
        if not self.job or (self.was_started and self.is_at_rest()):
            (self.job, self.upsets), self.was_started = next_case(self.cases), False
        ending = self.may_end() and not ((self.step, False) in self.upsets or chance(0.15))
        events = {*self.upsets.pop((self.step, ending), ()), self.usual_end() * ending}
        # A second start is ignored, and an acknowledgement is harmless, so both come at any time.
        command = {
            "start": "start" in events or (self.step != "idle" and chance(0.3)),
            "acknowledge": "acknowledge" in events or chance(0.2),
        }
        fails, done = "failure" in events, "done" in events
        error = random.choice([1, 2, 4, 8, random.randrange(1, 16)]) * (
            fails or (not done and chance(0.5))
        )
        return {
            "rst_ni": "reset" not in events,
            "registers.settings_o": self.SETTINGS.pack(**self.job),
            "registers.command_o": random_word(COMMAND, **command),
            "transfer_i": random_word(
                TRANSFER_RESPONSE, done=done or fails, error=error, ready=chance(0.6)
            ),
            **self.own_stimulus(events),
        }

    def is_at_rest(self):
        return self.step == "idle"

    def may_end(self):
        return not self.requesting or self.step not in ("fetch", "send")

    def usual_end(self):
        return {"idle": "start", "check": "", "work": "written", "drain": "drained"}.get(
            self.step, "done"
        )

    def rules(self, w):
        command = COMMAND.unpack(w["registers.command_o"])
        response, busy = TRANSFER_RESPONSE.unpack(w["transfer_i"]), self.step != "idle"
        status = STATUS.pack(busy=busy, settling=response["settling"], **self.status)
        w[w("registers.readouts_i")[: STATUS.width]] = status
        w["irq_o"], w["registers.locked_i"] = self.status.get("done", 0), busy
        w["transfer_o"] = None
        for name, value in {"valid": self.requesting, **self.request()}.items():
            w[w("transfer_o").field(TRANSFER_REQUEST, name)] = value

        starts, checked = command["start"] and not busy, self.check_ends()
        refusal = checked and self.refusal()
        fetched = self.step == "fetch" and response["done"] and not response["error"]
        fetched = fetched and not self.job.get("load")
        ends = bool(refusal or (response["done"] and not fetched))
        # If several steps could begin, which takes an event out of turn, the first of these does.
        begins = {"idle": ends, "check": starts, "fetch": checked and not refusal, "work": fetched}
        begins |= self.own_rules(w, starts, fetched)
        self.step = next((step for step in begins if begins[step]), self.step)
        self.requesting = begins["fetch"] or begins["send"] or self.requesting > response["ready"]

        self.status["done"] = ends or self.status.get("done", 0) > command["acknowledge"]
        if response["done"] and response["error"]:
            self.status |= {"error": self.ERRORS.DMA, "dma_error": response["error"]}
        elif refusal:
            self.status["error"] = refusal
        if ends:
            self.endings.add(self.status.get("error", self.ERRORS.NONE))
        if starts:
            self.requesting, self.status, self.was_started = False, {}, True
        if not w["rst_ni"]:
            self.reset()

    @abstractmethod
    def check_ends(self):
        """Say whether the settings are judged in this cycle."""

    @abstractmethod
    def refusal(self):
        """Return the error with which the job's settings are refused, or zero."""

    @abstractmethod
    def request(self):
        """Return the fields of the transfer that belongs to this step."""

    @abstractmethod
    def own_stimulus(self, events):
        """Return the inputs that give these events."""

    @abstractmethod
    def own_rules(self, w, starts, fetched):
        """Check the other outputs. Return for each step after the work whether it begins."""
