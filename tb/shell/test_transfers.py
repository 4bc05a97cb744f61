"""argot_transfers with its page walker: the pieces, the page lists, the fence and the errors."""

import random

import cocotb
from cocotb.triggers import ClockCycles, RisingEdge

from argot_rtl.cosim.machine import Machine
from argot_rtl.host import DmaBuffer
from argot_rtl.host.page_lists import PageList
from argot_rtl.spec.dma import DESCRIPTOR, KERNEL_STATUS, PIECE_BYTES, DmaError, Route
from argot_rtl.spec.shell import TRANSFER_REQUEST, TRANSFER_RESPONSE
from argot_rtl.spec.shell_registers import PAGE_LIST, PAGE_LISTS, paged_address
from tb.support.signals import start
from tb.support.stimulus import packed

BASE = 0x7_FFFF_F000
PIECES = 8


class Channel:
    """The controller's end. It answers in any order, and moves no data but that of page lists."""

    def __init__(self, dut):
        self.dut, self.machine = dut, Machine()
        self.machine.page_bytes = 4096  # so that the page lists are scattered too
        self.fails = lambda _: DmaError.NONE
        self.chance = 0.5
        self.sent, self.flying, self.results = [], [], []

    async def start(self):
        dut = self.dut
        dut.transfer_i.value = dut.page_lists_i.value = dut.abort_i.value = 0
        dut.status_valid_i.value = dut.descriptor_ready_i.value = 0
        dut.channel_up_i.value = 1
        await start(dut)
        cocotb.start_soon(self._serve())
        return self

    def scatter(self, pages, page_bytes):
        """Return a buffer of whole pages, the number of its page list, and that list."""
        addresses = tuple(random.getrandbits(52) << 12 for _ in range(pages))
        buffer = DmaBuffer(None, addresses[0], pages * page_bytes, None, addresses, page_bytes)
        self.machine.gpu_buffers.base = random.randrange(0, 2**64 - 2**32, 4096)
        index, page_list = random.randrange(PAGE_LISTS), PageList.build(self.machine, "", buffer)
        # Its neighbour is turned off, and the other lists hold noise.
        lists = [random.getrandbits(PAGE_LIST.width) for _ in range(PAGE_LISTS)]
        lists[index], lists[index ^ 1] = page_list.setting, 0
        self.dut.page_lists_i.value = packed(lists, PAGE_LIST.width)
        return buffer, index, page_list

    async def submit(self, address, size):
        self.sent, self.results = [], []
        self.to_board, self.offset = random.getrandbits(1), 4 * random.getrandbits(37)
        self.dut.transfer_i.value = TRANSFER_REQUEST.pack(
            valid=1,
            to_board=self.to_board,
            pcie_address=address,
            board_offset=self.offset,
            dwords=size // 4,
        )
        await RisingEdge(self.dut.clk_i)
        assert TRANSFER_RESPONSE.unpack(int(self.dut.transfer_o.value))["ready"]
        self.dut.transfer_i.value = random.getrandbits(TRANSFER_REQUEST.width - 1)

    async def result(self):
        while not self.results:
            await RisingEdge(self.dut.clk_i)
        await ClockCycles(self.dut.clk_i, 3)
        (error,) = self.results
        return error

    def pieces(self):
        """Return each piece's PCIe address and size, and check its other fields."""
        found, board = [], BASE + self.offset
        for piece in (each for each in self.sent if each["route"] != Route.PEEK):
            pcie, fpga = (piece["source"], piece["destination"])[:: 1 if self.to_board else -1]
            assert (piece["route"], fpga) == (Route.READ if self.to_board else Route.WRITE, board)
            found.append((pcie, 4 * piece["dwords"]))
            board += 4 * piece["dwords"]
        return found

    def assert_fenced(self):
        fence, end = self.sent[-1], sum(self.pieces()[-1])
        assert (fence["route"], fence["source"], fence["dwords"]) == (Route.PEEK, end - 4, 1)

    async def check(self, address, size, buffer=None, offset=None):
        """Run a transfer that must succeed. With a `buffer`, it starts at `offset` in that."""
        await self.submit(address, size)
        assert await self.result() is DmaError.NONE
        step = min(buffer.page_bytes, PIECE_BYTES) if buffer else PIECE_BYTES
        at, expected = offset if buffer else address, []
        while size:
            length = min(size, step - at % step)
            expected += buffer.ranges(length, at) if buffer else [(at, length)]
            at, size = at + length, size - length
        assert self.pieces() == expected
        self.assert_fenced()

    async def _serve(self):
        dut = self.dut
        while True:
            await RisingEdge(dut.clk_i)
            response = TRANSFER_RESPONSE.unpack(int(dut.transfer_o.value))
            if response["done"]:
                assert not self.flying, "done before the last status"
                self.results.append(DmaError(response["error"]))
            if dut.descriptor_valid_o.value and dut.descriptor_ready_i.value:
                self._take(DESCRIPTOR.unpack(int(dut.descriptor_data_o.value)))
            dut.descriptor_ready_i.value = random.random() < 0.8
            if not dut.channel_up_i.value:
                self.flying.clear()
            answers = bool(self.flying) and random.random() < self.chance
            dut.status_valid_i.value = answers
            if answers:
                self._answer(self.flying.pop(random.randrange(len(self.flying))))

    def _take(self, descriptor):
        if descriptor["route"] == Route.PEEK:
            assert descriptor["source"] % 32 + 4 * descriptor["dwords"] <= 32
            assert descriptor["dwords"] > 1 or not self.flying, "a fence before the last status"
        self.sent.append(descriptor)
        self.flying.append(descriptor)
        assert sum(each["route"] != Route.PEEK for each in self.flying) <= PIECES

    def _answer(self, descriptor):
        error, word = self.fails(descriptor), random.randbytes(32)
        if descriptor["route"] == Route.PEEK and descriptor["dwords"] > 1 and not error:
            entries = self.machine.gpu.read(descriptor["source"], 4 * descriptor["dwords"])
            word = entries + word[len(entries) :]
        status = KERNEL_STATUS.pack(id=descriptor["id"], done=not error, error=error)
        self.dut.status_data_i.value = status
        self.dut.status_word_i.value = int.from_bytes(word, "little")


