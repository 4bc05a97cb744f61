"""ART's driver for one FPGA. The cocotb benches and the engines `rtl` and `fpga` all use it."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Self

import numpy as np

from argot_rtl.art.emg_tables import SINGLE
from argot_rtl.art.geometry import Geometry
from argot_rtl.art.problem import Problem, Progress, Sums
from argot_rtl.errors import HardwareError
from argot_rtl.host import layout
from argot_rtl.host.control import (
    read_register,
    read_running_counter,
    read_status_register,
    write_register,
)
from argot_rtl.host.cycle_board import as_board
from argot_rtl.host.jobs import Report, Swept, sweep_in_jobs
from argot_rtl.host.jobs import issued_segments as issued_segments
from argot_rtl.host.layout import Floats
from argot_rtl.host.registers import as_words
from argot_rtl.host.shell import Shell, describe_dma_error
from argot_rtl.host.transport import Board, Stager
from argot_rtl.host.waiting import wait_until
from argot_rtl.planning.footprint import check_fit, octant_sizes
from argot_rtl.spec import registers
from argot_rtl.spec.configs import Config
from argot_rtl.spec.registers import COMMAND, STATUS, JobError
from argot_rtl.spec.torus import ALONE, Place, local_shape

_MESH = "mesh_x", "mesh_y", "mesh_z"
_GONE = "the job is gone: the accelerator was reset"
_DMA_BUFFERS = "gpu_cells", "gpu_table", "gpu_result"
_BOARD_BUFFERS = "board_cells", "board_table", "board_rays"


def is_known(identity: int, version: int) -> bool:
    """Return whether these values of the first two registers are those of an ART that we drive."""
    return identity == registers.IDENTITY and version >> 16 == registers.VERSION >> 16


class Accelerator:
    """The ART kernel on a board. Get one from `open`.

    A job's *settings* are the values of its registers, by name. The `gpu_*` registers hold the
    addresses of DMA buffers, which lie in whichever memory the board offers. The driver sets up
    the page list of a scattered buffer when it writes that register. The setting `ragged` is no
    register: it says that the buffers have the ragged layout, and goes into the start command.
    """

    def __init__(self, board: Board, config: Config) -> None:
        self.board = as_board(board)
        self.config = config
        self.shell = Shell(self.board)
        self.ragged = False
        """Whether `sweep` uses the ragged layout. `open` sets it if the hardware has that."""

    @classmethod
    async def open(cls, board: Board) -> Self:
        """Identify the hardware, and read its configuration."""
        identity, version, array, pe, features = [
            await read_status_register(board.control, name)
            for name in ("identity", "version", "array", "pe", "features")
        ]
        if not is_known(identity, version):
            raise HardwareError(f"unknown hardware: identity {identity:#x}, version {version:#x}")
        shape = registers.ARRAY.unpack(array) | registers.PE.unpack(pe)
        pes = shape["pes_x"], shape["pes_y"], shape["pes_z"]
        offered = registers.FEATURES.unpack(features)
        significand, ports = SINGLE - shape["dropped_bits"], offered["memory_ports"] or 1
        self = cls(board, Config(pes, shape["side"], shape["bands"], significand, ports))
        self.ragged = bool(offered["ragged"])
        await self.shell.identify()
        return self

    async def sweep(
        self, problem: Problem, progress: Progress | None = None, stager: Stager | None = None
    ) -> Sums:
        """Sweep a problem, and return the sums.

        A problem with more bands than the hardware takes several jobs, whose counters are summed.
        With a `stager`, the CPU moves the data, and the accelerator runs no DMA. After a failure it
        stops the job and frees the buffers, or keeps them if the card may still be using them.
        """
        await self.prepare()
        settings = self.stage(problem.geometry, ALONE, self.ragged)
        staging = False

        async def copy(name: str, offset: str, size: int, stager: Stager) -> None:
            nonlocal staging
            staging, at = True, settings[offset]
            for address, length in self.shell.buffers[settings[name]].ranges(size):
                if name == "gpu_result":
                    await stager.from_board(at, address, length)
                else:
                    await stager.to_board(address, at, length)
                at += length
            staging = False

        async def job(depth: Floats, source: Floats, background: int, report: Report) -> Swept:
            size = self.put_cells(settings, depth, source)
            if stager:
                await copy("gpu_cells", "board_cells", size, stager)
                await copy("gpu_table", "board_table", settings["table_bytes"], stager)
            await self.start({**settings, "background": background}, staged=bool(stager))
            counts = await self.finish(size + settings["table_bytes"], report)
            if stager:
                await copy("gpu_result", "board_cells", size, stager)
            return self.get_sums(settings, size), counts

        def free() -> None:
            if not staging:  # Nothing tells when a copy that the stager left unfinished has ended.
                self.release(settings)

        async with self.shell.freeing(free, self.stop):
            return await sweep_in_jobs(
                self.config, problem, job, progress, ALONE.fpgas, self.ragged
            )

    async def prepare(self) -> None:
        """Get ready for a job: clear an earlier abort, settle, and free what a failure has left."""
        await self.shell.identify()
        if (await self.shell.status())["aborted"]:
            await self.shell.reset_kernel()
        await self.settle()
        await self._require_idle()
        self.shell.free_overdue()

    async def abort(self) -> None:
        """Stop the job, and wait until it can touch no buffer. `wait` then raises an error."""
        await self.shell.abort()

    async def stop(self) -> None:
        """Make sure that no job runs and no transfer moves data, or raise `HardwareError`."""
        if (await self.status())["busy"]:
            await self.shell.reset_kernel()
        await self.settle()

    def stage(self, table: Geometry, place: Place = ALONE, ragged: bool = False) -> dict[str, int]:
        """Allocate a job's buffers, write its geometry table, and return its settings."""
        size = check_fit(
            self.config, table.shape, table.nside, place.fpgas, self.shell.memory_bytes
        )
        settings = {}
        with ExitStack() as undo:
            for name, length in zip(
                _DMA_BUFFERS, (size.cells, size.table, size.cells), strict=True
            ):
                settings[name] = self.shell.allocate(name.removeprefix("gpu_"), length).address
                undo.callback(self.shell.free, settings[name])
            for name, length in zip(
                _BOARD_BUFFERS, (size.cells, size.table, size.rays), strict=True
            ):
                settings[name] = self.board.allocate_board(name.removeprefix("board_"), length)
                undo.callback(self.board.free_board, settings[name])
            packed = layout.pack_table(self.config, table, place, ragged)
            self.shell.buffers[settings["gpu_table"]].write(packed)
            undo.pop_all()
        mesh = local_shape(self.config, table.shape, place.fpgas, ragged)
        return {
            **settings,
            **({"ragged": 1} if ragged else {}),
            "table_bytes": size.table,
            "directions": as_words(octant_sizes(table.nside), "<u4"),
            **dict(zip(_MESH, mesh, strict=True)),
            "torus": place.setting,
        }

    def put_cells(self, settings: Mapping[str, int], depth: Floats, source: Floats) -> int:
        """Write a job's cells, given as [band, x, y, z], and return their size in bytes."""
        ragged = bool(settings.get("ragged"))
        cells = layout.pack_cells(self.config, ragged=ragged, depth=depth, source=source)
        self.shell.buffers[settings["gpu_cells"]].write(cells)
        return len(cells)

    def get_sums(self, settings: Mapping[str, int], size: int) -> Floats:
        """Return the sums as [A or B, band, x, y, z], once a job has ended without an error."""
        x, y, z = (settings[name] for name in _MESH)
        swept = self.shell.buffers[settings["gpu_result"]].read(size)
        fields = layout.unpack_cells(self.config, swept, (x, y, z), bool(settings.get("ragged")))
        return np.stack([fields["a"], fields["b"]])

    def release(self, settings: Mapping[str, int]) -> None:
        """Free the buffers of `stage`, once the job has ended, or was reset and has settled."""
        for name in _DMA_BUFFERS:
            self.shell.free(settings[name])
        for name in _BOARD_BUFFERS:
            self.board.free_board(settings[name])

    async def settle(self) -> None:
        """Wait until no transfer from before a reset can touch a buffer any more."""

        async def settled() -> bool:
            # While its reset is held, the kernel reads as zero, and only the shell shows settling.
            return not (
                (await self.status())["settling"] or (await self.shell.status())["settling"]
            )

        if not await wait_until(self.board, settled, self.board.timeouts.settle):
            raise HardwareError("the DMA does not settle after a reset: is PCIe down?")

    async def configure(self, settings: Mapping[str, int]) -> None:
        """Write the settings, by register name."""
        await self.shell.raise_if_aborted()
        await self._require_idle()
        values = {name: value for name, value in settings.items() if name != "ragged"}
        for index, name in enumerate(_DMA_BUFFERS):
            if name in values:
                values[name] = await self.shell.address_for_kernel(values[name], index)
        for name, value in values.items():
            await write_register(self.board.control, name, value)

    async def start(self, settings: Mapping[str, int], *, staged: bool = False) -> None:
        """Write the settings, and start a job."""
        await self.configure(
            {k: v for k, v in settings.items() if not staged or k not in _DMA_BUFFERS}
        )
        command = COMMAND.pack(start=1, staged=staged, ragged=settings.get("ragged", 0))
        await write_register(self.board.control, "command", command)

    async def status(self) -> dict[str, int]:
        """Return the fields of the status register."""
        return STATUS.unpack(await read_status_register(self.board.control, "status"))

    async def finish(self, data_bytes: int = 0, report: Report | None = None) -> dict[str, int]:
        """Wait for the job to end, acknowledge it, and return its counters."""
        return await self.acknowledge(await self.wait(data_bytes, report))

    async def wait(self, data_bytes: int = 0, report: Report | None = None) -> dict[str, int]:
        """Wait until the job has ended, with or without an error, and return the status.

        The job issues no segment while its `data_bytes` are moved, so they extend the timeout.
        `report` is called at each poll with the number of segments issued so far.
        """
        board = self.board
        issued, last_progress = 0, board.now()
        while True:
            await board.wait_for_interrupt(board.timeouts.poll)
            idle = board.now() - last_progress  # before the reads, in case the host is held up
            status, before = await self.status(), issued
            issued = await read_running_counter(board.control, "segments")
            await self.shell.raise_if_aborted()  # It also notices a card that has left the bus.
            if issued != before:
                idle, last_progress = 0.0, board.now()
            if report:
                report(issued)
            if status["done"]:
                return status
            if not status["busy"]:
                raise HardwareError(_GONE)
            if idle > board.timeouts.for_transfer(data_bytes):
                raise HardwareError(f"the job hangs: it has issued no segment for {idle:.3g} s")

    async def acknowledge(self, status: Mapping[str, int]) -> dict[str, int]:
        """Clear `done`. Raise the error that `status` shows, or else return the job's counters."""
        control = self.board.control
        await write_register(control, "command", COMMAND.pack(acknowledge=1))
        if code := status["error"]:
            if code not in registers.EXPLANATIONS:
                raise HardwareError(f"the job ended with the unknown error {code}")
            error = JobError(code)
            cause = f" ({describe_dma_error(status['dma_error'])})" if error is JobError.DMA else ""
            raise HardwareError(f"{error.name}: {registers.EXPLANATIONS[error]}{cause}")
        counts = {each.name: await read_register(control, each.name) for each in registers.COUNTERS}
        # The counts are real only if no reset has cleared them, and the card is still on the bus.
        if not await read_register(control, "sweep_cycles"):
            raise HardwareError(_GONE)
        await self.status()
        return counts

    async def _require_idle(self) -> None:
        if (await self.status())["busy"]:
            raise HardwareError("the accelerator is busy with another job")
