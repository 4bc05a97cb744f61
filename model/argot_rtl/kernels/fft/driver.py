"""The driver of the FFT kernel, for one FPGA or for several that share a transform."""

from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from argot_rtl.errors import HardwareError, InputError
from argot_rtl.host.transport import Board, DmaBuffer
from argot_rtl.host.waiting import run_now, wait_until
from argot_rtl.kernels.driver import Driver
from argot_rtl.kernels.fft import sizes
from argot_rtl.kernels.fft.golden import Points
from argot_rtl.spec.kernels import fft as spec
from argot_rtl.spec.kernels.fft import BEAT_POINTS, HARDWARE, JOB, POINT, FftError, FftMode, log2
from argot_rtl.spec.link import FACES
from argot_rtl.spec.torus import Place

if TYPE_CHECKING:
    from argot_rtl.cosim.torus import Torus

_LOW_X, _HIGH_X = 0, 1


@dataclass(frozen=True)
class Transform:
    """The result of one job."""

    values: Points
    cycles: int
    """From the input in board memory to the output there, on the FPGA that took longest."""


@dataclass(frozen=True)
class _Part:
    """One FPGA's part of a job."""

    job: int
    data: bytes
    output_bytes: int
    faces: Sequence[int] = ()
    """The faces whose links it uses."""
    spectra: int = 0


class Fft(Driver):
    """The FFT kernel on one board."""

    name = "the FFT kernel"
    registers = spec.REGISTERS
    errors = spec.EXPLANATIONS
    outputs = ("cycles",)

    async def hardware(self) -> dict[str, int]:
        """Return the kernel's parameters, and which of its links are up."""
        return HARDWARE.unpack(await self.read("hardware"))


