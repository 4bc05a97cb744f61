"""The control registers, by name."""

import numpy as np
from numpy.typing import ArrayLike

from argot_rtl.host.transport import RegisterPort
from argot_rtl.spec.registers import REGISTERS


async def read_register(port: RegisterPort, name: str) -> int:
    """Return a control register's value."""
    register = REGISTERS[name]
    words = [await port.read(register.offset + 4 * i) for i in range(register.words)]
    return sum(word << 32 * i for i, word in enumerate(words))


async def read_running_counter(port: RegisterPort, name: str) -> int:
    """Return a value that a counter really had, even if its low word wraps meanwhile."""
    while True:
        high = await port.read(REGISTERS[name].offset + 4)
        value = await read_register(port, name)
        if value >> 32 == high:
            return value


async def write_register(port: RegisterPort, name: str, value: int) -> None:
    """Set a control register."""
    register = REGISTERS[name]
    for i, word in enumerate(np.frombuffer(value.to_bytes(4 * register.words, "little"), "<u4")):
        await port.write(register.offset + 4 * i, int(word))


def as_words(values: ArrayLike, dtype: str) -> int:
    """Return 32-bit values as the value of one long register, with the first in the lowest bits."""
    return int.from_bytes(np.asarray(values, dtype).tobytes(), "little")
