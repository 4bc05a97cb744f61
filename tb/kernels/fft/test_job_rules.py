"""argot_fft_job in every cycle, with a hollow plan and scatter: its steps, whatever meets them.

The plan's outputs and all settings but the mode are new in each cycle, so that every bit moves.
"""

import random
from collections import Counter
from enum import Enum
from itertools import cycle, product, repeat

import cocotb
import pytest
from cocotb.triggers import ClockCycles, RisingEdge, Timer

from argot_rtl.spec.bitfields import Layout
from argot_rtl.spec.kernels.fft import (
    BEAT_POINTS,
    COMMAND,
    JOB,
    SETTINGS,
    STATUS,
    FftError,
    FftMode,
)
from argot_rtl.spec.memory import BEAT_BYTES, RUN
from argot_rtl.spec.shell import TRANSFER_REQUEST, TRANSFER_RESPONSE
from tb.kernels.fft.jobs import WINDOW
from tb.support.draws import chance
from tb.support.hollow import ALL_MODULES
from tb.support.insides import inside
from tb.support.signals import PERIOD_PS, start
from tb.support.wires import Wires, random_word

ALL_SETTINGS = Layout.of_registers("settings", "", SETTINGS)
PAUSE, COUNT_WIDTH = 6, 28
Step = Enum("Step", "IDLE CHECK FETCH PREPARE PASS EXCHANGE READ_BACK SEND FAILED")


def until(step, condition):
    yield step
    while not condition():
        yield step


class Job:
    """The promises. Each generator yields the next cycle's step, and then sees that cycle."""

    def __init__(self, w):
        self.w, self.second, self.broken = w, False, False
        self.unemitted, self.emitting = 0, False
        self.passes = [self.this_pass(JOB.unpack(0), 0, 0)] * 2  # one and two cycles ago
        self.reset()

    def reset(self):
        self.steps = self.life()
        self.step = self.last_step = next(self.steps)
        self.age = self.cycles = self.dma_error = self.error = 0
        self.done = self.asks_to_transfer = self.asks_to_read = False

    def life(self):
        while True:
            yield from until(Step.IDLE, lambda: self.starts)
            self.error = FftError.NONE
            self.error = yield from self.job(self.passes[0]["mode"])
            self.done = True
            if self.error == FftError.LINK:
                yield from repeat(Step.FAILED)

    def job(self, mode):
        """Take one job through its steps, and return its error."""
        w = self.w
        yield from repeat(Step.CHECK, PAUSE)
        if not (w["plan.legal_o"] and w["plan.fits_o"]):
            return FftError.BOARD_RANGE if w["plan.legal_o"] else FftError.SETTINGS
        if mode != FftMode.SPECTRA and (error := (yield from self.transfer(Step.FETCH))):
            return error
        for self.second in range(2 if mode == FftMode.PLANE else 1):
            yield from repeat(Step.PREPARE, PAUSE)
            self.asks_to_read |= mode != FftMode.SPECTRA
            yield from until(
                Step.PASS, lambda: self.broken or not (self.emitting or w["scatter.busy_o"])
            )
            if self.broken:
                return FftError.LINK
        if mode == FftMode.FILTER:
            return FftError.NONE
        yield from until(Step.EXCHANGE, lambda: self.broken or not w["exchanging_i"])
        if self.broken:
            return FftError.LINK
        self.asks_to_read = True
        yield from until(Step.READ_BACK, lambda: w["read_valid_i"])
        return (yield from self.transfer(Step.SEND))

    def transfer(self, step):
        self.asks_to_transfer = True
        yield from until(step, lambda: self.response["done"])
        return FftError.DMA if self.response["error"] else FftError.NONE

    def this_pass(self, job, input_at, output_at):
        """Return where a pass reads and writes. The second has the first's output for its input."""
        order = -1 if self.second else 1
        read_at, write_at = (input_at, output_at)[::order]
        log_size, log_height = (job["log_columns"], job["log_rows"])[::order]
        return job | {
            "read_at": read_at,
            "write_at": write_at,
            "log_size": log_size,
            "row_beats": 2**log_height // BEAT_POINTS,
        }

    def expect_addresses(self, w, settings):
        (now, earlier), outputs = self.passes, w.before("plan.output_beats_o")
        w["plan.job_i"], w["plan.spectra_i"] = settings["job"], settings["spectra"]
        w["plan.board_i"], w["log_size_o"] = settings["board"], now["log_size"]

        plane = earlier["mode"] == FftMode.PLANE
        w["scatter.first_i"], w["scatter.total_i"] = now["write_at"], "plan.output_beats_o"
        w["scatter.row_i"] = earlier["row_beats"] if plane else outputs
        w["scatter.strip_i"] = 2 ** now["log_fpgas"] if plane else outputs
        w.join("scatter.run_", "write_run_")

        first, beats = now["read_at"], w["plan.input_beats_o"]
        if self.step == Step.READ_BACK:
            first, beats = earlier["write_at"] + outputs - 1, 1
        w[w("read_run_data_o").field(RUN, "first")] = first
        w[w("read_run_data_o").field(RUN, "beats")] = beats

        fetches = self.step == Step.FETCH
        w["transfer_o"] = TRANSFER_REQUEST.pack(
            valid=self.asks_to_transfer,
            to_board=fetches,
            pcie_address=settings["source" if fetches else "destination"],
            board_offset=(w["plan.input_at_o"] if fetches else now["write_at"]) * BEAT_BYTES,
            dwords=w["plan.input_beats_o" if fetches else "plan.output_beats_o"] * BEAT_BYTES // 4,
        )

    def expect_flags(self, w):
        launches = self.step == Step.PREPARE and self.age == PAUSE - 1
        w["scatter.start_i"] = launches and self.passes[0]["mode"] != FftMode.FILTER
        w["running_o"] = self.last_step in (Step.PREPARE, Step.PASS, Step.EXCHANGE)
        w["feeding_o"] = self.last_step == Step.PASS
        w["read_run_valid_o"], w["cycles_o"] = self.asks_to_read, self.cycles
        w["status_o"] = STATUS.pack(
            busy=self.step != Step.IDLE,
            done=self.done,
            settling=self.response["settling"],
            error=self.error,
            dma_error=self.dma_error,
        )

    def rules(self, w):
        settings, command = ALL_SETTINGS.unpack(w["settings_i"]), COMMAND.unpack(w["command_i"])
        self.response, step = TRANSFER_RESPONSE.unpack(w["transfer_i"]), self.step
        self.expect_addresses(w, settings)
        self.expect_flags(w)

        plan = JOB.unpack(settings["job"]), w["plan.input_at_o"], w["plan.output_at_o"]
        self.passes = [self.this_pass(*plan), self.passes[0]]
        self.starts = step == Step.IDLE and command["start"]
        self.cycles += w["running_o"] or step == Step.READ_BACK
        if self.response["done"]:
            self.dma_error = self.response["error"]
        if self.starts:
            self.cycles = self.dma_error = 0

        # These flags are cleared first, so that a step that sets one in the same cycle wins.
        self.done &= not (self.starts or command["acknowledge"])
        self.asks_to_transfer &= not self.response["ready"]
        self.asks_to_read &= not w["read_run_ready_i"]
        self.last_step, self.step = step, next(self.steps)
        self.age = self.age + 1 if self.step == step else 0

        self.second = self.second and step != Step.IDLE
        self.broken = (self.broken or w["link_down_i"]) and step != Step.IDLE
        self.emitting = self.unemitted != 0
        self.unemitted -= w["emitted_i"]
        if step == Step.PREPARE:
            self.unemitted = 2 * w["plan.output_beats_o"]
        if not w["rst_ni"]:
            self.reset()


