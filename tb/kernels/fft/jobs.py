"""Which jobs of the FFT kernel are legal, and how much of the board's memory they take."""

from argot_rtl.spec.kernels.fft import BEAT_POINTS, LARGEST_SIZE, TAPS, FftMode
from argot_rtl.spec.memory import ADDRESS_WIDTH

WINDOW = 2**ADDRESS_WIDTH


def beats_of(job, spectra):
    """Return the beats of a job's input and of its output, or None if it is not legal."""
    columns, rows, fpgas = (2 ** job[f"log_{name}"] for name in ("columns", "rows", "fpgas"))
    if job["mode"] == FftMode.PLANE:
        sides_fit = all(BEAT_POINTS * fpgas <= side <= LARGEST_SIZE for side in (columns, rows))
        return (
            [columns * rows // fpgas // BEAT_POINTS] * 2
            if sides_fit and job["fpga"] < fpgas
            else None
        )
    if not (BEAT_POINTS <= columns <= LARGEST_SIZE and 1 <= job["taps"] <= TAPS and spectra):
        return None
    # The window has a frame for each tap, and the first spectrum needs as many of the signal.
    frames = 0 if job["mode"] == FftMode.SPECTRA else 2 * job["taps"] - 1 + spectra
    return [count * columns // BEAT_POINTS for count in (frames, spectra)]
