"""argot_fft_job, with the bench as the shell, the memory's port and the datapath."""

import random

import cocotb
import pytest
from cocotb.triggers import ClockCycles, RisingEdge

from argot_rtl.spec.bitfields import Layout
from argot_rtl.spec.dma import DmaError
from argot_rtl.spec.kernels.fft import COMMAND, JOB, SETTINGS, STATUS, FftError, FftMode
from argot_rtl.spec.memory import BEAT_ADDRESS_WIDTH, BEAT_BYTES, RUN
from argot_rtl.spec.shell import TRANSFER_REQUEST, TRANSFER_RESPONSE
from tb.kernels.fft.jobs import WINDOW, beats_of, is_legal
from tb.support.signals import start
from tb.support.stimulus import any_size

ALL_SETTINGS = Layout.of_registers("settings", "", SETTINGS)
LONGEST_TO_FINISH = 300
"""In beats. A longer job is reset once its first pass has begun."""


def a_job():
    """Return a legal job's fields and settings. Its buffer lies across a multiple of 2**n beats."""
    while True:
        job = JOB.unpack(random.getrandbits(JOB.width)) | {"fpga": 0, "taps": random.randint(1, 8)}
        job |= {
            f"log_{name}": random.choice([3, 4, 5, random.randrange(14)])
            for name in ("rows", "columns")
        }
        spectra = random.choice([any_size(4), any_size(28), random.getrandbits(28)])
        if is_legal(job, spectra) and max(beats := beats_of(job, spectra)) < 2**28:
            break
    carry = random.randint(sum(beats).bit_length(), BEAT_ADDRESS_WIDTH - 1)
    boundary = (random.getrandbits(BEAT_ADDRESS_WIDTH - carry) | 1) << carry
    first = boundary - random.randrange(sum(beats))
    settings = {name: random.getrandbits(64) for name in ("source", "destination")}
    return job, settings | {"board": first * BEAT_BYTES, "job": JOB.pack(**job), "spectra": spectra}


def steps_of(job, settings):
    """Yield the name and the details of each step."""
    (inputs, outputs), first = beats_of(job, settings["spectra"]), settings["board"] // BEAT_BYTES
    plane, last = job["mode"] == FftMode.PLANE, first + inputs
    if inputs:
        yield "transfer", (1, settings["source"], first * BEAT_BYTES, inputs * 16)
    yield "pass", (first, inputs, last, job["log_columns"], job["log_rows"])
    if plane:
        yield "pass", (last, inputs, last := first, job["log_rows"], job["log_columns"])
    if job["mode"] != FftMode.FILTER:
        yield "read back", last + outputs - 1
        yield "transfer", (0, settings["destination"], last * BEAT_BYTES, outputs * 16)