class Neighbours:
    """They take each job from a list of fates. A fate may name a step, and a trouble to meet it."""

    def __init__(self, job, fates):
        self.job, self.fates, self.fate, self.seen = job, cycle(fates), {"mode": 0}, Counter()

    def trouble(self):
        """Return the trouble of this cycle, if any."""
        job, fate = self.job, self.fate
        if job.step == fate.get("step") and job.second >= fate.get("second", 0):
            return fate["trouble"] if job.age >= fate.get("age", 0) else None
        return "reset" if job.step == Step.FAILED and chance(0.3) else None

    def stimulus(self):
        job, step = self.job, self.job.step
        starts = chance(0.5)
        if step == Step.IDLE and starts:
            self.fate = next(self.fates)
        trouble, lingers = self.trouble(), step == self.fate.get("step") and not self.trouble()
        self.seen[step] += 1
        self.seen[job.error] += 1

        mode = self.fate["mode"] if starts or step != Step.IDLE else random.choice([*FftMode])
        fails = trouble == "dma" or (step not in (Step.FETCH, Step.SEND) and chance(0.5))
        error = random.choice([1, 2, 4, 8, random.randrange(1, 16)]) * fails
        inputs = {
            "rst_ni": trouble != "reset" and not (step == Step.IDLE and chance(0.1) and not starts),
            "command_i": random_word(COMMAND, start=starts, acknowledge=chance(0.2)),
            "settings_i": random_word(ALL_SETTINGS, job=random_word(JOB, mode=mode)),
            "transfer_i": random_word(
                TRANSFER_RESPONSE, done=chance(0.35) and not lingers, ready=chance(0.3), error=error
            ),
            "link_down_i": (trouble == "link" and not job.broken) or (step == Step.IDLE and starts),
            "exchanging_i": chance(0.5) or lingers or (trouble == "link" and not job.broken),
            "read_valid_i": chance(0.25) and not lingers,
            "read_run_ready_i": chance(0.3),
        }
        if step == Step.CHECK and job.age == PAUSE - 1:
            inputs["plan.legal_o"] = trouble not in ("illegal", "both")
            inputs["plan.fits_o"] = trouble not in ("large", "both")
        if step == Step.PREPARE and job.age >= PAUSE - 2:
            inputs["plan.output_beats_o"] = self.fate.get("beats", 1)
        if step == Step.PASS:
            inputs["emitted_i"] = job.unemitted > 0 and job.age % 4 != self.fate.get("stall", 1)
            inputs["scatter.busy_o"] = "beats" not in self.fate and chance(0.4)
        return inputs


