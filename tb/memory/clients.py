"""Random Avalon-MM burst masters on the `client_*` ports of an arbiter or a crossbar."""

import random
from collections import deque

from cocotb.triggers import RisingEdge

from argot_rtl.spec.memory import BEAT_BYTES, MAX_BURST
from tb.support.pins import read, read_part
from tb.support.stimulus import packed

PORTS = "address", "burstcount", "read", "write", "writedata"


class Client:
    """Makes random bursts, with gaps inside its writes, and knows what its reads must give."""

    def __init__(self, space, base, beats, commands, longest=MAX_BURST):
        self.longest = longest
        self.base, self.awaited = base, deque()
        self.beats = [random.getrandbits(8 * BEAT_BYTES) for _ in range(beats)]
        space.map("client", base, beats * BEAT_BYTES)
        space.write(base, b"".join(beat.to_bytes(BEAT_BYTES, "little") for beat in self.beats))
        self._cycles = self._make_cycles(beats, commands)
        self.ports = next(self._cycles)

    def _make_cycles(self, beats, commands):
        for _ in range(commands):
            count = random.choice([random.randint(1, 6), random.randint(1, MAX_BURST), MAX_BURST])
            count = min(count, self.longest)
            first = random.randrange(0, beats, MAX_BURST) + random.randint(0, MAX_BURST - count)
            burst = {"address": self.base + first * BEAT_BYTES, "burstcount": count}
            if random.random() < 0.6:
                self.awaited += self.beats[first : first + count]
                yield {**burst, "read": 1}
                continue
            for beat in range(first, first + count):
                self.beats[beat] = random.getrandbits(8 * BEAT_BYTES)
                yield {**burst, "write": 1, "writedata": self.beats[beat]}
                yield from [{}] * random.choice([0, 0, 2])

    def step(self, waits):
        if not (waits and self.ports):
            self.ports = next(self._cycles, None)


async def run_clients(dut, clients):
    """Run them to their ends. The read data may be common to all, or have a part for each."""
    width, driven = 8 * BEAT_BYTES, {}
    parts = len(dut.client_readdata_o) // width
    while any(client.ports is not None or client.awaited for client in clients):
        for name in PORTS:
            values = [(client.ports or {}).get(name, 0) for client in clients]
            if values != driven.get(name):
                port, driven[name] = dut[f"client_{name}_i"], values
                port.value = packed(values, len(port) // len(clients))
        await RisingEdge(dut.clk_i)
        waits, answers = read(dut.client_waitrequest_o), read(dut.client_readdatavalid_o)
        for n, client in enumerate(clients):
            if answers >> n & 1:
                beat = read_part(dut.client_readdata_o, n % parts, width)
                assert beat == client.awaited.popleft()
            client.step(waits >> n & 1)
    dut.client_read_i.value = dut.client_write_i.value = 0
