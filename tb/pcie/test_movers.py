"""argot_movers: every byte arrives, and every failure ends in a named error and harms nothing."""

import itertools
import random

import cocotb
import pytest
from cocotbext.axi import AddressSpace
from cocotbext.pcie.core.tlp import CplStatus, Tlp, TlpType

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.dma import (
    BOARD_BYTES,
    FIFO_ADDRESSES,
    MAX_DWORDS,
    PAGE_BYTES,
    REQUEST_BYTES,
    Direction,
    DmaError,
)
from argot_rtl.spec.pcie import SHORT_TAGS, SMALLEST_SIZE_BYTES
from tb.pcie.movers_rig import FEW_TAGS, GIB_4, PARAMETERS, PERIOD_PS, SPAN, Rig
from tb.pcie.tlp_port import lost, unchanged

case = cocotb.test(timeout_time=60, timeout_unit="us")

PROMPTLY = 400
"""The cycles within which an error must end a descriptor, under the rig's stalls."""
UNMAPPED = 0x7654_3210_0000
GEN3_X8_BYTES_PER_SECOND = 8e9 * 128 / 130
TLP_OVERHEAD_BYTES = 20
"""Framing, sequence number and CRC, and a header of three dwords."""


async def next_descriptors_are_right(rig, *failed):
    """Queue a descriptor each way at once, and check all memory."""
    source = GIB_4 + 4 * random.randrange(0x2000)
    rig.read(source, GIB_4 + 0xE010, 150)
    rig.write(source + 4, GIB_4 + 0xE01C, 150)
    await rig.check(*failed)


def on_completion(rig, address, change):
    """Pass the first completion that starts at this PCIe address through `change`."""

    def tamper(tlp):
        reads = (each for each in reversed(rig.port.requests) if not each.has_data())
        request = next((each for each in reads if each.tag == tlp.tag), None)
        if not request or request.address + 4 * request.length - tlp.byte_count != address:
            return [tlp]
        rig.port.tamper = unchanged
        return change(tlp)

    rig.port.tamper = tamper


def altered(tlp, **fields):
    """Return a copy of a completion, with wrong data and these fields."""
    copy = Tlp(tlp)
    copy.set_data(bytes(byte ^ 0xFF for byte in tlp.data))
    for name, value in fields.items():
        setattr(copy, name, value)
    return copy


@case
async def a_read_without_credit_lets_writes_pass(dut):
    rig = await Rig.open(dut)
    rig.configure(max_read_request=0)
    rig.port.credits = 1
    read = rig.read(0, 0, 32 * 40)
    await rig.ended(rig.write(0x8000, 0x8000, 500))
    assert (rig.port.credits, read.ended) == (0, None)
    while read.ended is None:
        rig.port.credits += random.choice((1, 1, 2, 5))
        await rig.until(lambda: rig.port.credits == 0 or read.ended)
    await rig.check()


@case
async def a_function_reset_does_not_wait_for_credit(dut):
    rig = await Rig.open(dut)
    rig.port.credits = 1
    read = rig.read(0, 0, 1000)
    await rig.ended(rig.write(0x8000, 0x8000, 100))
    rig.configure(bus_master=0, resetting=1)
    assert await rig.ended(read) == DmaError.CHANNEL_RESET
    await rig.until(lambda: dut.idle_o.value)
    assert rig.port.credits == 0


@case
async def every_alignment_on_both_sides(dut):
    rig = await Rig.open(dut)
    for index, (pcie_lane, board_lane) in enumerate(itertools.product(range(8), repeat=2)):
        short, long = random.randint(1, 9), random.choice((8, 9, 25, 32))
        for at, dwords in ((0x100 * index, short), (0x100 * index + 0x60, long)):
            rig.read(at + 4 * pcie_lane, at + 4 * board_lane, dwords)
            rig.write(0x8000 + at + 4 * board_lane, 0x8000 + at + 4 * pcie_lane, dwords)
    await rig.check()


@case
async def at_zero_across_4_gib_and_at_the_top(dut):
    rig = await Rig.open(dut)
    dwords, top = 140, 1 << 64
    places = (0, GIB_4 - 4), (GIB_4 - 260, BOARD_BYTES - 4 * dwords), (top - 4 * dwords, 0)
    for pcie, board in places:
        rig.read(pcie, board, dwords)
    await rig.check()
    for (pcie, _), (_, board) in zip(places, places[1:] + places[:1], strict=True):
        rig.write(board, pcie, dwords)
    await rig.check()