async def check(dut, fates, cycles, also=lambda job: None):
    wires = Wires(dut)
    random.shuffle(fates)
    job = Job(wires)
    neighbours = Neighbours(job, fates)
    await wires.check(job.rules, lambda: also(job) or neighbours.stimulus(), cycles)
    return neighbours.seen


def fates_of(*troubles):
    """Return a fate for each step and trouble, in a mode that has all the steps."""
    modes = cycle([FftMode.PLANE, FftMode.CHANNELIZER, FftMode.CHANNELIZER])
    return [{"mode": next(modes), "step": step, "trouble": each} for step, each in troubles]


@cocotb.test(timeout_time=5, timeout_unit="us")
async def each_mode_takes_its_own_steps(dut):
    seen = await check(dut, [{"mode": mode} for mode in FftMode], 1200)
    assert all(seen[step] for step in Step if step != Step.FAILED)


@cocotb.test(timeout_time=5, timeout_unit="us")
async def the_first_error_ends_a_job(dut):
    fates = fates_of(
        *product([Step.CHECK] * 2, ["illegal", "large", "both"]),
        *product([Step.FETCH, Step.SEND] * 4, ["dma"]),
        *product([*Step][1:-1], ["link"]),
    )
    seen = await check(dut, fates, 1200)
    assert all(seen[error] for error in FftError)


@cocotb.test(timeout_time=5, timeout_unit="us")
async def a_reset_abandons_any_step(dut):
    fates = fates_of(*product([*Step][1:-1] * 2, ["reset"]))
    for step, age in product([Step.CHECK, Step.PREPARE], range(PAUSE)):
        fates += [fate | {"age": age} for fate in fates_of((step, "reset"))]
    for step in Step.PREPARE, Step.PASS:
        fates += [{"mode": FftMode.PLANE, "step": step, "trouble": "reset", "second": 1}]
    await check(dut, fates, 1200)


@cocotb.test(timeout_time=5, timeout_unit="us")
async def no_bit_of_a_length_is_lost(dut):
    """Begin passes that would end within a few words, if they lost their highest bit."""
    fate = {"mode": FftMode.SPECTRA, "step": Step.PASS, "trouble": "reset", "age": 7}
    fates = [
        fate | {"beats": 2**bit + 1, "stall": stall}
        for bit in range(1, COUNT_WIDTH)
        for stall in (1, 3)
    ]
    await check(dut, fates, 24 * len(fates))


@cocotb.test(timeout_time=5, timeout_unit="us")
async def a_preloaded_count_of_cycles_carries_into_every_bit(dut):
    register, bits = inside(dut, "cycles_o")[-1], cycle(range(2, 33))

    def preload(job):
        if chance(0.3):
            job.cycles = random.choice([2 ** next(bits) - 1, random.getrandbits(32)])
            register.value = job.cycles

    fates = [{"mode": FftMode.PLANE}, *fates_of((Step.CHECK, "large"), (Step.CHECK, "reset"))]
    await check(dut, fates, 1000, preload)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def a_real_plan_gives_a_pass_of_over_65536_words(dut):
    words = 2**16 + 2
    for port in dut:
        if port._name.endswith("_i") and port._name != "clk_i":
            port.value = 0
    job = JOB.pack(mode=FftMode.FILTER, log_columns=3, taps=1)
    dut.settings_i.value = ALL_SETTINGS.pack(job=job, spectra=words // 2)
    dut.transfer_i.value = TRANSFER_RESPONSE.pack(ready=1, done=1)
    await start(dut)
    dut.command_i.value = COMMAND.pack(start=1)
    await RisingEdge(dut.feeding_o)
    dut.command_i.value, dut.emitted_i.value = 0, 1
    await Timer((words - 1) * PERIOD_PS + PERIOD_PS // 2, "ps")
    assert dut.feeding_o.value
    await RisingEdge(dut.clk_i)
    dut.emitted_i.value = 0
    await ClockCycles(dut.clk_i, 4)
    assert dut.status_o.value == STATUS.pack(done=1)
    assert dut.cycles_o.value == PAUSE + words + 3  # A cycle passes before them, and two after.


@pytest.mark.rules
@pytest.mark.parametrize("only", ["mode", "error", "reset", "length", "preloaded", "real"])
def test_job_rules(bench, only):
    hollow = None if only == "real" else ALL_MODULES
    bench.run("argot_fft_job", {"WindowBytes": f"64'h{WINDOW:X}"}, only=only, hollow=hollow)
