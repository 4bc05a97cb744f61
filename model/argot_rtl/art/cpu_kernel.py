"""The plane stencil in its plain compiled form. `cpu_strips` is the same, tuned."""

import numpy as np
from numpy.typing import NDArray

from argot_rtl.art.block import Floats
from argot_rtl.art.segment import along, emg
from argot_rtl.compiled import kernel

__all__ = ["Floats", "cross", "emg", "trace"]


@kernel
def cross(
    intensity: Floats,
    depth: Floats,
    source: Floats,
    a: Floats,
    b: Floats,
    length: np.float32,
    w: np.float32,
) -> None:
    """Take each ray of a flattened plane along one segment of its cell."""
    for i in range(len(intensity)):
        intensity[i], a[i], b[i] = along(intensity[i], depth[i] * length, source[i], w, a[i], b[i])


@kernel
def trace(
    depth: Floats,
    source: Floats,
    background: np.float32,
    a: Floats,
    b: Floats,
    weight: Floats,
    sign: NDArray[np.int64],
    count: NDArray[np.int8],
    length: Floats,
    side: NDArray[np.int8],
) -> None:
    """Add a few directions of one band to `a` and `b`. The cubes are [layer, u, v].

    `sign` [direction, side] is 1 where the rays run up u or v, and -1 where they run down.
    `side` [direction, layer, segment] is the exit: 0 along u, 1 along v, -1 to the next layer.

    A plane is a window into a longer buffer, and a shift moves the window and not the rays.
    """
    layers, rows, columns = depth.shape
    cells = rows * columns
    buffers = np.full((len(weight), cells + layers * (columns + 1)), background, np.float32)
    # The window moves against the rays, by at most a row and a cell in each layer.
    start = layers * (columns * (sign[:, 0] > 0) + (sign[:, 1] > 0))

    for layer in range(layers):
        here = depth[layer].ravel(), source[layer].ravel(), a[layer].ravel(), b[layer].ravel()
        for direction in range(len(weight)):
            buffer, first = buffers[direction], start[direction]
            for segment in range(count[direction, layer]):
                where = direction, layer, segment
                cross(buffer[first : first + cells], *here, length[where], weight[direction])
                if side[where] == 0:
                    first -= sign[direction, 0] * columns
                    edge = first if sign[direction, 0] > 0 else first + cells - columns
                    buffer[edge : edge + columns] = background
                elif side[where] == 1:
                    first -= sign[direction, 1]
                    edge = first if sign[direction, 1] > 0 else first + columns - 1
                    buffer[edge : first + cells : columns] = background
            start[direction] = first
