"""argot_bars: requests of every kind, length and alignment, on two slow banks of registers."""

import random
from collections import Counter

import cocotb
import pytest

from argot_rtl.spec.axi import LITE_REQUEST, LITE_RESPONSE, AxiResp
from argot_rtl.spec.card import (
    BAR_ANSWER,
    BAR_ANSWER_BEAT,
    BAR_BYTES,
    BAR_REQUEST,
    BAR_REQUEST_BEAT,
    CONTROL_BAR,
    DMA_BAR,
    BarKind,
)
from argot_rtl.spec.pcie import CompletionStatus
from tb.pcie.rules import LANES, leave_open, random_fields
from tb.support.draws import chance, near, one_bit, resets
from tb.support.stimulus import any_size, packed
from tb.support.wires import Wires, random_word

COMPLETION_BYTES, DMA_BYTES, MOST_DWORDS, ONES = 128, 512, BAR_BYTES // 4, 2**32 - 1
ECHOED = "requester", "tag", "traffic_class", "attributes"
NO_ACCESS = {"awvalid": 0, "wvalid": 0, "arvalid": 0, "wstrb": 15, "bready": 1, "rready": 1}
"""What is promised of the control port while its addresses and data do not count."""


def a_request(dwords):
    header = random_fields(BAR_REQUEST, dwords=dwords)
    header["kind"] = random.choice([BarKind.READ, BarKind.READ, BarKind.WRITE, header["kind"]])
    header["bar"] = random.choice([DMA_BAR, CONTROL_BAR]) ^ one_bit(3) * chance(0.2)
    dword = random.getrandbits(10)
    if header["bar"] == DMA_BAR:
        dword = near(0, 3) << 7 | dword % 128
    header["address"] = 4 * min(dword, MOST_DWORDS - dwords)
    for name in "first_enables", "last_enables":
        enables = random.choice(
            [15, 15 ^ one_bit(4), one_bit(4), header[name], 0 if chance(0.3) else 15]
        )
        header[name] = enables or int(dwords > 1)
    return header


def dwords_of(header):
    """Return each dword's address and byte enables."""
    count = header["dwords"]
    enables = [header["first_enables"], *[15] * (count - 2), header["last_enables"]][:count]
    return [(header["address"] + 4 * index, each) for index, each in enumerate(enables)]


def bank_of(header, address):
    """Return the BAR whose bank has this address, if any."""
    if header["bar"] == CONTROL_BAR or (header["bar"] == DMA_BAR and address < DMA_BYTES):
        return header["bar"]
    return None


