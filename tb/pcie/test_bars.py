"""argot_bars: requests of every kind, length and alignment, on two slow banks of registers."""

import random

import cocotb
import pytest
from cocotb.triggers import ClockCycles, RisingEdge

from argot_rtl.spec import card
from argot_rtl.spec.axi import LITE_REQUEST, LITE_RESPONSE, AxiResp
from argot_rtl.spec.card import BAR_BYTES, CONTROL_BAR, DMA_BAR, BarKind
from argot_rtl.spec.pcie import CompletionStatus
from tb.support.signals import StreamSink, StreamSource, start
from tb.support.stimulus import any_size, packed

LANES, COMPLETION_BYTES, ONES = 8, 128, 2**32 - 1
ECHOED = "requester", "tag", "traffic_class", "attributes"


class Banks:
    """Both banks. They log each access, and a read gives a value that depends on its address."""

    def __init__(self, dut):
        self.dut, self.accesses, self.salt = dut, [], random.getrandbits(32) | 1
        self.unreachable = random.sample(range(0, BAR_BYTES, 4), 30)
        dut.dma_waitrequest_i.value, dut.control_i.value = 1, 0

    def value(self, bar, address):
        return (address + 4096 * bar + 1) * self.salt % 2**32

    async def serve_dma(self):
        dut = self.dut
        while True:
            dut.dma_waitrequest_i.value, dut.dma_readdata_i.value = 1, random.getrandbits(32)
            await RisingEdge(dut.clk_i)
            if (dut.dma_read_o.value or dut.dma_write_o.value) and random.random() < 0.7:
                address = int(dut.dma_address_o.value)
                dut.dma_waitrequest_i.value = 0
                dut.dma_readdata_i.value = self.value(DMA_BAR, address)
                await RisingEdge(dut.clk_i)
                assert dut.dma_read_o.value != dut.dma_write_o.value
                data = int(dut.dma_writedata_o.value) if dut.dma_write_o.value else None
                self.accesses.append((DMA_BAR, address, data))

    async def serve_control(self):
        taken, answer = {}, {}
        while True:
            ready = {f"{channel}ready": random.getrandbits(1) for channel in ("aw", "w", "ar")}
            idle = {"rdata": random.getrandbits(32), "rresp": random.getrandbits(2)}
            self.dut.control_i.value = LITE_RESPONSE.pack(**ready | idle | answer)
            await RisingEdge(self.dut.clk_i)
            seen, answer = LITE_REQUEST.unpack(int(self.dut.control_o.value.resolve("zeros"))), {}
            assert (seen["bready"], seen["rready"], seen["wstrb"]) == (1, 1, 15)
            for channel, payload in ("aw", "awaddr"), ("w", "wdata"), ("ar", "araddr"):
                if seen[f"{channel}valid"] and ready[f"{channel}ready"]:
                    assert channel not in taken
                    taken[channel] = seen[payload]
            if "ar" in taken:
                self.accesses.append((CONTROL_BAR, address := taken.pop("ar"), None))
                response = AxiResp.SLVERR if address in self.unreachable else AxiResp.OKAY
                answer = {"rvalid": 1, "rresp": response, "rdata": self.value(CONTROL_BAR, address)}
            elif len(taken) == 2:
                self.accesses.append((CONTROL_BAR, taken.pop("aw"), taken.pop("w")))
                answer = {"bvalid": 1}