@cocotb.test(timeout_time=200, timeout_unit="us")
async def a_contiguous_transfer_is_cut_at_multiples_of_a_piece_and_fenced(dut):
    channel = await Channel(dut).start()
    # The last address belongs to a page list, but that is turned off.
    for address in 0, 0xFFE0_0000, (1 << 32) - 4, 4 * random.getrandbits(61), paged_address(3, 4):
        for size in 4, PIECE_BYTES, PIECE_BYTES + 4, 4 * random.randint(1, 5 * PIECE_BYTES):
            channel.chance = random.choice([0.2, 1])
            await channel.check(address, size)


@cocotb.test(timeout_time=400, timeout_unit="us")
async def pages_of_every_size_are_followed_across_leaves(dut):
    channel = await Channel(dut).start()
    for shift in range(12, 22):
        page = 1 << shift
        buffer, index, _ = channel.scatter(1030, page)
        near_a_leaf = random.choice([510, 1021]) * page + random.randrange(0, page, 4)
        for offset, size in [
            (0, 4),
            (page - 4, 8),
            (near_a_leaf, random.randrange(4 * page, 8 * page, 4)),
            (1024 * page, 6 * page),
        ]:
            channel.chance = random.choice([0.2, 1])
            await channel.check(paged_address(index, offset), size, buffer, offset)
    await channel.check(paged_address(index, 0) ^ 1 << 63, 4)  # not in the list's range
    await channel.check(paged_address(index ^ 1, 0), 4)


@cocotb.test(timeout_time=200, timeout_unit="us")
async def a_bad_request_or_page_list_is_refused_before_any_descriptor(dut):
    channel = await Channel(dut).start()
    _, index, page_list = channel.scatter(3, 4096)
    good, first = PAGE_LIST.unpack(page_list.setting), paged_address(index, 0)
    for change, address, size, error in [
        ({}, first, 0, DmaError.ZERO_LENGTH),
        ({}, 2, 0, DmaError.ZERO_LENGTH),
        ({}, 1, 4, DmaError.MISALIGNED),
        ({}, 2, 4, DmaError.MISALIGNED),
        ({}, first + 4, 3 * 4096, DmaError.BAD_PAGE_LIST),
        ({}, first + (1 << 39), 4, DmaError.BAD_PAGE_LIST),
        ({"pages": 2**32 - 1}, first + (1 << 40) - 4, 8, DmaError.BAD_PAGE_LIST),
        *(({"page_shift": n}, first, 4, DmaError.BAD_PAGE_LIST) for n in (11, 22, 32 + 12)),
    ]:
        dut.page_lists_i.value = PAGE_LIST.pack(**good | change) << index * PAGE_LIST.width
        await channel.submit(address, size)
        assert await channel.result() is error
        assert not channel.sent


