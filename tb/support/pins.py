"""Read and write signals as integers, for the loops that do so in every cycle.

cocotb's `value` makes an object for each signal, and one for each bit of a slice. That takes most
of a small bench's time, so these functions call the simulator's interface beneath it.
"""

from cocotb.handle import ValueObjectBase

_DEPOSIT = 0
_KNOWN = str.maketrans("XZxz", "0000")


def read(signal: ValueObjectBase) -> int:
    """Return a signal's value. An unknown bit raises `ValueError`."""
    return int(signal._handle.get_signal_val_binstr(), 2)


def read_part(signal: ValueObjectBase, index: int, width: int = 1) -> int:
    """Return one of a signal's parts, counted from the lowest. Only it must be known."""
    bits = signal._handle.get_signal_val_binstr()
    end = len(bits) - index * width
    if not width <= end <= len(bits):
        raise IndexError(f"{signal._name} has no part {index} of {width} bits")
    return int(bits[end - width : end], 2)


def read_known(signal: ValueObjectBase) -> int:
    """Return a signal's value, with zeros for its unknown bits."""
    bits = signal._handle.get_signal_val_binstr()
    try:
        return int(bits, 2)
    except ValueError:
        return int(bits.translate(_KNOWN), 2)


def write_now(signal: ValueObjectBase, width: int, value: object) -> None:
    """Do `signal.value = value`. It must be called after `await ReadWrite()`."""
    if isinstance(value, int) and not value >> width:
        signal._handle.set_signal_val_binstr(_DEPOSIT, bin(value)[2:].zfill(width))
    else:
        signal.value = value
