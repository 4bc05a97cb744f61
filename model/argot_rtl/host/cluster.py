"""The driver of several accelerators in a torus, which sweep one mesh together."""

from collections.abc import Mapping
from math import prod
from typing import Self

import numpy as np

from argot_rtl.art.problem import Problem, Progress, Sums
from argot_rtl.errors import HardwareError
from argot_rtl.host.control import read_register, write_register
from argot_rtl.host.driver import Accelerator
from argot_rtl.host.jobs import Report, Swept, issued_segments, sweep_in_jobs
from argot_rtl.host.layout import Floats, put_back, take_part
from argot_rtl.host.transport import Board
from argot_rtl.spec.registers import COMMAND, FACES, LINKS, JobError
from argot_rtl.spec.torus import Place

LINK_UP_CYCLES = 50_000
"""A link that has not come up in this time is dead."""

_LINK_POLL_CYCLES = 250
_MOST_NAMED = 4
_Faces = list[tuple[Place, int]]


class Cluster:
    """The accelerators of a torus. Get one from `open`."""

    def __init__(self, members: Mapping[Place, Accelerator]) -> None:
        self.members = members
        place, self._first = next(iter(members.items()))
        self.config, self.fpgas = self._first.config, place.fpgas

    @classmethod
    async def open(cls, boards: Mapping[Place, Board]) -> Self:
        """Identify the hardware of all the FPGAs, which must be alike."""
        cluster = cls({place: await Accelerator.open(board) for place, board in boards.items()})
        if len(boards) != prod(cluster.fpgas):
            raise HardwareError(f"the torus has {prod(cluster.fpgas)} FPGAs, not {len(boards)}")
        for place, each in cluster.members.items():
            if each.config != cluster.config:
                raise HardwareError(f"{place} has {each.config}, and the first {cluster.config}")
            if place.linked_faces and not (await _links(each))["fitted"]:
                raise HardwareError(f"{place} has no links")
        return cluster

    async def sweep(self, problem: Problem, progress: Progress | None = None) -> Sums:
        """Give each FPGA its part of a problem, sweep, and put the sums together.

        In the stats, cycles are those of the FPGA that counted most. Other counters are summed.
        """
        members, table = self.members, problem.geometry
        await self._settle()
        settings = {place: each.stage(table, place) for place, each in members.items()}
        work = issued_segments(self.config, table, self.fpgas)

        async def job(depth: Floats, source: Floats, light: int, report: Report) -> Swept:
            for place, each in members.items():
                parts = (take_part(self.config, place, field) for field in (depth, source))
                size = each.put_cells(settings[place], *parts)
                await each.configure({**settings[place], "background": light})
            await self.start()
            counts = await self.finish(
                size + settings[place]["table_bytes"],
                lambda issued: report(min(len(members) * issued, work)),
            )
            report(work)
            sums = np.empty((2, self.config.bands, *table.shape), np.float32)
            for place, each in members.items():
                put_back(self.config, place, each.get_sums(settings[place], size), sums)
            return sums, counts

        try:
            sums = await sweep_in_jobs(self.config, problem, job, progress, self.fpgas)
        finally:
            await self._settle()
            for place, each in members.items():
                if not (await each.status())["busy"]:
                    each.release(settings[place])
        return Sums(sums.a, sums.b, {**sums.stats, "fpgas": len(members)})

    async def start(self) -> None:
        """Wait for the links, and start a job on every FPGA, with the settings that it has."""
        for each in self.members.values():  # A failure that nobody acknowledged holds links down.
            await write_register(each.board.control, "command", COMMAND.pack(acknowledge=1))
        if down := await self._dead_links():
            raise HardwareError(f"LINK: the link is down at {_listed(down)}")
        for each in self.members.values():
            await each.start({})

    async def finish(self, data_bytes: int = 0, report: Report | None = None) -> dict[str, int]:
        """Wait for all the jobs. Return their counters, or raise the error that began a failure.

        `report` hears of the first FPGA's segments.
        """
        ended, complaints = {}, []
        for place, each in self.members.items():
            try:
                ended[place] = await each.wait(data_bytes, report if each is self._first else None)
            except HardwareError as error:
                complaints.append(f"{place}: {error}")

        # A failed FPGA holds its links down until it is acknowledged, and so stops all the others.
        counted, failed = [], []
        for place, status in ended.items():
            failed += _faces(place, (await _links(self.members[place]))["failed"])
            try:
                counted.append(await self.members[place].acknowledge(status))
            except HardwareError as error:
                if status["error"] != JobError.LINK:
                    complaints.append(f"{place}: {error}")
        if complaints:
            raise HardwareError(complaints[0])
        if len(counted) < len(ended):
            if down := await self._dead_links():
                raise HardwareError(f"LINK: the link went down, and stays so, at {_listed(down)}")
            raise HardwareError(f"LINK: links went down, and are up again, at {_listed(failed)}")

        return {
            name: (max if name.endswith("_cycles") else sum)(each[name] for each in counted)
            for name in counted[0]
        }

    async def _settle(self) -> None:
        for each in self.members.values():
            await each.settle()

    async def _dead_links(self) -> _Faces:
        """Give the links time to come up, and return those that do not."""
        was_up = False  # One look is not enough: an end may not yet have heard of a reset.
        for _ in range(LINK_UP_CYCLES // _LINK_POLL_CYCLES):
            down = []
            for place, each in self.members.items():
                down += _faces(place, ~(await _links(each))["up"])
            if was_up and not down:
                break
            was_up = not down
            await self._first.board.wait(_LINK_POLL_CYCLES)
        return down


async def _links(accelerator: Accelerator) -> dict[str, int]:
    return LINKS.unpack(await read_register(accelerator.board.control, "links"))


def _faces(place: Place, bits: int) -> _Faces:
    return [(place, face) for face in place.linked_faces if bits >> face & 1]


def _listed(faces: _Faces) -> str:
    named = [f"the {FACES[face]} face of {place}" for place, face in faces[:_MOST_NAMED]]
    more = [f"{len(faces) - _MOST_NAMED} more"] if len(faces) > _MOST_NAMED else []
    return " and ".join(named + more)
