"""Checks of numbers. Each returns a clean value or raises a one-line `InputError`."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from argot_rtl.art.checks import first_cell, real
from argot_rtl.chemistry.constants import KPC, MYR, PARSEC
from argot_rtl.errors import InputError

Show = Callable[[float], str]
"""Puts a number in cgs into words."""

TIME_RANGE = (1e-6, 1e25)
"""s. Like the limits of sizes and rates, it lies far beyond any use, and far short of overflow."""

_LENGTHS = (1000 * KPC, "Mpc"), (KPC, "kpc"), (PARSEC, "pc")
_TIMES = (MYR, "Myr"), (MYR / 1e6, "yr")


def length_unit(size: float) -> tuple[float, str]:
    """Return a unit that suits a length in cm: its size and its name."""
    return next((unit for unit in _LENGTHS if abs(size) > unit[0] / 2), (1.0, "cm"))


def length(size: float) -> str:
    """Return a length in cm as an astronomer would write it."""
    scale, unit = length_unit(size)
    return f"{size / scale:g} {unit}"


def duration(time: float, digits: int = 6) -> str:
    """Return a time in s as an astronomer would write it."""
    scale, unit = next((unit for unit in _TIMES if abs(time) > unit[0] / 200), (1.0, "s"))
    return f"{time / scale:.{digits}g} {unit}"


def in_unit(unit: str, scale: float = 1.0) -> Show:
    """Return what writes a number in a unit of that size."""
    return lambda value: f"{value / scale:g} {unit}".strip()


PLAIN = in_unit("")


def number(name: str, value: ArrayLike, *, endless: bool = False) -> float:
    """Return one real number, which must be finite unless it may be `endless`."""
    array = real(name, value)
    if array.shape:
        raise InputError(f"{name} must be one number: it has shape {array.shape}")
    if np.isnan(array) or (np.isinf(array) and not endless):
        raise InputError(f"{name} must be finite, not {array:g}")
    return float(array)


def positive(name: str, value: ArrayLike, show: Show = PLAIN, *, endless: bool = False) -> float:
    """Return one number above 0."""
    if (result := number(name, value, endless=endless)) <= 0:
        raise InputError(f"{name} must be above 0, not {show(result)}")
    return result


def within(name: str, value: ArrayLike, low: float, high: float, show: Show = PLAIN) -> float:
    """Return one number from `low` to `high`. It may be infinite if `high` is."""
    if (result := number(name, value, endless=high == np.inf)) < low:
        raise InputError(f"{name} must be at least {show(low)}, not {show(result)}")
    if result > high:
        raise InputError(f"{name} must be at most {show(high)}, not {show(result)}")
    return result


def require(
    name: str,
    array: NDArray[np.float64],
    good: NDArray[np.bool_],
    rule: str,
    show: Show = PLAIN,
    origin: tuple[int, ...] = (),
) -> None:
    """Refuse the first element that is not `good`, in an array that starts at `origin`."""
    if not np.all(good):
        where, value = first_cell(name, ~np.asarray(good), origin), array.flat[np.argmin(good)]
        raise InputError(f"{where} is {show(float(value))}: it must be {rule}")


def settle(instance: object, **values: object) -> None:
    """Put checked values into a frozen dataclass."""
    for name, value in values.items():
        object.__setattr__(instance, name, value)