class Host:
    """The host and both banks, as a script. It yields each cycle's inputs, then checks that cycle.

    A dword takes one cycle to start, and at least one more for its access.
    """

    def __init__(self, requests, awake, pace):
        self.requests, self.awake, self.pace = requests, awake, pace
        self.w, self.done = None, Counter()
        self.reset()

    def reset(self):
        self.script = self.serve()
        self.inputs = next(self.script)

    def stimulus(self):
        return {"rst_ni": next(self.awake)} | self.inputs

    def rules(self, w):
        leave_open(w, "answer_data_o", "dma_address_o", "dma_writedata_o")
        w["request_ready_o"] = w["answer_valid_o"] = w["dma_read_o"] = w["dma_write_o"] = 0
        self.w, self.control = w, LITE_REQUEST.unpack(w["control_o"]) | NO_ACCESS
        self.inputs = next(self.script)
        w["control_o"] = LITE_REQUEST.pack(**self.control)
        if not w["rst_ni"]:
            self.reset()

    def cycle(self, valid=1, control=(), **inputs):
        response = random_word(LITE_RESPONSE, **{"bvalid": 0, "rvalid": 0} | dict(control))
        beat = {"request_data_i": self.beat} if valid else {}
        return inputs | beat | {"request_valid_i": valid, "control_i": response}

    def offer(self, header, **fields):
        """Wait a while, and then offer a beat. Return its fields."""
        while not chance(self.pace):
            yield self.cycle(valid=0)
        beat = random_fields(BAR_REQUEST_BEAT, header=BAR_REQUEST.pack(**header), **fields)
        self.beat = BAR_REQUEST_BEAT.pack(**beat)
        return beat

    def serve(self):
        while True:
            header = self.requests()
            kinds = {BarKind.READ: self.read, BarKind.WRITE: self.write}
            yield from kinds.get(header["kind"], self.refuse)(header)
            self.done[header["kind"]] += 1

    def write(self, header):
        dwords = dwords_of(header)
        for first in range(0, len(dwords), LANES):
            own, last = dwords[first : first + LANES], first + LANES >= len(dwords)
            beat = yield from self.offer(header, damaged=chance(0.15), last=last)
            for lane, (address, enables) in enumerate(own):
                bank = bank_of(header, address) if enables == 15 and not beat["damaged"] else None
                yield from self.access(bank, address, beat["data"] >> 32 * lane & ONES)
            self.w["request_ready_o"] = 1

    def read(self, header):
        """Once a control register has failed, the rest of the request reads as all ones."""
        yield from self.offer(header, last=1)
        dwords, values, failed = dwords_of(header), [], False
        enabled = [at + byte for at, enables in dwords for byte in range(4) if enables >> byte & 1]
        enabled = enabled or [header["address"]]
        for address, enables in dwords:
            bank = bank_of(header, address) if enables and not failed else None
            value = yield from self.access(bank, address)
            failed |= value is None
            values.append(ONES if failed else value)
            if (address + 4) % COMPLETION_BYTES == 0 or address == dwords[-1][0]:
                first = max(address - address % COMPLETION_BYTES, enabled[0])
                place = {"byte_count": enabled[-1] + 1 - first, "lower_address": first % 128}
                yield from self.answer(header, values, status=CompletionStatus.SUCCESS, **place)
                values = []
        self.w["request_ready_o"] = 1

    def refuse(self, header):
        yield from self.offer(header, last=1)
        yield self.cycle()
        yield from self.answer(
            header, [], status=CompletionStatus.UNSUPPORTED_REQUEST, byte_count=4
        )
        self.w["request_ready_o"] = 1

    def access(self, bank, address, data=None):
        """Read a dword, or write it if there is data. Return what is read, or None for an error."""
        yield self.cycle()
        if bank == DMA_BAR:
            return (yield from self.access_dma(address, data))
        if bank == CONTROL_BAR:
            return (yield from self.access_control(address, data))
        yield self.cycle()
        self.control["araddr"] = address
        return 0

    def access_dma(self, address, data):
        while True:
            yield self.cycle(dma_waitrequest_i=not chance(self.pace))
            w = self.w
            w["dma_read_o"], w["dma_write_o"] = data is None, data is not None
            w["dma_address_o"], w["dma_writedata_o"] = address, data
            if not w["dma_waitrequest_i"]:
                return w["dma_readdata_i"]

    def access_control(self, address, data):
        offers = {"aw": {"awaddr": address}, "w": {"wdata": data}}
        offers = {"ar": {"araddr": address}} if data is None else offers
        while offers or not chance(self.pace):
            ready = {f"{channel}ready": chance(self.pace) for channel in offers}
            yield self.cycle(control=ready)
            for channel, payload in offers.items():
                self.control |= payload | {f"{channel}valid": 1}
            offers = {name: each for name, each in offers.items() if not ready[f"{name}ready"]}
        if data is not None:
            yield self.cycle(control={"bvalid": 1})
            return 0
        code, value = random.randint(1, 3) * chance(0.07), random.getrandbits(32)
        yield self.cycle(control={"rvalid": 1, "rresp": code, "rdata": value})
        return value if code == AxiResp.OKAY else None

    def answer(self, header, values, **fields):
        """Expect a completion. A refusal's data is zero, and a read's ends with its last dword."""
        fields |= {name: header[name] for name in ECHOED} | {"dwords": len(values)}
        for first in range(0, max(len(values), 1), LANES):
            own, taken = values[first : first + LANES] or [0] * LANES, False
            while not taken:
                yield self.cycle(answer_ready_i=(taken := chance(self.pace)))
                w, beat = self.w, self.w("answer_data_o")
                w["answer_valid_o"], w[beat[: 32 * len(own)]] = 1, packed(own, 32)
                w[beat.field(BAR_ANSWER_BEAT, "header")] = BAR_ANSWER.pack(**fields)
                w[beat.field(BAR_ANSWER_BEAT, "last")] = first + LANES >= len(values)


@cocotb.test(timeout_time=20, timeout_unit="us")
async def short_requests_make_their_accesses_and_get_their_completions(dut):
    def requests():
        return a_request(random.choice([1, 1, 1, 2, 2, any_size(3), any_size(5)]))

    host = Host(requests, resets(900, 100, gap=10), pace=0.75)
    await Wires(dut).check(host.rules, host.stimulus, cycles=3000)
    assert host.done.keys() >= set(BarKind)


@cocotb.test(timeout_time=20, timeout_unit="us")
async def long_requests_begin_well_and_a_reset_drops_them(dut):
    def requests():
        round_number = (16 << random.randrange(6)) + random.choice([0, 0, 1, 2])
        header = a_request(random.choice([round_number, random.randint(1, MOST_DWORDS - 32)]))
        block = max(header["address"] // COMPLETION_BYTES, 1)
        return header | {"address": block * COMPLETION_BYTES - 4 * any_size(2)}

    host = Host(requests, resets(12, 6, gap=2.5), pace=0.9)
    await Wires(dut).check(host.rules, host.stimulus, cycles=2000)


@cocotb.test(timeout_time=20, timeout_unit="us")
@cocotb.parametrize(kind=["READ", "WRITE"])
async def the_longest_request_is_served_to_its_end(dut, kind):
    def requests():
        ragged = {"first_enables": random.choice([8, 12, 14]), "last_enables": any_size(3)}
        return a_request(MOST_DWORDS) | ragged | {"kind": BarKind[kind], "bar": DMA_BAR}

    host = Host(requests, resets(1, 0, gap=10), pace=1)
    await Wires(dut).check(host.rules, host.stimulus, cycles=9 * MOST_DWORDS // 4)
    assert host.done[BarKind[kind]]


@pytest.mark.signoff("verilator")
def test_bars(bench):
    bench.run("argot_bars", only="short")


@pytest.mark.rules
@pytest.mark.parametrize("only", ["long_requests", "READ", "WRITE"])
def test_bars_with_long_requests(bench, only):
    bench.run("argot_bars", only=only)