def a_request():
    header = card.BAR_REQUEST.unpack(random.getrandbits(card.BAR_REQUEST.width))
    header["kind"] = random.choice([*BarKind, BarKind.READ, BarKind.WRITE])
    header["bar"] = random.choice([DMA_BAR, CONTROL_BAR] * 3 + [header["bar"]])
    header["dwords"] = any_size(6)
    header["address"] = 4 * min(any_size(10) - 1, BAR_BYTES // 4 - header["dwords"])
    for name in "first_enables", "last_enables":
        header[name] = random.choice([15, header[name] or header["dwords"] > 1])
    return header


def dwords_of(dut, header):
    """Yield each dword's address and byte enables, and whether a bank has that address."""
    count, bar = header["dwords"], header["bar"]
    enables = [header["first_enables"], *[15] * (count - 2), header["last_enables"]][:count]
    for index, each in enumerate(enables):
        address = header["address"] + 4 * index
        in_dma = bar == DMA_BAR and address < 2 ** len(dut.dma_address_o)
        yield address, each, in_dma or bar == CONTROL_BAR


def write(banks, header):
    """Return a write's beats, and the accesses that it must make."""
    dwords, beats, accesses = list(dwords_of(banks.dut, header)), [], []
    for first in range(0, len(dwords), LANES):
        data, damaged = [random.getrandbits(32) for _ in range(LANES)], random.random() < 0.1
        beats.append(
            {"data": packed(data, 32), "damaged": damaged, "last": first + LANES >= len(dwords)}
        )
        for (address, enables, exists), value in zip(dwords[first:], data, strict=False):
            accesses += [(header["bar"], address, value)] * (
                exists and enables == 15 and not damaged
            )
    return beats, accesses


def read(banks, header):
    """Return the accesses that a read must make, and each completion's header and dwords."""
    accesses, pieces, bar, failed, enabled = [], {}, header["bar"], False, []
    for address, enables, exists in dwords_of(banks.dut, header):
        accessed = bool(exists and enables and not failed)
        accesses += [(bar, address, None)] * accessed
        failed |= accessed and bar == CONTROL_BAR and address in banks.unreachable
        value = ONES if failed else banks.value(bar, address) * accessed
        pieces.setdefault(address // COMPLETION_BYTES * COMPLETION_BYTES, []).append(value)
        enabled += [address + byte for byte in range(4) if enables >> byte & 1]
    enabled, completions = enabled or [header["address"]], []
    for boundary, values in pieces.items():
        first = max(boundary, enabled[0])
        fields = {"byte_count": enabled[-1] + 1 - first, "lower_address": first % COMPLETION_BYTES}
        completions.append((fields | {"status": CompletionStatus.SUCCESS}, values))
    return accesses, completions


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def every_request_makes_its_accesses_and_gets_its_completions(dut):
    banks, source = Banks(dut), StreamSource(dut, "request", dut.clk_i, "choppy")
    await start(dut)
    sink = StreamSink(dut, "answer", dut.clk_i, "choppy")
    for server in banks.serve_dma(), banks.serve_control():
        cocotb.start_soon(server)
    long = [
        {
            "kind": kind,
            "bar": 1,
            "address": 0,
            "dwords": 1024,
            "first_enables": 15,
            "last_enables": 15,
        }
        for kind in (BarKind.READ, BarKind.WRITE)
    ]
    for header in [a_request() for _ in range(200)] + [a_request() | each for each in long]:
        beats, accesses, completions = [{"last": 1}], [], []
        if header["kind"] == BarKind.WRITE:
            beats, accesses = write(banks, header)
        elif header["kind"] == BarKind.READ:
            accesses, completions = read(banks, header)
        else:
            completions = [({"status": CompletionStatus.UNSUPPORTED_REQUEST, "byte_count": 4}, [])]
        for beat in beats:
            await source.send(
                card.BAR_REQUEST_BEAT.pack(header=card.BAR_REQUEST.pack(**header), **beat)
            )
        await ClockCycles(dut.clk_i, 2)
        assert banks.accesses == accesses, header
        banks.accesses.clear()
        for fields, values in completions:
            fields |= {name: header[name] for name in ECHOED} | {"dwords": len(values)}
            for first in range(0, max(len(values), 1), LANES):
                got, own = (
                    card.BAR_ANSWER_BEAT.unpack(sink.words.pop(0)),
                    values[first : first + LANES],
                )
                assert (got["header"], got["last"]) == (
                    card.BAR_ANSWER.pack(**fields),
                    first + LANES >= len(values),
                )
                assert got["data"] % 2 ** (32 * len(own)) == packed(own, 32), header
        assert not sink.words


@pytest.mark.simulators("verilator")  # The lanes beyond a completion's end are X on Icarus.
def test_bars(bench):
    bench.run("argot_bars")
