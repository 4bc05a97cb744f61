"""argot_dma_splitter: the pieces tile a transfer, and every transfer ends with the right error."""

import itertools
import math
import random

import cocotb
import pytest
from cocotb.triggers import ClockCycles, RisingEdge
from cocotb_bus.drivers import BitDriver

from argot_rtl.spec.dma import DESCRIPTOR, KERNEL_STATUS, DmaError, overflows
from tb.support.signals import PACES, pace, reset, start


def tiles(source, destination, dwords, largest):
    """Return the descriptors of a transfer, lazily: there may be millions."""
    return (
        DESCRIPTOR.pack(
            source=source + 4 * offset,
            destination=destination + 4 * offset,
            dwords=min(largest, dwords - offset),
            id=index % 256,
        )
        for index, offset in enumerate(range(0, max(dwords, 1), largest))
    )


class Channel:
    """The controller's end: it takes pieces, answers them in any order, and watches `done_o`."""

    def __init__(self, dut):
        self.dut = dut
        self.largest, self.limit = min(int(dut.PieceDwords.value), 0x3FFF8), int(dut.Pieces.value)
        self.chance = 0.3
        """The probability of a status in each cycle."""
        self.errors = []
        """The error codes of the next statuses."""
        self.answers = math.inf
        """How many more statuses it will give."""
        self.pieces, self.flying, self.results = [], [], []
        dut.transfer_valid_i.value = dut.status_valid_i.value = dut.descriptor_ready_i.value = 0
        dut.channel_up_i.value = 1

    async def start(self, back_pressure="steady"):
        await start(self.dut)
        BitDriver(self.dut.descriptor_ready_i, self.dut.clk_i, pace(back_pressure)).start()
        cocotb.start_soon(self._serve())
        return self

    async def submit(self, dwords, high=0):
        self.pieces, self.results = [], []
        return await self.offer(dwords, high)

    async def offer(self, dwords, high=0):
        """Hand over a transfer whose addresses carry into the high half, and return its pieces."""
        dut = self.dut
        ends = [(random.getrandbits(31) + 1 << 32) - 4 * random.randint(0, 9) for _ in range(2)]
        ends = [end ^ high << 63 for end in ends]
        inputs = dut.transfer_source_i, dut.transfer_destination_i, dut.transfer_dwords_i
        for signal, value in zip(inputs, (*ends, dwords), strict=True):
            signal.value = value
        dut.transfer_valid_i.value = 1
        await RisingEdge(dut.clk_i)
        while not dut.transfer_ready_o.value:
            await RisingEdge(dut.clk_i)
        dut.transfer_valid_i.value = 0
        for signal in inputs:
            signal.value = random.getrandbits(len(signal))
        return tiles(*ends, dwords, self.largest)

    async def result(self):
        while not self.results:
            await RisingEdge(self.dut.clk_i)
        await ClockCycles(self.dut.clk_i, 3)
        (error,) = self.results
        return error

    async def _serve(self):
        dut, offered = self.dut, None
        while True:
            await RisingEdge(dut.clk_i)
            up = dut.channel_up_i.value and dut.rst_ni.value
            if dut.done_o.value:
                assert not self.flying, "done before the last status"
                self.results.append(DmaError(int(dut.error_o.value)))
            if dut.status_valid_i.value and self.flying:
                assert dut.status_ready_o.value
                self.flying.pop(0)
            piece = int(dut.descriptor_data_o.value) if dut.descriptor_valid_o.value else None
            assert piece is None or dut.channel_up_i.value
            assert offered in (None, piece) or not up, "an offer was changed or withdrawn"
            offered = piece if up and not dut.descriptor_ready_i.value else None
            if piece is not None and dut.descriptor_ready_i.value:
                assert not dut.transfer_ready_o.value
                fields = DESCRIPTOR.unpack(piece)
                assert not overflows(fields["source"], fields["dwords"])
                self.pieces.append(piece)
                self.flying.append(fields["id"])
                assert len(self.flying) <= self.limit
            if not up:
                self.flying.clear()
            self._answer()

    def _answer(self):
        answers = bool(self.flying and self.answers) and random.random() < self.chance
        status = random.getrandbits(KERNEL_STATUS.width)
        if answers:
            self.answers -= 1
            random.shuffle(self.flying)
            error = self.errors.pop(0) if self.errors else DmaError.NONE
            status = KERNEL_STATUS.pack(id=self.flying[0], done=not error, error=error)
        self.dut.status_valid_i.value, self.dut.status_data_i.value = answers, status