@case
async def all_sizes_across_both_kinds_of_page(dut):
    rig = await Rig.open(dut)
    for code in range(6):
        rig.configure(max_payload=code, max_read_request=(code + 3) % 6)
        rig.root.split_on_all_rcb, rig.root.read_completion_boundary = code % 2 == 1, code > 2
        page, half = PAGE_BYTES * (code + 1), SPAN // 2
        pcie, board = (page - 4 * random.randint(1, 140) for _ in range(2))
        rig.read(pcie, board, 400)
        await rig.ended(rig.write(half + board, half + pcie, 400))
        await rig.until(lambda: dut.idle_o.value)
        for has_data, size in ((True, code), (False, (code + 3) % 6)):
            longest = max(tlp.length for tlp in rig.port.requests if tlp.has_data() == has_data)
            assert 4 * longest == min(SMALLEST_SIZE_BYTES << size, REQUEST_BYTES)
        await rig.check()


@case
async def the_reads_in_flight_fill_the_tags_or_the_hard_ips_buffer(dut):
    rig, limits = await Rig.open(dut), settings()
    rig.root.split_on_all_rcb = False
    for index, (code, extended) in enumerate(((0, 1), (0, 0), (2, 1))):
        size = SMALLEST_SIZE_BYTES << code
        most = min(
            limits["Tags"] if extended else min(limits["Tags"], SHORT_TAGS),
            limits["CompletionHeaders"] * 64 // size,
            limits["CompletionCredits"] * 16 // size,
        )
        rig.configure(max_read_request=code, extended_tags=extended)
        rig.port.holds, rig.port.most_reads = True, 0
        rig.read(0, 0x4000 * index, (most + 2) * size // 4)
        await rig.wait(40 + 5 * most)
        rig.port.holds = False
        await rig.check()
        assert rig.port.most_reads == most


@case
async def tables_arrive_in_order_before_their_status(dut):
    rig = await Rig.open(dut)
    rig.configure(max_read_request=0)
    for way, source, dwords in (
        (Direction.READ, GIB_4 - 0x100, 128),
        (Direction.WRITE, 0x220, 24),
        *((Direction.READ, 0x1000 + 4 * lane, random.randint(1, 8 - lane)) for lane in range(8)),
    ):
        rig.read(0x2000, 0x3000 + source % 0x400, 1)
        job = rig.submit(
            Direction.READ, source=source, destination=FIFO_ADDRESSES[way], dwords=dwords
        )
        await rig.ended(job)
        assert b"".join(rig.tables[way]) == bytes(rig.host.view(source, 4 * dwords)).ljust(
            4 * dwords + -4 * dwords % 32, b"\0"
        )
        rig.tables[way].clear()
    await rig.check()
    assert not any(rig.tables.values())


@case
async def immediate_writes_reports_and_reads_stay_behind_the_data(dut):
    rig = await Rig.open(dut)
    for index in range(4):
        at, value = GIB_4 - 0x804 + 0x400 * index, random.getrandbits(32) | 3
        rig.write(0x100 * index + 4, at, 100)
        data = value.to_bytes(4, "little")
        fields = {"source": 0xDEAD << 32 | value, "destination": at + 400, "dwords": index}
        await rig.ended(rig.submit(Direction.WRITE, at + 400, data, immediate=1, **fields))
        fence = rig.submit(Direction.READ, source=at + 400, destination=FIFO_ADDRESSES[0], dwords=1)
        await rig.report(at + 404, value)
        rig.host.view(at + 404, 4)[:] = data
        await rig.ended(fence)
        assert rig.tables[Direction.READ].pop()[:4] == data
        await rig.until(lambda: dut.idle_o.value)
        written = [tlp.address for tlp in rig.port.requests if tlp.has_data()]
        assert written == sorted(written)
    await rig.check()


@case
async def reports_cut_into_no_tlp_and_starve_none(dut):
    rig = await Rig.open(dut)
    jobs = rig.write(4, 0x1008, 600), rig.read(0x4004, 0x4010, 600)
    for at in itertools.count(0x8000, 4):
        await rig.report(at, at)
        rig.host.view(at, 4)[:] = at.to_bytes(4, "little")
        if all(job.ended for job in jobs):
            break
    await rig.check()


@case
async def a_read_ends_only_after_its_write_responses(dut):
    rig = await Rig.open(dut, unkind=False)
    rig.ram.write_if.b_channel.pause = True
    job = rig.read(0, 0, 8)
    await rig.wait(150)
    assert rig.ram.read(0, 32) == job.data
    assert job.ended is None
    assert not dut.idle_o.value
    rig.ram.write_if.b_channel.pause = False
    await rig.check()


@case
async def a_stalled_memory_or_link_loses_nothing(dut):
    rig = await Rig.open(dut, unkind=False)
    rig.configure(max_payload=0, max_read_request=0)
    responses = rig.ram.write_if.b_channel
    responses.queue_occupancy_limit, responses.pause = -1, True
    for index in range(110):
        rig.read(0x40 * index + 4, 0x40 * index + 8, 9)
    await rig.wait(600)
    responses.pause = False
    await rig.check()
    rig.ram.write_if.aw_channel.pause = True
    rig.ram.write_if.w_channel.queue_occupancy_limit = -1
    for index in range(8):
        rig.read(0x40 * index, 0x4000 + 0x40 * index, 1)
    await rig.wait(100)
    rig.ram.write_if.aw_channel.pause = False
    await rig.check()
    rig.port.stalls = 1
    rig.write(0x8004, 0x8000, 32 * 40)
    await rig.wait(300)
    rig.port.stalls = 0
    await rig.check()
    rig.port.stalls = 1  # Immediate writes take no slot, so they fill the FIFO of pieces.
    for at in range(0x9000, 0x9000 + 4 * 60, 4):
        fields = {"source": at, "destination": at, "dwords": 1, "immediate": 1}
        rig.submit(Direction.WRITE, at, at.to_bytes(4, "little"), **fields)
    await rig.wait(600)
    rig.port.stalls = 0
    await rig.check()


@case
async def bad_descriptors_are_refused_in_their_turn(dut):
    rig = await Rig.open(dut)
    refusals = (
        (DmaError.ZERO_LENGTH, 0x100, 0x100, 0),
        (DmaError.MISALIGNED, 0x102, 0x100, 8),
        (DmaError.MISALIGNED, 0x100, 0x101, 8),
        (DmaError.PAST_WINDOW, 0x100, -4, 8),
        (DmaError.PAST_WINDOW, 0x100, BOARD_BYTES - 28, 8),
        (DmaError.PAST_WINDOW, 0x100, 1 << 40, 8),
        (DmaError.UNSUPPORTED_REQUEST, (1 << 64) - 28, 0x100, 8),
    )
    jobs = []
    for index, (_, pcie, board, dwords) in enumerate(refusals):
        ends = pcie, rig.window + board
        for way in Direction:
            source, destination = ends[::-1] if way == Direction.WRITE else ends
            jobs.append(rig.submit(way, source=source, destination=destination, dwords=dwords))
        rig.read(0x2000, 0x2000 + 0x80 * index, 20)
        rig.write(0x4000, 0x4000 + 0x80 * index, 20)
    await rig.check(*jobs)
    assert [job.error for job in jobs] == [each[0] for each in refusals for _ in Direction]


@case
async def an_unsupported_request_or_a_completer_abort_ends_even_the_longest_read(dut):
    rig = await Rig.open(dut)
    rig.root.mem_address_space.register_region(AddressSpace(PAGE_BYTES), UNMAPPED + (1 << 30))
    for source, error in (
        (UNMAPPED, DmaError.UNSUPPORTED_REQUEST),
        (SPAN - 600, DmaError.UNSUPPORTED_REQUEST),
        (UNMAPPED + (1 << 30), DmaError.COMPLETER_ABORT),
    ):
        job = rig.read(source, 0x104, MAX_DWORDS)
        await next_descriptors_are_right(rig, job)
        assert job.error == error
        assert job.ended - job.taken < PROMPTLY


def _without_data(tlp, **fields):
    return altered(tlp, fmt_type=TlpType.CPL, data=b"", length=0, **fields)


BAD_COMPLETIONS = {
    "poisoned": lambda tlp: [altered(tlp, ep=True)],
    "damaged": lambda tlp: [altered(tlp, damaged=True)],
    "one of several dropped": lost,
    "repeated": lambda tlp: [tlp, altered(tlp)],
    "wrong address": lambda tlp: [altered(tlp, lower_address=tlp.lower_address ^ 4)],
    "wrong byte count": lambda tlp: [altered(tlp, byte_count=tlp.byte_count + 1024)],
    "claims to be the last": lambda tlp: [altered(tlp, byte_count=64, forged=True), tlp],
    "too long": lambda tlp: [altered(tlp, data=bytes(1024), length=256)],
    "too few beats": lambda tlp: [altered(tlp, data=bytes(32))],
    "too many beats": lambda tlp: [altered(tlp, data=bytes(96))],
    "no data": lambda tlp: [_without_data(tlp), tlp],
    "retry": lambda tlp: [_without_data(tlp, status=CplStatus.CRS)],
}


@case
async def a_bad_completion_fails_its_descriptor_and_is_never_stored(dut):
    rig = await Rig.open(dut)
    for index, (name, change) in enumerate(BAD_COMPLETIONS.items()):
        source = 0x800 * index
        on_completion(rig, source + 0x240, change)
        job = rig.read(source + 0x1C0, source + 4 * index, 200)
        after = rig.read(source, 0x8000 + source, 20)
        await rig.check(job)
        assert job.error == DmaError.BAD_COMPLETION, name
        assert after.ended - job.taken < PROMPTLY, name
    await next_descriptors_are_right(rig)


@case
async def an_unexpected_completion_is_dropped(dut):
    rig = await Rig.open(dut)
    rig.root.split_on_all_rcb = rig.port.reorders = False
    rig.port.stalls, seen = 0, []

    def with_strays(tlp):
        seen.append(tlp)
        return [altered(tlp, tag=tlp.tag + 128), tlp, altered(tlp, forged=True)]

    on_completion(rig, 0x100, with_strays)
    rig.read(0x100, 0x104, 8)
    await rig.check()
    before = rig.unexpected
    rig.port.deliver(altered(seen[0]))
    await rig.wait(10)
    assert before >= 1
    assert rig.unexpected == before + 1
    await next_descriptors_are_right(rig)


@case
async def a_dropped_completion_times_out_and_a_late_one_harms_nothing(dut):
    rig, timeout, late = await Rig.open(dut), settings()["TimeoutCycles"], []
    rig.configure(max_read_request=0, extended_tags=0)
    on_completion(rig, 0x1C0, lambda tlp: late.append(tlp) or [])
    job = rig.read(0x100, 0x104, 100)
    assert await rig.ended(job) == DmaError.COMPLETION_TIMEOUT
    assert timeout <= job.ended - job.taken <= 1.25 * timeout + settings()["Tags"] + 60

    # The late completion would fit any of these requests, if one had been given its tag.
    rig.port.holds = True
    rig.read(0x2000, 0x2000, 32 * 36)
    await rig.wait(timeout // 5)
    rig.port.deliver(late[0])
    rig.port.holds = False
    await rig.check(job)


@case
async def a_malformed_completion_is_not_believed_and_its_tag_stays_in_use(dut):
    """Both forgeries say that they end the request. The port refuses a second use of its tag."""
    rig, late = await Rig.open(dut, unkind=False), []
    rig.configure(max_read_request=0, extended_tags=0)

    def forged(tlp):
        late.append(tlp)
        malformed = altered(tlp, lower_address=tlp.lower_address ^ 4, forged=True)
        return [malformed, _without_data(tlp, status=CplStatus.UR, forged=True)]

    on_completion(rig, 0x100, forged)
    job = rig.read(0x100, 0x104, 8)
    assert await rig.ended(job) == DmaError.BAD_COMPLETION
    await rig.ended(rig.read(0x2000, 0x2000, 32 * (min(settings()["Tags"], SHORT_TAGS) + 1)))
    rig.port.deliver(late[0])
    await rig.check(job)


@case
async def the_tags_come_back_after_all_completions_were_lost(dut):
    rig, timeout = await Rig.open(dut, unkind=False), settings()["TimeoutCycles"]
    rig.port.tamper = lost
    job = rig.read(0, 0, MAX_DWORDS)
    assert await rig.ended(job) == DmaError.COMPLETION_TIMEOUT
    assert job.ended - job.taken <= 1.25 * timeout + PROMPTLY
    rig.port.tamper = unchanged
    after = rig.read(0x4000, 0x4000, 200)
    await rig.check(job)
    assert 2 * timeout <= after.ended - job.taken <= 2.25 * timeout + PROMPTLY


@case
async def an_error_of_board_memory_fails_its_descriptor(dut):
    rig = await Rig.open(dut)
    for bad in (0x1000, 0x1220, 0x1480):  # in the first beat, in between, and in the last
        rig.bad_board = range(bad, bad + 32)
        read = rig.read(0x4000 + bad, 0x1004, 290)
        await next_descriptors_are_right(rig, read)
        write = rig.write(0x1004, 0x8000, MAX_DWORDS)
        write.data = write.data[: max(bad - 0x1004, 0)]
        await next_descriptors_are_right(rig, write)
        assert read.error == write.error == DmaError.BOARD_MEMORY
        assert write.ended - write.taken < PROMPTLY


HALTS = {
    DmaError.BUS_MASTER_OFF: lambda rig, on: rig.configure(bus_master=not on),
    DmaError.CHANNEL_RESET: lambda rig, on: rig.configure(resetting=on),
    DmaError.MOVER_TIMEOUT: lambda rig, on: rig.dut.abort_i.set(3 * on),
}


@case
async def a_halt_at_any_time_ends_all_that_is_inside(dut):
    rig = await Rig.open(dut)
    rig.configure(max_payload=0, max_read_request=1)
    for (error, halt), lasts in itertools.product(HALTS.items(), (False, True)):
        jobs = [rig.read(4, 0x10, 0x1800), rig.write(0x8008, 0x800C, 0x1800)]
        jobs += [rig.read(0x7000, 0x7000, 9), rig.write(0xF000, 0xF000, 9)]
        await rig.wait(random.randint(5, 90))
        rig.port.holds = lasts  # The statuses must not wait for the completions.
        halt(rig, True)
        start = rig.cycle
        await rig.wait(2)
        if lasts:
            await rig.until(lambda: dut.idle_o.value)
            sent = len(rig.port.requests)
            jobs += [rig.read(0x7100, 0x7100, 9), rig.write(0xF100, 0xF100, 9)]
            if error != DmaError.MOVER_TIMEOUT:
                await rig.report(0xF200, 1)
            for job in jobs:
                await rig.ended(job)
            assert len(rig.port.requests) == sent
        halt(rig, False)
        rig.port.holds = False
        await rig.wait(4)
        await next_descriptors_are_right(rig, *jobs)
        assert {job.error for job in jobs} == {error}
        assert max(job.ended for job in jobs) - start < PROMPTLY


@case
async def an_abort_reaches_only_its_own_mover(dut):
    rig = await Rig.open(dut)
    for way in Direction:
        jobs = rig.read(0, 0x400 * way, 200), rig.write(0x8000, 0x8000 + 0x400 * way, 200)
        await rig.wait(10)
        dut.abort_i.value = 1 << way
        await rig.check(jobs[way])
        dut.abort_i.value = 0
        await rig.wait(2)


@case
async def after_a_reset_at_any_time_the_next_descriptors_are_right(dut):
    rig = await Rig.open(dut)
    for _ in range(4):
        jobs = rig.read(4, 0x10, 0x1000), rig.write(0x8008, 0x800C, 0x1000)
        await rig.wait(random.randint(5, 120))
        await rig.reset()
        await next_descriptors_are_right(rig, *jobs)


async def fraction_of_the_link(rig, direction, size, payload):
    """Move `size` bytes, and return the speed as a fraction of what Gen3 x8 allows."""
    move = rig.read if direction == Direction.READ else rig.write
    piece = min(size, 1 << 19)
    ends = (0, size + 4) if direction == Direction.READ else (4, size)
    jobs = [move(ends[0] + at, ends[1] + at, piece // 4) for at in range(0, size, piece)]
    await rig.ended(jobs[-1])
    await rig.until(lambda: rig.port.quiet and rig.dut.idle_o.value)
    seconds = (rig.cycle - jobs[0].taken) * PERIOD_PS * 1e-12
    await rig.check()
    return size / seconds / (GEN3_X8_BYTES_PER_SECOND * payload / (payload + TLP_OVERHEAD_BYTES))


@cocotb.test(timeout_time=10, timeout_unit="ms")
async def it_fills_a_gen3_x8_link(dut):
    """Put the board's end one dword off, so that each burst has one more beat than its TLP."""
    size = settings()["size"]
    rig = await Rig.open(dut, unkind=False, low_bytes=2 * size + PAGE_BYTES)
    for code, direction in itertools.product(settings()["payload_codes"], Direction):
        rig.configure(max_payload=code)
        payload = SMALLEST_SIZE_BYTES << code
        fraction = await fraction_of_the_link(rig, direction, size, payload)
        cocotb.log.info(f"{direction.name}, payloads of {payload} bytes: {fraction:.1%} of Gen3 x8")
        assert fraction >= 0.85


def test_movers(bench):
    bench.run("argot_movers_bench", PARAMETERS, size=1 << 15, payload_codes=[1])


@pytest.mark.simulators("icarus")
def test_movers_with_few_tags(bench):
    bench.run("argot_movers_bench", FEW_TAGS, only="in_flight|late|halt|malformed")
