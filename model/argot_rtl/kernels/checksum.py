"""The driver of the checksum kernel, which copies data through the board and returns its CRC-32."""

from dataclasses import dataclass

from argot_rtl.errors import InputError
from argot_rtl.kernels.driver import Driver
from argot_rtl.spec.kernels import checksum as spec
from argot_rtl.spec.memory import BEAT_BYTES


@dataclass(frozen=True)
class Copy:
    """The result of one copy."""

    data: bytes
    """The data as it came back from the board."""
    crc: int
    """The CRC-32 of the data as the kernel read it, which should equal `zlib.crc32`'s.

    If the data is wrong but the CRC is right, the fault lies after the kernel's read.
    """


class Checksum(Driver):
    """The checksum kernel on a board. Get one from `open`."""

    name = "the checksum kernel"
    registers = spec.REGISTERS
    errors = spec.EXPLANATIONS
    outputs = ("crc",)

    async def copy(self, data: bytes) -> Copy:
        """Send data to the board and back. Its length must be a multiple of 64 bytes."""
        board, length = self.board, len(data)
        if not 0 < length <= spec.MAX_LENGTH or length % BEAT_BYTES:
            raise InputError(
                f"the data is {length:,} bytes long: "
                f"its length must be a positive multiple of {BEAT_BYTES}, below 4 GiB"
            )
        shell = self.shell
        await self.prepare()

        scratch = board.allocate_board("data and copy", 2 * length)
        source, destination = shell.allocate("data", length), shell.allocate("copy", length)

        def free() -> None:
            shell.free(source.address)
            shell.free(destination.address)
            board.free_board(scratch)

        async with shell.freeing(free, self.stop):
            source.write(data)
            await self.start(
                source=await shell.address_for_kernel(source.address, 0),
                destination=await shell.address_for_kernel(destination.address, 1),
                board=scratch,
                length=length,
            )
            await self.finish(3 * length)  # one pass in each of three steps
            return Copy(destination.read(length), self.results["crc"])
