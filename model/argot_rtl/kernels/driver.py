"""What the drivers of all these kernels do alike: start a job, wait for it, and stop it."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any, ClassVar, Self

from argot_rtl.errors import HardwareError
from argot_rtl.host.registers import RegisterBank
from argot_rtl.host.shell import Shell, describe_dma_error
from argot_rtl.host.transport import Board
from argot_rtl.host.waiting import wait_until
from argot_rtl.spec.bitfields import Register
from argot_rtl.spec.kernels.common import COMMAND, STATUS


class Driver:
    """A kernel on a board, with the registers of `spec.kernels.common`. Get one from `open`."""

    name: ClassVar[str]
    """As messages give it, such as "the checksum kernel"."""
    registers: ClassVar[Mapping[str, Register]]
    errors: ClassVar[Mapping[Any, str]]
    """Each member of the kernel's `IntEnum` of errors, with what it means."""
    outputs: ClassVar[tuple[str, ...]] = ()
    """The registers in which a job leaves results."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.shell = Shell(board)
        self.results: dict[str, int] = {}
        """The `outputs` of the latest job that `finish` waited for."""
        self._bank = RegisterBank(board.control)

    @classmethod
    async def open(cls, board: Board) -> Self:
        """Check that the board holds this kernel."""
        self = cls(board)
        identity, version = [await self._read_status(name) for name in ("identity", "version")]
        wanted = cls.registers["identity"].reset, cls.registers["version"].reset >> 16
        if (identity, version >> 16) != wanted:
            raise HardwareError(
                f"this is not {cls.name}: identity {identity:#x}, version {version:#x}"
            )
        await self.shell.identify()
        return self

    async def read(self, name: str) -> int:
        """Return a register's value."""
        return await self._bank.read(self.registers[name])

    async def status(self) -> dict[str, int]:
        """Return the fields of the status register."""
        return STATUS.unpack(await self._read_status("status"))

    async def prepare(self) -> None:
        """Make the kernel ready for a job, or raise `HardwareError` if it is running one."""
        if (await self.shell.status())["aborted"]:
            await self.shell.reset_kernel()
        if (await self.status())["busy"]:
            raise HardwareError(f"{self.name} is busy with another job")
        await self._settle()
        self.shell.free_overdue()

    async def start(self, **settings: int) -> None:
        """Write the settings, by register name, and start a job."""
        for name, value in settings.items():
            await self._bank.write(self.registers[name], value)
        await self._bank.write(self.registers["command"], COMMAND.pack(start=1))

    async def ended(self) -> bool:
        """Return whether the job is over. If it was aborted, raise `HardwareError`."""
        await self.shell.raise_if_aborted()
        status = await self.status()
        return bool(status["done"] or not status["busy"])

    async def finish(self, moved_bytes: int) -> None:
        """Wait for a job that moves this many bytes, and clear its interrupt. Raise its error."""
        timeout = self.board.timeouts.for_transfer(moved_bytes)
        if not await wait_until(self.board, self.ended, timeout):
            raise HardwareError(f"the job hangs: it has not ended after {timeout:.3g} s")
        # A reset clears these along with `done`, so they are read first.
        self.results = {name: await self.read(name) for name in self.outputs}
        status = await self.status()
        if not status["done"]:
            raise HardwareError("the job was abandoned: the kernel was reset")
        await self._bank.write(self.registers["command"], COMMAND.pack(acknowledge=1))
        await self.status()  # The write is posted. After a read, the interrupt is sure to be low.
        if code := status["error"]:
            known: dict[int, IntEnum] = {each: each for each in self.errors}
            what = f"{known[code].name}: {self.errors[code]}" if code in known else f"error {code}"
            cause = f" ({describe_dma_error(status['dma_error'])})" if status["dma_error"] else ""
            raise HardwareError(what + cause)

    async def stop(self) -> None:
        """End a running job, and wait until the kernel can touch no buffer."""
        if (await self.status())["busy"]:
            await self.shell.reset_kernel()
        await self._settle()

    async def _settle(self) -> None:
        async def settled() -> bool:
            return not (await self.shell.status())["settling"]

        if not await wait_until(self.board, settled, self.board.timeouts.settle):
            raise HardwareError("the DMA does not settle after a reset: is PCIe down?")

    async def _read_status(self, name: str) -> int:
        return await self._bank.read_status(self.registers[name])
