"""Two ends of a link and their cable, with kernels that send random rays and check what comes."""

import random
from collections import deque
from dataclasses import replace

import cocotb
from cocotb.simtime import get_sim_time
from cocotb.triggers import RisingEdge, Timer

from argot_rtl.cosim.phy import Cable, transceiver
from argot_rtl.cosim.runner import settings
from argot_rtl.spec import link
from tb.common.domain import Domain, unrelated_period
from tb.link.wire import Wire
from tb.support.pins import read, read_part
from tb.support.signals import PERIOD_PS, hold_power_up_reset

CYCLE_NS = PERIOD_PS / 1000
SHORT = replace(link.NOVO_G, latency_ns=30)
"""A cable that keeps the tests short."""
UP, LOST, DEAD, RESEND, FULL = (1 << bit for bit in range(5))


def now():
    return get_sim_time("ns")


class Ports:
    """One end's ports of the bench, by the names that argot_link gives them."""

    def __init__(self, dut, name):
        self._dut, self._name = dut, name

    def __getattr__(self, port):
        setattr(self, port, self._dut[f"{self._name}_{port}"])
        return getattr(self, port)


class End:
    """A model of one kernel. Each time that its link comes up, it starts with no rays in flight."""

    def __init__(self, ports, kernel_ps, link_ps):
        self.ports, self.far = ports, None
        self.width, self.channels = settings()["Width"], range(settings()["Channels"])
        self.kernel = Domain(ports.clk_kernel_i, ports.rst_kernel_ni, kernel_ps)
        self.link = Domain(ports.clk_link_i, ports.rst_link_ni, link_ps)
        self.waiting = [deque() for _ in self.channels]
        self.flying = [deque() for _ in self.channels]
        """The rays that the link has taken since it came up, and not yet given to the far end."""
        self.expected = None
        """The far end's `flying`, as of the time that the link last came up."""
        self.received = [0 for _ in self.channels]
        self.offer = self.accept = 1.0
        """The probability per cycle that a channel offers a ray, or that the outputs are ready."""
        self.stalled = 0
        """The channels that are never ready, as a mask."""
        self.on_ray = lambda channel, ray: None
        self.flags = self.resends = self.sessions = 0
        self.older_resends = 0
        """The number of resends before the link last came up."""
        self.seen = 0
        """Every flag that has been high."""
        self._valid = self._ready = self._data = 0
        ports.in_valid_i.value = ports.out_ready_i.value = ports.in_data_i.value = 0
        ports.tx_ready_i.value = ports.rx_valid_i.value = 0

    def send(self, count, channels=None):
        """Queue `count` rays on each of these channels, or on all."""
        for channel in self.channels if channels is None else channels:
            self.waiting[channel].extend(random.getrandbits(self.width) for _ in range(count))

    @property
    def done(self):
        return not any(self.waiting) and not any(self.flying)

    async def run(self):
        edge, ports = RisingEdge(self.kernel.clock), self.ports
        while True:
            await edge
            before, self.flags = self.flags, read(ports.flags_o)
            self.seen |= self.flags
            assert not self.flags & FULL, "XOFF came too late"
            if self.flags & ~before & UP:
                self.sessions += 1
                self.expected, self.older_resends = self.far.flying, self.resends
            elif before & ~self.flags & UP:
                self.flying = [deque() for _ in self.channels]
            self.resends += bool(self.flags & RESEND)
            self._take(read(ports.out_valid_o))
            self._give(read(ports.in_ready_o) if self._valid else 0)

    def _take(self, valid):
        assert self.flags & UP or not valid
        for channel in self._among(valid & self._ready):
            ray = read_part(self.ports.out_data_o, channel, self.width)
            assert self.expected[channel], f"a ray too many on channel {channel}"
            assert ray == self.expected[channel].popleft(), f"a wrong ray on channel {channel}"
            self.received[channel] += 1
            self.on_ray(channel, ray)
        ready = (1 << len(self.channels)) - 1 & ~self.stalled
        ready *= self.accept == 1 or random.random() < self.accept
        if ready != self._ready:
            self.ports.out_ready_i.value = self._ready = ready

    def _give(self, ready):
        assert self.flags & UP or not ready
        for channel in self._among(ready & self._valid):
            self.flying[channel].append(self.waiting[channel].popleft())
        valid, data = self._valid & ~ready, self._data
        for channel, rays in enumerate(self.waiting):
            if not rays:
                valid &= ~(1 << channel)
            elif not valid >> channel & 1 and (self.offer == 1 or random.random() < self.offer):
                valid |= 1 << channel
                low = channel * self.width
                data ^= (data >> low & (1 << self.width) - 1 ^ rays[0]) << low
        if data != self._data:
            self.ports.in_data_i.value = self._data = data
        if valid != self._valid:
            self.ports.in_valid_i.value = self._valid = valid

    @staticmethod
    def _among(mask):
        while mask:
            yield (mask & -mask).bit_length() - 1
            mask &= mask - 1


class Rig:
    """It starts with all four resets held. `cables[n]` and `wires[n]` lead away from `ends[n]`.

    `ratios` are the approximate periods of the two kernel clocks and then the two link clocks, in
    units of 5 ns. Without them, all four clocks run at exactly 200 MHz.
    """

    def __init__(self, dut, phy=SHORT, ratios=None):
        periods = [unrelated_period(ratio) for ratio in ratios] if ratios else [PERIOD_PS] * 4
        self.ends = [End(Ports(dut, name), *periods[side::2]) for side, name in enumerate("ab")]
        self.a, self.b = self.ends
        self.a.far, self.b.far = self.b, self.a
        self.cables = [Cable(phy, random.Random(random.getrandbits(64))) for _ in self.ends]
        self.wires = [Wire(cable) for cable in self.cables]
        self.window = link.window(settings()["Latency"])
        self.domains = [domain for end in self.ends for domain in (end.kernel, end.link)]

    async def power_up(self):
        await hold_power_up_reset(*(domain.clock for domain in self.domains))
        for side, end in enumerate(self.ends):
            cocotb.start_soon(transceiver(end.ports, self.cables[side], self.cables[1 - side]))
            cocotb.start_soon(end.run())

    async def start(self):
        """Bring both ends up, and wait until they have heard each other's XON."""
        await self.power_up()
        for domain in self.domains:
            await domain.cycles(1)
            domain.reset_n.value = 1
        await self.up()
        await self.wait(self.cables[0].phy.latency_ns / CYCLE_NS + 50)
        return self

    def record(self):
        for wire in self.wires:
            wire.bursts = []

    def set_phy(self, **changes):
        for cable in self.cables:
            cable.phy = replace(cable.phy, **changes)

    async def wait(self, cycles):
        await Timer(round(cycles * PERIOD_PS), "ps")

    async def until(self, condition, every=4):
        """Wait for the condition, and return how many cycles of 200 MHz that took."""
        start = now()
        while not condition():
            await self.wait(every)
        return (now() - start) / CYCLE_NS

    async def up(self):
        return await self.until(lambda: self.a.flags & self.b.flags & UP)

    async def drain(self):
        return await self.until(lambda: self.a.done and self.b.done)

    async def exchange(self, count):
        """Send about `count` rays each way, and wait for them."""
        for end in self.ends:
            end.send(-(-count // len(end.channels)))
        return await self.drain()

    def assert_healthy(self, resends=0):
        """Check that the link has never failed, and each end's number of resends, if given."""
        for end in self.ends:
            assert not end.seen & (LOST | DEAD)
            assert resends in (None, end.resends)
            assert end.sessions == 1
