"""argot_fft_plan and argot_fft_scatter, for jobs far larger than a simulation could run."""

import random
from collections import Counter

import cocotb
import pytest
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge

from argot_rtl.spec.kernels.fft import JOB, MAX_BYTES, TAPS, FftMode
from argot_rtl.spec.memory import BEAT_ADDRESS_WIDTH, BEAT_BYTES, RUN
from tb.kernels.fft.jobs import WINDOW, beats_of
from tb.support.signals import pulse, start, start_clock
from tb.support.stimulus import any_size

LATENCY = 5


@cocotb.test(timeout_time=100, timeout_unit="us")
async def the_plan_is_that_of_the_model(dut):
    start_clock(dut.clk_i)
    seen = Counter()
    for _ in range(2000):
        job = JOB.unpack(random.getrandbits(JOB.width))
        job["taps"] %= random.choice([TAPS + 2, 32])
        job["fpga"] >>= random.randrange(4)
        spectra = any_size(32) - 1
        beats = beats_of(job, spectra)
        size = sum(beats[: 1 if job["mode"] == FftMode.FILTER else 2]) * BEAT_BYTES if beats else 0
        board = (WINDOW - size + BEAT_BYTES * random.choice([0, 1, -any_size(34)])) % 2**64
        board ^= (random.random() < 0.2) << random.randrange(64)
        dut.job_i.value, dut.spectra_i.value, dut.board_i.value = JOB.pack(**job), spectra, board
        await ClockCycles(dut.clk_i, LATENCY)
        await FallingEdge(dut.clk_i)
        assert dut.legal_o.value == bool(beats), job
        if beats:
            fits = not board % BEAT_BYTES and board < WINDOW and board + size <= WINDOW
            fits = fits and max(beats) * BEAT_BYTES < MAX_BYTES
            assert dut.fits_o.value == fits, (job, spectra, board)
            seen[fits] += 1
        if beats and fits:
            at = board // BEAT_BYTES
            ports = "input_at", "output_at", "input_beats", "output_beats"
            expected = [at, (at + beats[0]) % 2**BEAT_ADDRESS_WIDTH, *beats]
            assert [int(dut[f"{name}_o"].value) for name in ports] == expected
    assert min(seen[True], seen[False]) > 100


async def runs_of(dut):
    """Act as a writer that holds a few runs, and return those that it is given."""
    runs, unwritten = [], 0
    await pulse(dut.clk_i, dut.start_i)
    while True:
        dut.run_ready_i.value = ready = unwritten < 7 and random.random() < 0.7
        dut.written_i.value = written = unwritten > 0 and random.random() < 0.25
        await RisingEdge(dut.clk_i)
        if not dut.busy_o.value:
            assert not unwritten
            return runs
        if ready and dut.run_valid_o.value:
            runs.append(RUN.unpack(int(dut.run_data_o.value)))
            unwritten += 1
        unwritten -= written


@cocotb.test(timeout_time=200, timeout_unit="us")
async def the_runs_go_down_each_strip_in_turn(dut):
    dut.start_i.value = dut.written_i.value = 0
    await start(dut)
    width = len(dut.total_i)
    shapes = [(2**bit, 4, 2) for bit in range(width - 3)] + [
        (2**bit, 1, 4) for bit in range(width - 2)
    ]
    shapes += [(any_size(width), 1, 1) for _ in range(20)] + [(1, 8, 8)]
    for strip, rows, strips in shapes:
        row = strip * strips
        first = random.randrange(2**BEAT_ADDRESS_WIDTH - rows * row)
        dut.first_i.value, dut.total_i.value = first, rows * row
        dut.row_i.value, dut.strip_i.value = row, strip
        starts = (first + i * row + j * strip for j in range(strips) for i in range(rows))
        assert await runs_of(dut) == [{"first": at, "beats": strip} for at in starts]


@pytest.mark.signoff("verilator")
def test_plan(bench):
    bench.run("argot_fft_plan", {"WindowBytes": f"64'h{WINDOW:X}"}, only="the_plan")


@pytest.mark.signoff("verilator")
def test_scatter(bench):
    bench.run("argot_fft_scatter", only="the_runs")
