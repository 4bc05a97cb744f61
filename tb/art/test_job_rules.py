"""argot_job with a hollow planner, in every cycle: its steps, its requests and which error wins."""

import random
from collections import deque

import cocotb
import pytest

from argot_rtl.spec.dma import DWORD_BYTES
from argot_rtl.spec.registers import JOB, JobError
from tb.support.draws import chance
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires

TRANSFERS = "cells", "table", "result"
WHOLE, STAGED = ("check", "cells", "table", "sweep", "result"), ("check", "sweep")


def any_error(width, probability):
    """Return no error, or a code in which any bit may be the only one."""
    code = random.choice([1 << random.randrange(width), random.randrange(1, 2**width)])
    return code if chance(probability) else 0


class Job:
    """The steps that the job has left, of which the first is under way."""

    def __init__(self):
        self.begin(())
        self.endings = set()

    def begin(self, steps):
        self.steps, self.requests, self.done = deque(steps), False, False
        self.error = self.dma_error = 0
        self.link_failed = False

    @property
    def step(self):
        return self.steps[0] if self.steps else None

    def stimulus(self):
        fails = chance(0.2 if self.step in ("sweep", "result") else 0.04)
        self.link_failed = (self.link_failed and bool(self.steps)) or fails
        planned, verdict = self.step == "check" and chance(0.6), any_error(8, 0.25)
        moved = self.step in TRANSFERS and not self.requests and chance(0.7)
        error = any_error(4, 0.2 if moved else 0.5)
        # A start wins over any step but the job's end, and the verdict over a stray answer.
        goes_on = not (self.link_failed or verdict or error) and len(self.steps) > 1
        return {
            "rst_ni": not chance(0.025),
            "start_i": goes_on and chance(0.1) if self.steps else chance(0.4),
            "staged_i": chance(0.3),
            "acknowledge_i": chance(0.3),
            "link_failed_i": self.link_failed,
            "planner.done_o": planned,
            "planner.error_o": verdict,
            "transfer_ready_i": chance(0.6),
            "transfer_done_i": moved or (planned and goes_on and chance(0.3)),
            "transfer_error_i": error,
            "sweep_busy_i": chance(0.5),
        }

    def request(self, w):
        job, table = JOB.unpack(w["job_i"]), self.step == "table"
        w["transfer_valid_o"], w["transfer_to_board_o"] = self.requests, self.step != "result"
        w["transfer_pcie_address_o"] = job[
            f"gpu_{self.step if self.step in TRANSFERS else 'result'}"
        ]
        w["transfer_board_offset_o"] = job["board_table" if table else "board_cells"]
        dwords = job["table_bytes"] // DWORD_BYTES if table else "planner.cells_dwords_o"
        w["transfer_dwords_o"] = dwords

    def outcome(self, w):
        """Return None while the step goes on, or its errors. The FPGA's own win over a link's."""
        link = JobError.LINK if w["link_failed_i"] else JobError.NONE
        if self.step == "check" and w["planner.done_o"]:
            return w["planner.error_o"] or link, 0
        if self.step in TRANSFERS and w["transfer_done_i"]:
            return JobError.DMA if w["transfer_error_i"] else link, w["transfer_error_i"]
        return (link, 0) if self.step == "sweep" and not w["sweep_busy_i"] else None

    def rules(self, w):
        self.request(w)
        w["busy_o"], w["done_o"], w["sweep_start_o"] = bool(self.steps), self.done, 0
        w["error_o"], w["dma_error_o"] = self.error, self.dma_error

        self.requests = self.requests and not w["transfer_ready_i"]
        self.done = self.done and not w["acknowledge_i"]
        if outcome := self.outcome(w):
            (self.error, self.dma_error), ended = outcome, self.steps.popleft()
            if self.error or not self.steps:
                self.steps, self.done = deque(), True
                self.endings.add((ended, bool(self.error)))
            w["sweep_start_o"], self.requests = self.step == "sweep", self.step in TRANSFERS
        if not w["rst_ni"]:
            self.begin(())
        elif w["start_i"]:
            self.begin(STAGED if w["staged_i"] else WHOLE)


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_step_follows_the_last_until_the_first_error(dut):
    job = Job()
    await Wires(dut).check(job.rules, job.stimulus, cycles=3000)
    assert job.endings == {(step, True) for step in WHOLE} | {("sweep", False), ("result", False)}


@pytest.mark.rules
def test_job_rules(bench):
    bench.run("argot_job", hollow=ALL_MODULES)
