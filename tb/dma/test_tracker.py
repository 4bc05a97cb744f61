"""argot_dma_tracker: IDs retire in order, each with its own error, whatever meets in a cycle."""

import random
from collections import deque

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from tb.dma.draws import error_code
from tb.support.draws import near_miss, resets
from tb.support.wires import Wires

NUMBERS = 64


class Slots:
    """The descriptors that are taken, the oldest first. One in flight has no error yet."""

    def __init__(self):
        self.count, self.awake = settings()["Slots"], resets(calm=1100, restless=400)
        self.reset()

    def reset(self):
        self.taken, self.issued, self.first = deque(), 0, 0

    def stimulus(self):
        gives_up = error_code(0.04)
        slot = random.choice([each["slot"] for each in self.taken] or [0])
        slot = near_miss(slot, 6, 0.2)
        inputs = {"rst_ni": next(self.awake), "give_up_i": gives_up, "complete_slot_i": slot}
        return inputs | ({"issue_valid_i": 0} if gives_up else {})

    def rules(self, w):
        flying = {each["slot"]: each for each in self.taken if each["error"] is None}
        ended = flying.get(w["complete_slot_i"]) if w["complete_valid_i"] else None
        oldest = self.taken[0] if self.taken else {"error": None}
        retires = oldest["error"] is not None
        w["busy_o"], w["ended_o"] = bool(self.taken), bool(ended)
        w["waiting_o"], w["retire_valid_o"] = bool(self.taken) and not retires, retires
        w["retire_id_o"], w["retire_error_o"] = oldest["id"] if retires else None, oldest["error"]
        w["issue_ready_o"] = len(self.taken) < self.count
        w["issue_slot_o"] = self.first + self.issued % self.count

        if w["give_up_i"] and flying:
            self.first = (self.first + self.count) % NUMBERS
            for each in flying.values():
                each["error"] = w["give_up_i"]
        elif ended:
            ended["error"] = w["complete_error_i"]
        if retires and w["retire_ready_i"]:
            self.taken.popleft()
        if w["issue_valid_i"] and w["issue_ready_o"]:
            self.taken.append({"id": w["issue_id_i"], "slot": w["issue_slot_o"], "error": None})
            self.issued += 1
        if not w["rst_ni"]:
            self.reset()


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_id_retires_in_its_turn_with_its_error(dut):
    slots = Slots()
    await Wires(dut, hollow=False).check(slots.rules, slots.stimulus, cycles=3000)


@pytest.mark.signoff("verilator")
def test_tracker(bench):
    bench.run("argot_dma_tracker", {"Slots": 8})


@pytest.mark.rules
@pytest.mark.parametrize("slots", [2, NUMBERS])
def test_the_fewest_and_the_most_slots(bench, slots):
    bench.run("argot_dma_tracker", {"Slots": slots})
