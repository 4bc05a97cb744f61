"""Raw binary: an array of floats, perhaps behind a header or in a Fortran record."""

from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from argot_rtl.errors import InputError
from argot_rtl.io.stored import Stored, Streamed

_MARKER = 4
"""The bytes in which Fortran writes a record's length, before it and after it."""
_SAMPLE = 1 << 16


@dataclass(frozen=True)
class Raw:
    """What a raw file does not say about itself."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    fortran: bool
    offset: int


def open_raw(path: Path, raw: Raw) -> Stored:
    """Return a file's array, if its size and its first values fit the layout."""
    needed, offset = prod(raw.shape) * raw.dtype.itemsize, raw.offset
    found = path.stat().st_size - offset
    if found == needed + 2 * _MARKER:
        marker = np.dtype(f"u{_MARKER}").newbyteorder(raw.dtype.byteorder)
        places = offset, offset + _MARKER + needed
        if all(np.fromfile(path, marker, 1, offset=place).item() == needed for place in places):
            found, offset = needed, offset + _MARKER
    if found != needed:
        after = f" after the first {offset}" if offset else ""
        raise InputError(
            f"{path} has {max(found, 0):,} bytes{after}, but {' x '.join(map(str, raw.shape))} "
            f"values of {raw.dtype.name} take {needed:,}: check dtype, offset and mesh.cells"
        )
    # Most numbers with swapped bytes are refused later. Round ones all become subnormal.
    first = np.fromfile(path, raw.dtype, min(prod(raw.shape), _SAMPLE), offset=offset)
    if np.isfinite(first).all() and 0 < np.abs(first).max() < np.finfo(raw.dtype).tiny:
        raise InputError(f"{path} starts with nothing above {first.max():.1e}: check byte_order")
    return Streamed(
        shape=raw.shape,
        dtype=raw.dtype,
        open=lambda: path.open("rb"),
        offset=offset,
        fortran=raw.fortran,
    )
