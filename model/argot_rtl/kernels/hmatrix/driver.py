"""The driver of the H-matrix kernel."""

from dataclasses import dataclass

import numpy as np

from argot_rtl.errors import InputError
from argot_rtl.kernels.driver import Driver
from argot_rtl.kernels.float32 import Floats
from argot_rtl.kernels.hmatrix.image import Image
from argot_rtl.kernels.hmatrix.leaves import Doubles
from argot_rtl.spec.kernels import hmatrix as spec
from argot_rtl.spec.memory import BEAT_BYTES


@dataclass(frozen=True)
class Loaded:
    """A matrix in board memory."""

    rows: int
    settings: dict[str, int]
    """The place of its buffer and the lengths of the parts, by register name."""
    work: int
    """A product takes no longer than a transfer of this many bytes."""


class HMatrixKernel(Driver):
    """The H-matrix kernel on a board. Get one from `open`. It can hold several matrices."""

    name = "the H-matrix kernel"
    registers = spec.REGISTERS
    errors = spec.EXPLANATIONS
    outputs = ("cycles",)

    async def load(self, image: Image) -> Loaded:
        """Copy a matrix to the board, where it stays until `unload`."""
        board, shell = self.board, self.shell
        size = BEAT_BYTES * sum(image.beats.values())
        if size > (limit := min(shell.memory_bytes, (BEAT_BYTES << spec.BEATS_WIDTH) - 1)):
            raise InputError(f"the matrix needs {size:,} bytes, and the board can hold {limit:,}")
        await self.prepare()

        source = shell.allocate("matrix", image.program.nbytes + image.entries.nbytes)
        unless_loaded: list[int] = []

        def free() -> None:
            shell.free(source.address)
            for offset in unless_loaded:
                board.free_board(offset)

        async with shell.freeing(free, self.stop):
            unless_loaded.append(board.allocate_board("matrix", size))
            source.write(image.program.tobytes())
            source.write(image.entries.tobytes(), image.program.nbytes)
            address = await shell.address_for_kernel(source.address, 0)
            await self.start(**image.beats, board=unless_loaded[0], source=address, load=1)
            await self.finish(size)
            settings = image.beats | {"board": unless_loaded.pop()}
        return Loaded(image.shape[0], settings, size + BEAT_BYTES * image.steps)

    def unload(self, matrix: Loaded) -> None:
        """Give back a matrix's board memory."""
        self.board.free_board(matrix.settings["board"])

    async def multiply(self, matrix: Loaded, x: Doubles) -> Floats:
        """Return A·x. Only x and y cross PCIe."""
        shell = self.shell
        await self.prepare()
        source, destination = (
            shell.allocate(name, BEAT_BYTES * matrix.settings[f"{name}_beats"]) for name in "xy"
        )

        def free() -> None:
            shell.free(source.address)
            shell.free(destination.address)

        async with shell.freeing(free, self.stop):
            source.write(x.astype("<f4").tobytes().ljust(source.size, b"\0"))
            await self.start(
                **matrix.settings,
                source=await shell.address_for_kernel(source.address, 0),
                destination=await shell.address_for_kernel(destination.address, 1),
                load=0,
            )
            await self.finish(matrix.work)
            return np.frombuffer(destination.read(4 * matrix.rows), "<f4").astype(np.float32)
