"""The host's work before and after a sweep: bring the data into float32's range, and back."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from argot_rtl.art import checks
from argot_rtl.art.geometry import geometry
from argot_rtl.art.problem import Problem, Sums
from argot_rtl.art.result import DEFAULT_NSIDE, Result

DEPTH_FLOOR = 2.0**-40
"""J is found from the light that a cell absorbs, so every cell must absorb a little."""

DEPTH_CAP = 2.0**100
"""At this depth J = S to 1e-30, and τ and B are still far from float32's overflow."""


@dataclass(frozen=True)
class Part:
    """Where a box of cells lies, if others hold the rest of the mesh."""

    mesh: tuple[int, int, int]
    """The shape of the whole mesh."""
    origin: tuple[int, int, int]
    """The index of the box's first cell."""
    maximum: Callable[[NDArray[np.float64]], NDArray[np.float64]]
    """From a value for each band, to each band's largest over all the boxes."""


@dataclass(frozen=True)
class Scaling:
    """What it takes to turn an engine's sums into the result."""

    problem: Problem
    exponent: NDArray[np.int32]
    """[band] The problem's intensities are the user's divided by 2**exponent."""
    true_share: NDArray[np.float64]
    """[band, x, y, z] The true depth over the lifted one: 1 unless the cell is under the floor."""
    shape: tuple[int, ...]
    """The shape of the user's kappa."""
    nside: int
    peak: NDArray[np.float64]
    """[band] The larger of the user's S and background."""

    def result(self, sums: Sums, engine: str | None = None) -> Result:
        """Form J = (A + S·B) / (κ·Δx) and Λ* = B / (κ·Δx), in float64 and the user's units."""
        depth, source = self.problem.depth, self.problem.source
        with np.errstate(over="ignore", under="ignore"):
            mean = np.ldexp((sums.a + source * sums.b) / depth, self.exponent[:, None, None, None])
            # Under the floor Λ* is proportional to κ, to 1e-12.
            diagonal = sums.b / depth * self.true_share
        # Rounding may take J just past the largest S, which may be the largest float64.
        np.minimum(mean, np.finfo(np.float64).max, out=mean)
        return Result(
            mean_intensity=mean.reshape(self.shape),
            lambda_diagonal=diagonal.reshape(self.shape),
            nside=self.nside,
            peak=self.peak,
            engine=engine,
            stats=dict(sums.stats),
        )


def prepare(
    kappa: ArrayLike,
    source: ArrayLike,
    cell_size: ArrayLike = 1.0,
    nside: int = DEFAULT_NSIDE,
    background: ArrayLike = 0.0,
    part: Part | None = None,
) -> tuple[Problem, Scaling]:
    """Check the arguments of `argot_rtl.sweep`. Return the engine's problem and the way back.

    With `part`, the arrays are a box of the mesh. They are scaled as the whole mesh would be, and
    the geometry table is the whole mesh's. `part.maximum` is called twice, after all the checks.
    """
    kappa, source = checks.cubes(kappa, source, part.origin if part else ())
    shape = kappa.shape
    x, y, z = shape[-3:]
    kappa, source = kappa.reshape(-1, x, y, z), source.reshape(-1, x, y, z)
    part = part or Part((x, y, z), (0, 0, 0), np.asarray)
    size = checks.cell_size(cell_size)
    nside = checks.nside(nside, layers=max(part.mesh))
    background = checks.per_band("background", background, bands=len(kappa))

    with np.errstate(over="ignore", under="ignore"):
        depth = kappa * size
        true_share = np.minimum(depth, DEPTH_FLOOR) / DEPTH_FLOOR

        # A cell that is lifted to the floor emits as much as before: κ·S is kept.
        thin = depth < DEPTH_FLOOR
        lifted = np.abs(source)  # A copy, in which -0.0 has lost its sign bit.
        lifted[thin] = _product(source[thin], kappa[thin], size, 1 / DEPTH_FLOOR)

        _, exponent = np.frexp(np.maximum(part.maximum(lifted.max(axis=(1, 2, 3))), background))
        problem = Problem(
            depth=np.clip(depth, DEPTH_FLOOR, DEPTH_CAP, out=depth),
            source=np.ldexp(lifted, -exponent[:, None, None, None], out=lifted),
            background=np.ldexp(np.abs(background), -exponent),
            geometry=geometry(part.mesh, nside),
        )
    peak = np.maximum(part.maximum(source.max(axis=(1, 2, 3))), background)
    return problem, Scaling(problem, exponent, np.abs(true_share), shape, nside, peak)


def _product(*factors: NDArray[np.float64] | float) -> NDArray[np.float64]:
    """Multiply magnitudes, with no overflow or underflow on the way."""
    fraction, exponent = np.ones(1), np.zeros(1, np.int32)
    for factor in factors:
        its_fraction, its_exponent = np.frexp(np.abs(factor))
        fraction, exponent = fraction * its_fraction, exponent + its_exponent
    return np.ldexp(fraction, exponent)
