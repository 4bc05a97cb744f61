"""The classes in which the specification is written: bit layouts, registers and packages."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Field:
    """A range of bits in a `Layout`."""

    name: str
    width: int
    doc: str = ""


@dataclass(frozen=True)
class Layout:
    """A word made of fields, listed from bit 0 up. In Verilog it is the struct `<name>_t`."""

    name: str
    doc: str
    fields: tuple[Field, ...]

    @classmethod
    def of_registers(cls, name: str, doc: str, registers: "tuple[Register, ...]") -> "Layout":
        """Return consecutive registers as one wide word, with a field for each."""
        return cls(name, doc, tuple(Field(each.name, 32 * each.words) for each in registers))

    @cached_property
    def _spans(self) -> dict[str, tuple[int, int]]:
        spans: dict[str, tuple[int, int]] = {}
        low = 0
        for part in self.fields:
            spans.setdefault(part.name, (low, part.width))
            low += part.width
        return spans

    @cached_property
    def width(self) -> int:
        """The number of bits in the word."""
        return sum(part.width for part in self.fields)

    @property
    def size(self) -> int:
        """The number of bytes that the word takes in memory."""
        return -(-self.width // 8)

    def span(self, name: str) -> tuple[int, int]:
        """Return a field's lowest bit and its width."""
        if name not in self._spans:
            raise KeyError(f"{self.name} has no field {name!r}")
        return self._spans[name]

    def largest(self, name: str) -> int:
        """Return the largest value that a field holds."""
        return (1 << self.span(name)[1]) - 1

    def pack(self, **values: int) -> int:
        """Return the word with these fields set, and all others zero."""
        word = 0
        for name, value in values.items():
            low, width = self.span(name)
            if not 0 <= value < 1 << width:
                raise ValueError(f"{self.name}.{name} = {value:#x} does not fit in {width} bits")
            word |= int(value) << low
        return word

    def pack_array(self, **columns: ArrayLike) -> NDArray[np.uint32]:
        """Pack many words at once. The result has one more axis: each word's 32-bit parts.

        A field that is wider than 32 bits takes its parts along its column's last axis.
        """
        parts = []
        for name, column in columns.items():
            low, width = self.span(name)
            values = np.asarray(column).astype(np.uint32)
            if width > 32:
                parts += list(enumerate(np.moveaxis(values, -1, 0), start=low // 32))
            else:
                parts.append((low // 32, values << np.uint32(low % 32)))
        shape = np.broadcast_shapes(*(values.shape for _, values in parts))
        words = np.zeros((*shape, self.width // 32), "<u4")
        for index, values in parts:
            words[..., index] |= values
        return words

    def unpack(self, word: int) -> dict[str, int]:
        """Return every field of a word by name."""
        values = {}
        for part in self.fields:
            values[part.name] = word & ((1 << part.width) - 1)
            word >>= part.width
        return values


@dataclass(frozen=True)
class Register:
    """A register of `words` 32-bit words, with the low word at the byte address `offset`.

    In Verilog its offset is the constant `Reg<Name>`.
    """

    name: str
    offset: int
    access: str
    doc: str
    words: int = 1
    reset: int = 0


@dataclass(frozen=True)
class Constant:
    """An unsigned constant. Without a width it is an `int` in Verilog."""

    name: str
    value: int
    doc: str = ""
    width: int | None = None


@dataclass(frozen=True)
class Codes:
    """An enumeration with its width. Member `BAD_SIZE` of `JobError` is `JobErrorBadSize`."""

    members: type[IntEnum]
    width: int


@dataclass(frozen=True)
class Package:
    """A SystemVerilog package, generated into `rtl/<folder>/<name>.sv`."""

    folder: str
    name: str
    doc: str
    items: tuple[Constant | Codes | Layout, ...]
    registers: tuple[Register, ...] = field(default=())
    register_address_width: int = 0
    host_only: tuple[Constant, ...] = ()
    """Constants that only a driver needs. They go into the C header, and not into the package."""
    verilog_only: tuple[Constant | Codes | Layout, ...] = ()
    """Bundles of wires, which no driver sees. They go into the package, and not into the header."""
    register_prefix: str = ""
    """It starts the registers' names in Verilog, for a package that is imported beside others."""
