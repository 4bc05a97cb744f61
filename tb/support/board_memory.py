"""A cocotb model of board memory: Avalon-MM burst slaves that check their master's protocol."""

import random
from collections import deque
from typing import Any, NamedTuple

import cocotb
from cocotb.triggers import First, RisingEdge

from argot_rtl.host.transport import Memory
from argot_rtl.spec.memory_timing import MemoryTiming
from argot_rtl.spec.records import BEAT_BYTES, MAX_BURST
from tb.support.pins import read


class _Command(NamedTuple):
    address: int
    beats: int
    data: int | None
    """None for a read."""


class BoardMemory:
    """Serves a design's `memory_*` ports from `memory`, where the board starts at `base`.

    Commands take effect in order, after a latency, so the movers do not see a write at once.
    Create the model once the design is out of reset. It sleeps while the port is idle, and its
    cycle count stops meanwhile. If there are several ports, each reaches only its own stripes.
    The package's cosim/harness.h has the same model in C++.
    """

    def __init__(
        self, dut: Any, clock: Any, memory: Memory, timing: MemoryTiming, base: int = 0
    ) -> None:
        self._dut, self._clock = dut, clock
        self._write = getattr(dut, "memory_write_o", None)
        self._readdata = getattr(dut, "memory_readdata_i", None)
        ports = len(dut.memory_read_o)
        self._channels = [_Channel(memory, timing, base, port, ports) for port in range(ports)]
        self._task = cocotb.start_soon(self._serve())

    @staticmethod
    def rest(dut: Any) -> None:
        """Give the design's inputs their idle values, as before a reset."""
        dut.memory_waitrequest_i.value = 2 ** len(dut.memory_waitrequest_i) - 1
        dut.memory_readdatavalid_i.value = 0

    def stop(self) -> None:
        """Drop all that is in flight, as a reset of the port does."""
        self._task.cancel()
        self.rest(self._dut)

    async def _serve(self) -> None:
        dut, edge = self._dut, RisingEdge(self._clock)
        strobes = [dut.memory_read_o] + ([] if self._write is None else [self._write])
        self.rest(dut)
        while True:
            await edge
            reads = read(dut.memory_read_o)
            writes = 0 if self._write is None else read(self._write)
            waiting = answering = data = 0
            for port, channel in enumerate(self._channels):
                beat = channel.step(self._sample(port, reads >> port & 1, writes >> port & 1))
                waiting |= channel.waiting << port
                if beat is not None:
                    answering |= 1 << port
                    data |= beat << 8 * BEAT_BYTES * port
            dut.memory_waitrequest_i.value = waiting
            dut.memory_readdatavalid_i.value = answering
            if answering and self._readdata is not None:
                self._readdata.value = data
            if not (reads or writes or answering or any(each.pending for each in self._channels)):
                await First(*(strobe.value_change for strobe in strobes))

    def _sample(self, port: int, reads: int, writes: int) -> _Command | None:
        def part(signal: Any) -> int:
            width = len(signal) // len(self._channels)
            return read(signal) >> port * width & 2**width - 1

        assert not (reads and writes), "a read during a write"
        if not (reads or writes):
            return None
        dut = self._dut
        data = part(dut.memory_writedata_o) if writes else None
        return _Command(part(dut.memory_address_o), part(dut.memory_burstcount_o), data)


class _Channel:
    """The memory behind one port."""

    def __init__(self, memory: Memory, timing: MemoryTiming, base: int, port: int, ports: int):
        self._memory, self._timing, self._base = memory, timing, base
        self._port, self._ports = port, ports
        self.waiting = True
        self.pending: deque[tuple[float, int, int | None]] = deque()  # due, address, data
        self._burst: deque[int] = deque()  # the addresses that a write burst has yet to fill
        self._refused: _Command | None = None
        self._cycle, self._bus_free = 0, 0.0

    def step(self, command: _Command | None) -> int | None:
        """Let a cycle pass in which `command` is offered. Return the beat that answers a read."""
        self._cycle += 1
        refused = self._refused
        assert refused in (None, command), f"{refused} changed to {command} under waitrequest"
        assert not (command and command.data is None and self._burst), "a read during a write"
        self._refused = command if self.waiting else None
        if command and not self.waiting:
            self._accept(command)
        timing = self._timing
        self.waiting = len(self.pending) > timing.queue or random.random() < timing.stall
        return self._take_effect()

    def _accept(self, command: _Command) -> None:
        timing = self._timing
        if not self._burst:
            self._bus_free += timing.burst_cost
            first, offset = divmod(command.address, BEAT_BYTES)
            assert offset == 0, f"{command} is not aligned"
            assert 0 < command.beats <= MAX_BURST - first % MAX_BURST, (
                f"{command} is not a legal burst"
            )
            assert first // MAX_BURST % self._ports == self._port, f"{command} is on the wrong port"
            self._burst.extend(command.address + BEAT_BYTES * i for i in range(command.beats))
        earliest = self._cycle + timing.latency + random.randint(-timing.jitter, timing.jitter) - 1
        for _ in range(command.beats if command.data is None else 1):
            due = max(earliest, self._bus_free)
            due += max(timing.refresh_for - due % timing.refresh_every, 0)
            self._bus_free = due + 1 / timing.bandwidth
            self.pending.append((due, self._base + self._burst.popleft(), command.data))

    def _take_effect(self) -> int | None:
        """Carry out the oldest beat if it is due."""
        if not self.pending or self.pending[0][0] > self._cycle:
            return None
        _, address, data = self.pending.popleft()
        if data is not None:
            self._memory.write(address, data.to_bytes(BEAT_BYTES, "little"))
            return None
        return int.from_bytes(self._memory.read(address, BEAT_BYTES), "little")