class Neighbours:
    def __init__(self, dut):
        self.dut, self.running_for = dut, 0
        for port in dut:
            if port._name.endswith("_i") and port._name != "clk_i":
                port.value = 0

    async def count(self):
        while True:
            await RisingEdge(self.dut.clk_i)
            self.running_for += bool(self.dut.running_o.value)

    async def cycle(self, **inputs):
        """Raise inputs for one cycle."""
        for name, value in inputs.items():
            self.dut[f"{name}_i"].value = value
        await RisingEdge(self.dut.clk_i)
        for name in inputs:
            self.dut[f"{name}_i"].value = 0

    def status(self):
        return STATUS.unpack(int(self.dut.status_o.value))

    def request(self):
        return TRANSFER_REQUEST.unpack(int(self.dut.transfer_o.value.resolve("zeros")))

    async def quiet(self, cycles=4):
        """Wait, and expect the job to ask for nothing new meanwhile."""
        for _ in range(cycles):
            await self.cycle()
            assert self.status()["busy"]
            assert self.request()["valid"] == self.dut.read_run_valid_o.value == 0

    async def run(self, name):
        """Take a run to read or to write, after some time."""
        while not self.dut[f"{name}_run_valid_o"].value:
            await self.cycle()
        await ClockCycles(self.dut.clk_i, random.randrange(3))
        await self.cycle(**{f"{name}_run_ready": 1})
        assert self.dut[f"{name}_run_valid_o"].value
        run = RUN.unpack(int(self.dut[f"{name}_run_data_o"].value))
        await self.cycle()
        return run["first"], run["beats"]

    async def transfer(self, expected, error):
        while not self.request()["valid"]:
            await self.cycle()
        await ClockCycles(self.dut.clk_i, random.randrange(3))
        await self.cycle(transfer=TRANSFER_RESPONSE.pack(ready=1))
        names = "valid", "to_board", "pcie_address", "board_offset", "dwords"
        assert tuple(map(self.request().get, names)) == (1, *expected)
        await self.quiet()
        await self.cycle(transfer=TRANSFER_RESPONSE.pack(done=1, error=error))

    async def one_pass(self, job, outputs, read_at, inputs, write_at, log_size, log_height):
        """Return whether the pass was short enough to finish."""
        while not self.dut.feeding_o.value:
            await self.cycle()
        assert (self.dut.running_o.value, self.dut.log_size_o.value) == (1, log_size)
        assert not inputs or await self.run("read") == (read_at, inputs)
        plane = job["mode"] == FftMode.PLANE
        row, strip = (2**log_height // 8, 2 ** job["log_fpgas"]) if plane else (outputs, outputs)
        strips = range(0, row * (job["mode"] != FftMode.FILTER), strip)
        starts = (write_at + down + across for across in strips for down in range(0, outputs, row))
        for number, at in enumerate(starts):
            assert await self.run("write") == (at, strip)
            await self.cycle(written=1)
            if outputs > LONGEST_TO_FINISH and number > 3:
                break
        for _ in range(2 * min(outputs, LONGEST_TO_FINISH) - 1):
            await self.cycle(emitted=1)
        await self.quiet(8)
        assert self.dut.feeding_o.value, "the pass has ended before its last word"
        if outputs <= LONGEST_TO_FINISH:
            self.dut.exchanging_i.value = 1
            await self.cycle(emitted=1)
            while self.dut.feeding_o.value:
                await self.cycle()
        return outputs <= LONGEST_TO_FINISH

    async def job(self, job, settings, error):
        """Return whether the job was taken to its end. `error` is that of one of its transfers."""
        self.dut.settings_i.value = ALL_SETTINGS.pack(**settings)
        await self.cycle(command=COMMAND.pack(start=1))
        for step, details in steps_of(job, settings):
            if step == "transfer":
                fails = error and (
                    not details[0] or job["mode"] == FftMode.FILTER or random.random() < 0.5
                )
                await self.transfer(details, error * fails)
                if fails:
                    break
            elif step == "pass":
                if not await self.one_pass(job, beats_of(job, settings["spectra"])[1], *details):
                    return False
            else:
                await self.quiet()
                self.dut.exchanging_i.value = 0
                assert await self.run("read") == (details, 1)
                await self.quiet()
                await self.cycle(read_valid=1)
        return True


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def every_mode_takes_its_steps_with_the_right_addresses(dut):
    bench = Neighbours(dut)
    await start(dut)
    cocotb.start_soon(bench.count())
    for _ in range(100):
        error = random.choice([0, 0, random.choice(list(DmaError))])
        bench.running_for = 0
        if not await bench.job(*a_job(), error):
            dut.rst_ni.value = 0
            await bench.cycle()
            dut.rst_ni.value = 1
            await bench.cycle()
            assert not any(bench.status().values())
            continue
        await ClockCycles(dut.clk_i, 4)
        ended = {"error": FftError.DMA * bool(error), "dma_error": error}
        assert dut.status_o.value == STATUS.pack(done=1, **ended)
        assert not dut.running_o.value
        assert 0 <= int(dut.cycles_o.value) - bench.running_for < 16  # The read back counts too.
        if random.getrandbits(1):
            await bench.cycle(command=COMMAND.pack(acknowledge=1))
            await bench.cycle()
            assert dut.status_o.value == STATUS.pack(**ended)


@pytest.mark.signoff("verilator")
def test_job(bench):
    bench.run("argot_fft_job", {"WindowBytes": f"64'h{WINDOW:X}"})
