"""The memories of a simulated machine, as address spaces in which a stray access is an error."""

from bisect import bisect_right, insort
from dataclasses import dataclass
from operator import attrgetter

from argot_rtl.host.transport import Memory
from argot_rtl.spec.dma import DWORD_BYTES


class StrayAccessError(AssertionError):
    """An access to an unmapped address, or a read of a byte that was never written."""


class UnwrittenError(StrayAccessError):
    """A read of a byte that was never written."""


def read_for_table_port(memory: Memory, address: int, size: int) -> bytes:
    """Read a table or a page list, or the one dword of a fence.

    A fence ignores its data, and after a failed transfer it may read unwritten bytes.
    """
    try:
        return memory.read(address, size)
    except UnwrittenError:
        if size != DWORD_BYTES:
            raise
        return bytes(size)


@dataclass(frozen=True)
class Region:
    """A named range of mapped bytes."""

    name: str
    address: int
    data: bytearray
    written: bytearray
    """A flag for each byte of `data`: 1 if it may be read, and 0 if it has yet to be written."""

    @property
    def end(self) -> int:
        """The address after the last byte."""
        return self.address + len(self.data)


class AddressSpace:
    """What PCIe reaches, or board memory. It is a `host.transport.Memory`."""

    def __init__(self) -> None:
        self._regions: list[Region] = []
        """In the order of their addresses."""

    def map(
        self, name: str, address: int, size: int, fill: int = 0xFF, *, blank: bool = False
    ) -> Region:
        """Add a region. If it is `blank`, no byte of it may be read before it is written."""
        if other := self.overlaps(address, size):
            raise ValueError(f"{name} overlaps {other.name}")
        region = Region(name, address, bytearray([fill]) * size, bytearray([not blank]) * size)
        insort(self._regions, region, key=attrgetter("address", "end"))
        return region

    def overlaps(self, address: int, size: int) -> Region | None:
        """Return a region that has one of these bytes, if there is one."""
        first = bisect_right(self._regions, address, key=attrgetter("end"))
        if first < len(self._regions) and self._regions[first].address < address + size:
            return self._regions[first]
        return None

    def __len__(self) -> int:
        """Return the number of regions."""
        return len(self._regions)

    def unmap(self, address: int) -> None:
        """Remove the region that starts at an address."""
        self._regions = [region for region in self._regions if region.address != address]

    def read(self, address: int, size: int) -> bytes:
        """Return `size` bytes."""
        region, start = self._locate(address, size)
        if (unwritten := region.written.find(0, start, start + size)) >= 0:
            raise UnwrittenError(f"byte {unwritten:#x} of {region.name} was never written")
        return bytes(memoryview(region.data)[start : start + size])

    def write(self, address: int, data: bytes) -> None:
        """Store bytes."""
        region, start = self._locate(address, len(data))
        region.data[start : start + len(data)] = data
        region.written[start : start + len(data)] = b"\x01" * len(data)

    def _locate(self, address: int, size: int) -> tuple[Region, int]:
        if begun := bisect_right(self._regions, address, key=attrgetter("address")):
            region = self._regions[begun - 1]
            if address + size <= region.end:
                return region, address - region.address
        raise StrayAccessError(f"no region holds the {size} bytes at {address:#x}")
