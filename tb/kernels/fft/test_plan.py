"""argot_fft_plan, for jobs far larger than a simulation could run, at the edge of every limit."""

import random
from collections import Counter

import cocotb
import pytest
from cocotb.triggers import FallingEdge, Timer

from argot_rtl.spec.kernels.fft import BEAT_POINTS, JOB, MAX_BYTES, TAPS, FftMode, log2
from argot_rtl.spec.memory import BEAT_BYTES
from tb.kernels.fft.jobs import WINDOW, beats_of, is_legal
from tb.support.signals import PERIOD_PS, start_clock
from tb.support.stimulus import any_size

LATENCY = 5
COUNT_WIDTH = log2(MAX_BYTES // BEAT_BYTES)


def a_job(**fields):
    job = JOB.unpack(random.getrandbits(JOB.width))
    job["taps"] %= random.choice([TAPS + 2, 32])
    job["fpga"] >>= random.randrange(4)
    return job | fields


def bytes_of(job, spectra):
    """Return the size of the buffer. The filter's output goes to a link, and takes no room."""
    inputs, outputs = beats_of(job, spectra)
    return (inputs + outputs * (job["mode"] != FftMode.FILTER)) * BEAT_BYTES


def cases():
    """Yield a job, its spectra, and the beats by which its buffer passes the window's end."""
    for _ in range(700):
        yield a_job(), any_size(32) - 1, random.choice([0, 1, -any_size(34)])
    for _ in range(200):
        yield a_job(mode=FftMode.PLANE), random.getrandbits(32), random.choice([0, 1])
    for _ in range(300):
        job = a_job(log_columns=random.randint(3, 5), taps=random.randint(1, TAPS))
        yield job, random.getrandbits(COUNT_WIDTH + 3 - job["log_columns"]), random.choice([0, 1])
    for bit in range(COUNT_WIDTH + 1):
        yield a_job(mode=FftMode.CHANNELIZER, log_columns=3, taps=1), 2**COUNT_WIDTH - 2, 2**bit
    for bit in range(32):
        for mode in FftMode.CHANNELIZER, FftMode.FILTER, FftMode.SPECTRA:
            for log_columns in 3, random.randint(4, 13):
                for spectra in 2**bit, 2**bit - 1:
                    yield a_job(mode=mode, log_columns=log_columns, taps=1), spectra, 0


def placed_cases():
    """Yield a job, its spectra and its buffer's offset. The last have one bit in their offset."""
    for job, spectra, excess in cases():
        yield job, spectra, (WINDOW - bytes_of(job, spectra) + excess * BEAT_BYTES) % WINDOW
    for bit in range(64):
        yield a_job(mode=FftMode.SPECTRA, log_columns=3, taps=1), 1, 2**bit


@cocotb.test(timeout_time=100, timeout_unit="us")
async def the_plan_is_that_of_the_model(dut):
    start_clock(dut.clk_i)
    await FallingEdge(dut.clk_i)
    await Timer(1, "ps")
    seen = Counter()
    for job, spectra, board in placed_cases():
        dut.job_i.value, dut.spectra_i.value, dut.board_i.value = JOB.pack(**job), spectra, board
        await Timer(LATENCY * PERIOD_PS, "ps")
        assert dut.legal_o.value == is_legal(job, spectra), (job, spectra)

        # A job that is not legal still has sizes, if it has a window and its frames fill beats.
        beats, at = beats_of(job, spectra), board // BEAT_BYTES
        has_frames = job["taps"] and 2 ** job["log_columns"] >= BEAT_POINTS
        if not (beats[0] if job["mode"] == FftMode.PLANE else has_frames):
            continue
        fits = not board % BEAT_BYTES and board + bytes_of(job, spectra) <= WINDOW
        fits = fits and max(beats) * BEAT_BYTES < MAX_BYTES
        assert dut.fits_o.value == fits, (job, spectra, board)
        seen[fits, is_legal(job, spectra)] += 1
        ports = dut.input_at_o, dut.output_at_o, dut.input_beats_o, dut.output_beats_o
        for port, value in zip(ports, (at, at + beats[0], *beats), strict=True):
            assert port.value == value % 2 ** len(port), (port, job, spectra, board)
    assert min(seen[True, True], seen[False, True]) > 100


@pytest.mark.signoff("verilator")
def test_plan(bench):
    bench.run("argot_fft_plan", {"WindowBytes": f"64'h{WINDOW:X}"})
