"""argot_axi_bridge alone, on a memory that takes a burst's address and its data in either order."""

import random
from collections import defaultdict, deque

import cocotb
import pytest
from cocotb.triggers import RisingEdge

from argot_rtl.spec.axi import WIDE_REQUEST, WIDE_RESPONSE, AxiResp
from argot_rtl.spec.memory import ADDRESS_WIDTH, BEAT_BYTES, MAX_BURST
from argot_rtl.spec.shell import MEMORY
from tb.support.signals import start

RESPONSE, REQUEST = MEMORY.layouts
BLOCK_BYTES = BEAT_BYTES * MAX_BURST


class Memory:
    """A write takes effect with its response, and a read looks at the memory as late as it can."""

    def __init__(self):
        self.beats, self.offer = defaultdict(int), {}
        self.bursts, self.data, self.reads = deque(), deque(), deque()

    def next_inputs(self, eagerness):
        inputs = {f"{name}ready": random.random() < eagerness[name] for name in ("aw", "w", "ar")}
        whole = self.bursts and len(self.data) >= len(self.bursts[0])
        if "bvalid" not in self.offer and whole and random.random() < eagerness["b"]:
            self.offer = {"bvalid": 1, "bresp": self.response()}
        if self.reads and random.random() < eagerness["r"]:
            address, last = self.reads.popleft()
            inputs |= {
                "rvalid": 1,
                "rdata": self.beats[address],
                "rlast": last,
                "rresp": self.response(),
            }
        return inputs | self.offer

    @staticmethod
    def response():
        return (
            AxiResp.OKAY
            if random.random() < 0.95
            else random.choice([AxiResp.SLVERR, AxiResp.DECERR])
        )

    def take(self, inputs, request):
        def burst(channel):
            first = request[f"{channel}addr"]
            return range(first, first + (request[f"{channel}len"] + 1) * BEAT_BYTES, BEAT_BYTES)

        if inputs.get("bvalid") and request["bready"]:
            for address in (written := self.bursts.popleft()):
                self.beats[address], last = self.data.popleft()
                assert last == (address == written[-1])
            self.offer = {}
        if request["awvalid"] and inputs["awready"]:
            self.bursts.append(burst("aw"))
        if request["wvalid"] and inputs["wready"]:
            assert request["wstrb"] == 2**BEAT_BYTES - 1
            self.data.append((request["wdata"], request["wlast"]))
        if request["arvalid"] and inputs["arready"]:
            self.reads += [(address, address == burst("ar")[-1]) for address in burst("ar")]


def commands(awaited):
    """Yield the beats of commands to a few blocks, which differ in single bits of their address."""
    base, beats = random.randrange(0, 2**ADDRESS_WIDTH, BLOCK_BYTES), defaultdict(int)
    for number in range(600):
        if number % 20 == 0:
            blocks = [base, base ^ BLOCK_BYTES << number // 20]
        count = random.choice([1, 1, random.randint(1, MAX_BURST), MAX_BURST])
        first = random.choice(blocks) + BEAT_BYTES * random.randint(0, MAX_BURST - count)
        addresses = range(first, first + count * BEAT_BYTES, BEAT_BYTES)
        if random.random() < (0.95 if number // 100 % 2 else 0.4):
            awaited += [beats[address] for address in addresses]
            yield REQUEST.pack(read=1, address=first, burstcount=count)
            continue
        for address in addresses:
            beats[address] = random.getrandbits(8 * BEAT_BYTES)
            yield REQUEST.pack(write=1, address=first, burstcount=count, writedata=beats[address])


@cocotb.test(timeout_time=500, timeout_unit="us")
async def commands_take_effect_in_order_and_each_error_is_a_pulse(dut):
    memory, awaited, failed = Memory(), deque(), False
    dut.avalon_i.value = dut.axi_i.value = 0
    await start(dut)
    beats = commands(awaited)
    beat, eagerness = next(beats), {}
    while beat or awaited or memory.bursts or memory.data:
        if not eagerness or random.random() < 0.01:
            eagerness = {name: random.choice([0.2, 0.6, 1]) for name in ("aw", "w", "b", "ar", "r")}
        inputs = memory.next_inputs(eagerness)
        dut.avalon_i.value, dut.axi_i.value = beat, WIDE_RESPONSE.pack(**inputs)
        await RisingEdge(dut.clk_i)
        request = WIDE_REQUEST.unpack(int(dut.axi_o.value.resolve("zeros")))
        answer = RESPONSE.unpack(int(dut.avalon_o.value.resolve("zeros")))
        assert dut.error_o.value == failed
        failed = bool(inputs.get("rresp") or (inputs.get("bresp") and request["bready"]))
        memory.take(inputs, request)
        if answer["readdatavalid"]:
            assert answer["readdata"] == awaited.popleft()
        if not answer["waitrequest"]:
            beat = next(beats, 0)


@pytest.mark.signoff("verilator")
def test_bridge(bench):
    bench.run("argot_axi_bridge")
