"""Checks of a user's arguments. Each returns a clean value or raises a one-line `InputError`."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from argot_rtl.art.memory import available
from argot_rtl.errors import InputError

# The most memory that making the geometry table takes, for each direction and layer.
_TABLE_BYTES = 200


def cell_name(name: str, index: tuple[int | np.integer, ...]) -> str:
    """Return one element's name as Python would index it: kappa[0, 3, 1]."""
    return f"{name}[{', '.join(map(str, index))}]" if index else name


def first_cell(name: str, bad: NDArray[np.bool_], origin: tuple[int, ...]) -> str:
    """Return the name of the first bad element, in an array that starts at a mesh's `origin`."""
    index = np.array(np.unravel_index(bad.argmax(), bad.shape), np.int64)
    if len(index) >= len(origin) > 0:
        index[-len(origin) :] += origin
    return cell_name(name, tuple(index))


def real(name: str, value: ArrayLike, origin: tuple[int, ...] = ()) -> NDArray[np.float64]:
    """Return an array of real numbers as C-ordered float64, which may share the caller's memory."""
    if np.ma.is_masked(value):
        where = first_cell(name, np.ma.getmaskarray(value), origin)
        raise InputError(f"{where} is masked: fill the masked cells first")
    if str(getattr(value, "unit", "")):
        raise InputError(f"{name} carries a unit: pass plain numbers, such as its .cgs.value")
    try:
        array = np.asarray(value)
    except (TypeError, ValueError):
        raise InputError(f"{name} is not a rectangular array of numbers") from None
    if array.dtype.kind not in "iuf":
        found = array.dtype.name if array.ndim else type(array.item()).__name__
        raise InputError(f"{name} must hold real numbers, not {found}")
    with np.errstate(over="ignore", invalid="ignore"):  # Infinities and NaNs are reported later.
        return np.asarray(array, np.float64, order="C")


def _require_physical(name: str, array: NDArray[np.float64], origin: tuple[int, ...] = ()) -> None:
    if array.size and not 0 <= array.min() <= array.max() < np.inf:
        bad = ~(np.isfinite(array) & (array >= 0))
        value, count = array.flat[bad.argmax()], np.count_nonzero(bad)
        cause = "NaN" if np.isnan(value) else "infinite" if np.isinf(value) else "negative"
        shown = f" ({value:g})" if cause == "negative" else ""
        others = f", the first of {count} bad values" if count > 1 else ""
        where = first_cell(name, bad, origin)
        raise InputError(f"{where} is {cause}{shown}{others}: {name} must be finite and at least 0")


def require_mesh(name: str, shape: tuple[int, ...]) -> None:
    """Refuse a shape that is not [x, y, z] or [band, x, y, z], or that has no cells."""
    if len(shape) not in (3, 4):
        raise InputError(f"{name} has shape {shape}: it must be (x, y, z) or (band, x, y, z)")
    if 0 in shape:
        raise InputError(f"{name} is empty: it has shape {shape}")


def cubes(
    kappa: ArrayLike, source: ArrayLike, origin: tuple[int, ...] = ()
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the opacity and the source function. Messages call their first cell `origin`."""
    kappa, source = real("kappa", kappa, origin), real("source", source, origin)
    require_mesh("kappa", kappa.shape)
    if source.shape != kappa.shape:
        raise InputError(f"kappa has shape {kappa.shape} but source has shape {source.shape}")
    _require_physical("kappa", kappa, origin)
    _require_physical("source", source, origin)
    return kappa, source


def cell_size(value: ArrayLike) -> float:
    """Return the edge of a cell."""
    array = real("cell_size", value)
    if array.size != 1:
        raise InputError(f"cell_size must be one number, as cells are cubes: it has {array.size}")
    size = float(array.item())
    if not 0 < size < np.inf:
        raise InputError(f"cell_size must be finite and above 0, not {size:g}")
    return size


def per_band(name: str, value: ArrayLike, bands: int) -> NDArray[np.float64]:
    """Return an intensity for each band."""
    array = real(name, value)
    if array.shape not in ((), (1,), (bands,)):
        raise InputError(
            f"{name} must be one number or one for each band ({bands}): it has shape {array.shape}"
        )
    _require_physical(name, array)
    return np.full(bands, array)


def positive_integer(name: str, value: object) -> int:
    """Return a count. A bool or a float is not one."""
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise InputError(f"{name} must be a positive integer, not {' '.join(repr(value).split())}")
    return value


def nside(value: object, layers: int) -> int:
    """Return an Nside whose geometry table, for so many layers, fits this machine's memory."""
    number = positive_integer("nside", value)
    require_memory("nside", number, 12 * number**2 * layers * _TABLE_BYTES)
    return number


def require_memory(name: str, value: int, size: int) -> None:
    """Refuse a value that calls for more bytes than this process may use."""
    if size > (memory := available()):
        needed, there = (f"{n // 10**9:,}.{n // 10**8 % 10}" for n in (size, memory))
        raise InputError(
            f"{name} {value} is too large: it needs about {needed} GB of memory, "
            f"and {there} GB are available"
        )