@cocotb.test(timeout_time=200, timeout_unit="us")
@cocotb.parametrize(back_pressure=PACES)
async def the_pieces_tile_the_transfer(dut, back_pressure):
    channel = await Channel(dut).start(back_pressure)
    edge = channel.largest
    lengths = [0, 1, edge - 1, edge, edge + 1, 2 * edge, 3 * edge + 1]
    for dwords in lengths + [random.randint(1, 20 * edge) for _ in range(3)]:
        channel.chance = random.choice([0.2, 1])
        expected = await channel.submit(dwords)
        assert await channel.result() is DmaError.NONE
        assert channel.pieces == list(expected)


@cocotb.test(timeout_time=200, timeout_unit="us")
async def the_next_transfer_waits_at_the_port(dut):
    channel = await Channel(dut).start("choppy")
    expected = []
    for _ in range(12):
        expected += await channel.offer(random.randint(1, 4 * channel.largest))
    while len(channel.results) < 12:
        await RisingEdge(dut.clk_i)
    assert channel.pieces == expected


@cocotb.test(timeout_time=200, timeout_unit="us")
async def a_long_transfer_keeps_its_limit_of_pieces_in_flight(dut):
    channel = await Channel(dut).start()
    channel.chance = 0
    expected = await channel.submit(300 * channel.largest + 1)
    await ClockCycles(dut.clk_i, channel.limit + 2)
    assert len(channel.flying) == channel.limit
    channel.chance = 1
    assert await channel.result() is DmaError.NONE
    assert channel.pieces == list(expected)


@cocotb.test(timeout_time=200, timeout_unit="us")
async def every_bit_of_a_length_an_address_and_an_error_counts(dut):
    channel = await Channel(dut).start()
    channel.chance = 1
    errors = itertools.cycle(list(DmaError)[1:])
    for bit in range(len(dut.transfer_dwords_i)):
        channel.errors = [error := next(errors)]
        expected = await channel.submit(1 << bit | 1, high=random.getrandbits(1))
        assert await channel.result() is error
        assert channel.pieces == list(itertools.islice(expected, len(channel.pieces)))
        assert channel.pieces


@cocotb.test(timeout_time=200, timeout_unit="us")
@cocotb.parametrize(back_pressure=PACES)
async def the_first_error_is_kept_and_ends_the_transfer(dut, back_pressure):
    channel = await Channel(dut).start(back_pressure)
    channel.errors = [DmaError.NONE, DmaError.PAST_WINDOW, DmaError.NEITHER_ON_BOARD]
    await channel.submit(2**31 + 1)
    assert await channel.result() is DmaError.PAST_WINDOW
    assert len(channel.pieces) <= channel.limit + 3
    channel.errors = []
    await channel.submit(1)
    assert await channel.result() is DmaError.NONE


@cocotb.test(timeout_time=200, timeout_unit="us")
@cocotb.parametrize(pieces=[2, 40], earlier=[DmaError.NONE, DmaError.MISALIGNED])
async def a_channel_that_goes_down_ends_the_transfer(dut, pieces, earlier):
    channel = await Channel(dut).start()
    channel.chance, channel.errors, channel.answers = 1, [earlier], 1
    await channel.submit(pieces * channel.largest)
    await ClockCycles(dut.clk_i, 10)
    dut.channel_up_i.value = 0
    assert await channel.result() is (earlier or DmaError.CHANNEL_RESET)


@cocotb.test(timeout_time=200, timeout_unit="us")
async def a_transfer_waits_for_the_channel_to_come_up(dut):
    channel = await Channel(dut).start()
    for _ in range(2):
        dut.channel_up_i.value = 0
        expected = await channel.submit(2 * channel.largest)
        await ClockCycles(dut.clk_i, 20)
        assert not channel.results
        dut.channel_up_i.value = 1
        assert await channel.result() is DmaError.NONE
        assert channel.pieces == list(expected)


@cocotb.test(timeout_time=200, timeout_unit="us")
@cocotb.parametrize(error=list(DmaError)[:7])
async def a_one_cycle_reset_abandons_the_transfer(dut, error):
    channel = await Channel(dut).start()
    channel.chance, channel.errors, channel.answers = 1, [error], 1
    await channel.submit(100 * channel.largest)
    await ClockCycles(dut.clk_i, 10)
    await reset(dut.clk_i, dut.rst_ni, cycles=1)
    await ClockCycles(dut.clk_i, 10)
    assert not channel.results
    channel.answers = math.inf
    expected = await channel.submit(channel.largest + 1)
    assert await channel.result() is DmaError.NONE
    assert channel.pieces == list(expected)


def test_splitter(bench):
    bench.run("argot_dma_splitter")


@pytest.mark.simulators("icarus")
def test_small_pieces(bench):
    bench.run("argot_dma_splitter", {"PieceDwords": 5, "Pieces": 3})
