"""Which jobs of the FFT kernel are legal, and how much of the board's memory they take."""

from argot_rtl.spec.kernels.fft import BEAT_POINTS, LARGEST_SIZE, TAPS, FftMode
from argot_rtl.spec.memory import ADDRESS_WIDTH

WINDOW = 2**ADDRESS_WIDTH


def _sides(job):
    return (2 ** job[f"log_{name}"] for name in ("columns", "rows", "fpgas"))


def is_legal(job, spectra):
    columns, rows, fpgas = _sides(job)
    if job["mode"] == FftMode.PLANE:
        sides_fit = all(BEAT_POINTS * fpgas <= side <= LARGEST_SIZE for side in (columns, rows))
        return sides_fit and job["fpga"] < fpgas
    return BEAT_POINTS <= columns <= LARGEST_SIZE and 1 <= job["taps"] <= TAPS and spectra > 0


def beats_of(job, spectra):
    """Return the beats of a job's input and of its output."""
    columns, rows, fpgas = _sides(job)
    if job["mode"] == FftMode.PLANE:
        return [columns * rows // fpgas // BEAT_POINTS] * 2
    # The window has a frame for each tap, and the first spectrum needs as many of the signal.
    frames = 0 if job["mode"] == FftMode.SPECTRA else 2 * job["taps"] - 1 + spectra
    return [count * columns // BEAT_POINTS for count in (frames, spectra)]