@cocotb.test(timeout_time=200, timeout_unit="us")
async def no_piece_goes_to_a_page_whose_entry_is_bad_or_unread(dut):
    channel = await Channel(dut).start()
    buffer, index, page_list = channel.scatter(30, 4096)
    storage, entry = page_list.storage, -page_list.storage.address % 4096 + 8 * 20
    storage.write(b"\xff" * 8, entry)
    address = storage.ranges(8, entry)[0][0]
    for error in DmaError.BAD_PAGE_LIST, DmaError.UNSUPPORTED_REQUEST:
        await channel.submit(paged_address(index, 0), buffer.size)
        assert await channel.result() is error
        pages = tuple(page for page, _ in channel.pieces())
        assert pages == buffer.pages[: min(len(pages), 20)]
        channel.assert_fenced()
        channel.fails = lambda each: DmaError.UNSUPPORTED_REQUEST * (each["source"] == address)
    await channel.check(paged_address(index, 0), 20 * 4096, buffer, 0)


@cocotb.test(timeout_time=200, timeout_unit="us")
async def the_first_error_ends_a_transfer_and_a_failed_fence_fails_it(dut):
    channel = await Channel(dut).start()
    errors = [DmaError.NONE, DmaError.BAD_COMPLETION]
    channel.fails = lambda _: errors.pop(0) if errors else DmaError.MOVER_TIMEOUT
    await channel.submit(0, 4 * (2**32 - 1))
    assert await channel.result() is DmaError.BAD_COMPLETION
    assert len(channel.pieces()) <= PIECES + 2
    channel.assert_fenced()

    channel.fails = lambda each: DmaError.COMPLETER_ABORT * (each["route"] == Route.PEEK)
    await channel.submit(0, 4)
    assert await channel.result() is DmaError.COMPLETER_ABORT


@cocotb.test(timeout_time=200, timeout_unit="us")
async def each_high_bit_of_the_length_keeps_a_transfer_going(dut):
    channel = await Channel(dut).start()
    channel.fails = lambda _: DmaError.COMPLETER_ABORT if len(channel.sent) > 3 else DmaError.NONE
    for bit in range((8 * PIECE_BYTES).bit_length(), 34):
        await channel.submit(0, 2**bit + PIECE_BYTES + 4)
        assert await channel.result() is DmaError.COMPLETER_ABORT
        assert {size for _, size in channel.pieces()} == {PIECE_BYTES}


@cocotb.test(timeout_time=200, timeout_unit="us")
async def an_abort_awaits_and_fences_the_pieces_in_flight_and_tells_the_kernel_nothing(dut):
    channel = await Channel(dut).start()
    channel.chance = 0
    await channel.submit(0, 100 * PIECE_BYTES)
    await ClockCycles(dut.clk_i, 10 * PIECES)
    dut.abort_i.value, dut.transfer_i.value = 1, TRANSFER_REQUEST.pack(valid=1, dwords=1)
    channel.chance = 0.2
    while dut.busy_o.value:
        await RisingEdge(dut.clk_i)
    assert not channel.flying
    await ClockCycles(dut.clk_i, 10)
    assert (len(channel.pieces()), channel.results, dut.busy_o.value) == (PIECES, [], 0)
    channel.assert_fenced()


@cocotb.test(timeout_time=200, timeout_unit="us")
async def a_transfer_waits_for_the_channel_and_ends_if_that_goes_down(dut):
    channel = await Channel(dut).start()
    dut.channel_up_i.value = 0
    await channel.submit(0, 100 * PIECE_BYTES)
    await ClockCycles(dut.clk_i, 20)
    assert not channel.results
    dut.channel_up_i.value = 1
    await ClockCycles(dut.clk_i, 20)
    dut.channel_up_i.value = 0
    assert await channel.result() is DmaError.CHANNEL_RESET
    dut.channel_up_i.value = 1
    await channel.check(8, 2 * PIECE_BYTES)


def test_transfers(bench):
    bench.run("argot_transfers", {"WindowBase": f"64'h{BASE:X}"})