class FftCluster:
    """One, two, four or eight FPGAs with the FFT kernel. Get one from `open`.

    Its methods pass the numbers on as they are, in float32. Infinities and NaNs propagate.
    The shortest transform has 8 points, and in a 2D FFT 8 for each FPGA.
    """

    def __init__(self, members: Sequence[Fft], largest_size: int, most_taps: int) -> None:
        self.members, self.largest_size, self.most_taps = members, largest_size, most_taps

    @classmethod
    async def open(cls, boards: Sequence[Board]) -> Self:
        """Identify the boards. Board number x + 2y + 4z must lie at x, y, z in the torus."""
        sizes.check_fpgas(len(boards))
        members = [await Fft.open(board) for board in boards]
        found = [await each.hardware() for each in members]
        log_size, taps = (min(each[name] for each in found) for name in ("max_log_size", "taps"))
        return cls(members, 2**log_size, taps)

    async def fft2(self, plane: ArrayLike) -> Transform:
        """Return the 2D FFT of an array. The FPGAs hold runs of eight rows in turn."""
        points, fpgas = np.asarray(plane, "<c8"), len(self.members)
        sizes.check_plane(points.shape, BEAT_POINTS * fpgas, self.largest_size)
        rows, columns = points.shape
        job = {"log_rows": log2(rows), "log_columns": log2(columns), "log_fpgas": log2(fpgas)}
        tiles = points.reshape(-1, fpgas, BEAT_POINTS * columns)
        parts = [
            _Part(
                JOB.pack(mode=FftMode.PLANE, fpga=number, **job),
                tiles[:, number].tobytes(),
                points.nbytes // fpgas,
                faces=range(2 * log2(fpgas)),
            )
            for number in range(fpgas)
        ]
        outputs, cycles = await self._run(parts)
        result = np.stack([each.reshape(len(tiles), -1) for each in outputs], axis=1)
        return Transform(result.reshape(rows, columns), cycles)

    async def channelize(self, frames: ArrayLike, window: ArrayLike) -> Transform:
        """Return the spectra of a signal. It and the window have a row for each frame.

        Of two FPGAs, the first runs the filter and the second the FFT.
        """
        points, weights = np.asarray(frames, "<c8"), np.asarray(window, "<f4")
        if points.ndim != 2 or weights.shape[1:] != points.shape[1:]:
            raise InputError(
                f"the frames have shape {points.shape}, and the window {weights.shape}: "
                "both must have two axes, and rows of the same length"
            )
        taps, channels = weights.shape
        sizes.check_channels(channels, BEAT_POINTS, self.largest_size)
        sizes.check_frames(channels, len(points), taps, self.most_taps)
        spectra = len(points) - taps + 1
        data = weights[::-1].astype("<c8").tobytes() + points.tobytes()
        size = spectra * channels * POINT.size

        def part(mode: FftMode, data: bytes, output_bytes: int, *faces: int) -> _Part:
            job = JOB.pack(mode=mode, log_columns=log2(channels), taps=taps)
            return _Part(job, data, output_bytes, faces, spectra)

        if sizes.check_fpgas(len(self.members), channelizer=True) == 1:
            parts = [part(FftMode.CHANNELIZER, data, size)]
        else:
            parts = [
                part(FftMode.FILTER, data, 0, _HIGH_X),
                part(FftMode.SPECTRA, b"", size, _LOW_X),
            ]
        outputs, cycles = await self._run(parts)
        return Transform(outputs[-1].reshape(spectra, channels).copy(), cycles)

    async def _run(self, parts: Sequence[_Part]) -> tuple[list[Points], int]:
        """Run a part on each FPGA. Return their outputs, and the cycles."""
        jobs = list(zip(self.members, parts, strict=True))
        for member, part in jobs:
            await member.prepare()
            if (size := len(part.data) + part.output_bytes) > member.shell.memory_bytes:
                raise InputError(
                    f"the job needs {size:,} bytes of board memory, "
                    f"and the board has {member.shell.memory_bytes:,}"
                )
        await self._wait_for_links(parts)
        async with AsyncExitStack() as buffers:
            staged = [await self._stage(member, part, buffers) for member, part in jobs]
            # The FPGA that awaits the filter's frames starts first, so that its cycles cover all.
            for member, (settings, _) in reversed(list(zip(self.members, staged, strict=True))):
                await member.start(**settings)
            await self._finish(3 * max(len(part.data) + part.output_bytes for part in parts))
            outputs = [
                np.frombuffer(output.read(output.size) if output else b"", np.complex64)
                for _, output in staged
            ]
            return outputs, max(member.results["cycles"] for member in self.members)

    async def _stage(
        self, member: Fft, part: _Part, buffers: AsyncExitStack
    ) -> tuple[dict[str, int], DmaBuffer | None]:
        """Allocate a part's buffers until `buffers` closes. Return its settings and its output."""
        shell = member.shell
        held: dict[str, DmaBuffer] = {}
        offset = member.board.allocate_board("input and output", len(part.data) + part.output_bytes)

        def free() -> None:
            for buffer in held.values():
                shell.free(buffer.address)
            member.board.free_board(offset)

        # After a failure even an idle FPGA is reset, as its links may hold another's words.
        await buffers.enter_async_context(shell.freeing(free, shell.reset_kernel))
        settings = {"board": offset, "job": part.job, "spectra": part.spectra}
        wanted = {"source": len(part.data), "destination": part.output_bytes}
        for page_list, (name, size) in enumerate(wanted.items()):
            if size:
                held[name] = shell.allocate(name, size)
                settings[name] = await shell.address_for_kernel(held[name].address, page_list)
        if part.data:
            held["source"].write(part.data)
        return settings, held.get("destination")

    async def _wait_for_links(self, parts: Sequence[_Part]) -> None:
        """Wait until the job's links are up twice in a row, as a reset takes time to cross one."""
        board = self.members[0].board
        deadline, was_up = board.now() + board.timeouts.link_up, len(parts) == 1
        while True:
            expired, down = board.now() > deadline, []
            for number, (member, part) in enumerate(zip(self.members, parts, strict=True)):
                up = (await member.hardware())["links"]
                down += [(number, face) for face in part.faces if not up >> face & 1]
            if was_up and not down:
                return
            if down and expired:
                number, face = down[0]
                raise HardwareError(
                    f"LINK: the link is down at the {FACES[face]} face of FPGA {number}"
                )
            was_up = not down
            await board.wait_for_interrupt(board.timeouts.link_poll)

    async def _finish(self, moved_bytes: int) -> None:
        """Wait for all the FPGAs. Raise the first error at once: the others may wait for ever."""
        running = dict(enumerate(self.members))

        async def any_ended() -> bool:
            ended = []
            for number, member in running.items():
                with self._naming(number):
                    if await member.ended():
                        ended.append(((await member.status())["error"] == FftError.LINK, number))
            for _, number in sorted(ended):  # A link's failure may only follow from another.
                with self._naming(number):
                    await running.pop(number).finish(0)
            return bool(ended)

        while running:
            number, member = next(iter(running.items()))
            timeout = member.board.timeouts.for_transfer(moved_bytes)
            if not await wait_until(member.board, any_ended, timeout):
                with self._naming(number):
                    raise HardwareError(f"the job hangs: it has not ended after {timeout:.3g} s")

    @contextmanager
    def _naming(self, number: int) -> Iterator[None]:
        """Say in which of several FPGAs an error arose."""
        try:
            yield
        except HardwareError as error:
            if len(self.members) == 1:
                raise
            raise HardwareError(f"FPGA {number}: {error}") from None


@contextmanager
def simulated(fpgas: int = 1, **options: Any) -> Iterator[tuple[FftCluster, "Torus"]]:
    """Simulate so many FPGAs under Verilator. The options are those of `cosim.torus.Torus`."""
    from argot_rtl.cosim.design import Design
    from argot_rtl.cosim.torus import Torus

    shape = spec.TORI[sizes.check_fpgas(fpgas)]
    with closing(Torus(Design(spec.TOP.name), shape, **options)) as torus:
        places = [Place(shape, (n & 1, n >> 1 & 1, n >> 2)) for n in range(fpgas)]
        yield run_now(FftCluster.open([torus.boards[place] for place in places])), torus
