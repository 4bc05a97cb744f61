"""argot_axi_memory: order, alignment, rate, errors and resets."""

import random

import cocotb
from cocotb.simtime import get_sim_time
from cocotb.triggers import gather

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.axi import NARROW_BYTES, PAGE_BYTES, AxiResp
from argot_rtl.spec.memory import BEAT_BYTES, MAX_BURST
from tb.axi.kernel import BLOCK_BYTES
from tb.axi.rig import KERNEL_BLOCKS, MEMORIES, MOVERS_RANGE, TOP, Rig, case

LATENCY = 24
"""Of the steady memory, in cycles. The bridge's 32 reads cover it even with bursts of one beat."""
STEADY = {"latency": (LATENCY, LATENCY), "stall": 0}
SCRATCH = 0x33_0000_0000


async def cycles_of(domain, work):
    start = get_sim_time("ps")
    await work
    return (get_sim_time("ps") - start) / domain.period_ps


@case
@cocotb.parametrize(memory=list(MEMORIES))
async def the_kernels_commands_keep_their_order_beside_the_movers(dut, memory):
    rig = await Rig().start(dut, memory, ratio=random.choice([0.6, 1.25]))
    rig.make_choppy(rig.movers)
    rig.kernel.pause = 0.1
    rig.kernel.work(KERNEL_BLOCKS, 60)
    await gather(rig.copy_at_random(4), rig.check_the_kernel())
    assert rig.kernel.errors == 0


@case
async def a_read_back_is_a_fence_for_all_earlier_writes(dut):
    rig = await Rig().start(dut)
    for _ in range(6):
        rig.kernel.write(KERNEL_BLOCKS[0], 2)
        rig.kernel.read(KERNEL_BLOCKS[1], 1)
        await rig.kernel.finish()
        assert rig.memory.idle


@case
async def the_unkind_memory_does_reorder_a_master_that_does_not_wait(dut):
    rig = await Rig().start(dut)
    for _ in range(5):  # One round seldom lacks either kind.
        writes = (rig.movers.write(SCRATCH, bytes(64)) for _ in range(20))
        await gather(*writes, *(rig.movers.read(SCRATCH, 64) for _ in range(20)))
        if rig.memory.seen["read"] and rig.memory.seen["write"]:
            break
    assert rig.memory.seen["read"] > 0
    assert rig.memory.seen["write"] > 0


@case
async def the_movers_bursts_may_start_and_end_in_either_half_of_a_beat(dut):
    rig = await Rig().start(dut, "AxiRam")
    rig.memory.write(TOP - 2 * PAGE_BYTES, random.randbytes(2 * PAGE_BYTES))
    for offset in 0, 28, 32, 60:
        for size in 4, 32, 68:
            await rig.copy(TOP - PAGE_BYTES - BEAT_BYTES + offset, size)
    await rig.copy(MOVERS_RANGE.start + NARROW_BYTES, 2 * PAGE_BYTES - NARROW_BYTES)


@case
async def every_bit_of_a_movers_address_reaches_the_memory(dut):
    rig = await Rig().start(dut, "AxiRam")
    for _ in range(16):
        await rig.copy(random.randrange(PAGE_BYTES, TOP - PAGE_BYTES, 4), 40)


@case
@cocotb.parametrize(beats=[1, MAX_BURST])
async def the_kernel_moves_a_beat_in_every_cycle(dut, beats):
    rig = await Rig().start(dut, **STEADY)
    total, size = 192, beats * BEAT_BYTES
    addresses = range(SCRATCH, SCRATCH + total * BEAT_BYTES, size)
    for command in rig.kernel.write, rig.kernel.read:
        for address in addresses:
            command(address, beats)
        assert await cycles_of(rig.core, rig.kernel.finish()) <= total + LATENCY + 12
        await rig.core.until(lambda: rig.memory.idle)


@case
async def reads_between_writes_do_not_slow_the_kernel(dut):
    rig = await Rig().start(dut, **STEADY)
    for block in range(12):
        rig.kernel.write(SCRATCH + block * BLOCK_BYTES, MAX_BURST)
        rig.kernel.read(SCRATCH + block * BLOCK_BYTES, MAX_BURST)
    commands = 12 * (MAX_BURST + 1)
    assert await cycles_of(rig.core, rig.kernel.finish()) <= commands + 2 * LATENCY + MAX_BURST + 12


@case
async def the_movers_move_a_beat_each_way_in_every_cycle(dut):
    rig = await Rig().start(dut, **STEADY)
    await rig.copy(SCRATCH, 4)
    rig.movers.write_if.max_burst_len = rig.movers.read_if.max_burst_len = 4
    beats = 512
    writing = rig.movers.write(SCRATCH, bytes(beats * NARROW_BYTES))
    reading = rig.movers.read(2 * SCRATCH, beats * NARROW_BYTES)
    assert await cycles_of(rig.pcie, gather(writing, reading)) <= beats + 3 * LATENCY


@case
@cocotb.parametrize(stalled=["w_channel", "b_channel", "r_channel", "stopped_clock"])
async def stalled_movers_do_not_hold_up_the_kernel(dut, stalled):
    rig = await Rig().start(dut, latency=(2, 8))
    size = 3 * PAGE_BYTES if stalled == "r_channel" else 40 * NARROW_BYTES
    rig.movers.write_if.max_burst_len = 1 if stalled == "b_channel" else 256
    if stalled == "r_channel":
        work, channel = rig.movers.read(SCRATCH, size), rig.movers.read_if.r_channel
    else:
        work, channel = rig.copy(SCRATCH, size), getattr(rig.movers.write_if, stalled, None)
    task = cocotb.start_soon(work)
    await rig.pcie.until(lambda: dut.movers_wready.value or dut.movers_arready.value)
    await rig.pcie.cycles(5)
    if channel is None:
        await rig.pcie.stop()
    else:
        channel.pause = True
    await rig.core.cycles(100)
    await rig.check_the_kernel(4)
    assert not task.done()
    if channel is None:
        rig.pcie.resume()
    else:
        channel.pause = False
    await task


@case
async def the_memorys_errors_reach_the_client_that_caused_them(dut):
    rig = await Rig().start(dut, latency=(2, 8))
    rig.memory.faulty = range(SCRATCH, SCRATCH + BEAT_BYTES)
    assert (await rig.movers.write(SCRATCH, bytes(8))).resp == AxiResp.SLVERR
    assert (await rig.movers.read(SCRATCH, 8)).resp == AxiResp.SLVERR
    assert rig.kernel.errors == 0
    for errors, command in enumerate([rig.kernel.read, rig.kernel.write], start=1):
        command(SCRATCH, 1)
        await rig.check_the_kernel(0)
        assert rig.kernel.errors == errors
    await rig.copy_at_random(1)


@case
async def a_kernel_reset_in_mid_burst_spares_the_movers(dut):
    rig = await Rig().start(dut, latency=(2, 30))
    rig.kernel.pause = 0.2
    movers = cocotb.start_soon(rig.copy_at_random(6))
    for _ in range(6):
        rig.kernel.read(SCRATCH, MAX_BURST)
        rig.kernel.write(KERNEL_BLOCKS[0], MAX_BURST)
        await rig.core.cycles(random.randint(1, 24))
        await rig.core.reset(random.choice([1, 1, 5]))
        await rig.core.cycles(1)
        await rig.check_the_kernel(2)
    await movers
    assert rig.memory.idle


@case
async def a_burst_that_a_reset_cuts_short_writes_nothing_else(dut):
    rig = await Rig().start(dut, **STEADY)
    old = random.randbytes(BLOCK_BYTES)
    rig.memory.write(SCRATCH, old)
    rig.kernel.write(SCRATCH, MAX_BURST)
    await rig.core.until(lambda: dut.memory_wvalid.value)
    await rig.core.reset()
    await rig.core.until(lambda: rig.memory.idle)
    new, now = rig.kernel.expected.read(SCRATCH, BLOCK_BYTES), rig.memory.read(SCRATCH, BLOCK_BYTES)
    assert now in [new[:cut] + old[cut:] for cut in range(BEAT_BYTES, BLOCK_BYTES // 2, BEAT_BYTES)]


@case
async def a_pcie_reset_in_mid_burst_spares_the_kernel(dut):
    rig = await Rig().start(dut, ratio=random.choice([0.6, 2]), latency=(2, 30))
    for _ in range(5):
        rig.kernel.work(KERNEL_BLOCKS, 8)
        rig.movers.write_if.max_burst_len = random.choice([3, 24])
        rig.movers.init_write(SCRATCH, bytes(2048))
        rig.movers.init_read(SCRATCH, 2048)
        await rig.pcie.cycles(random.randint(10, 70))
        await rig.pcie.reset()
        await rig.pcie.cycles(1)
        await rig.copy_at_random(1, longest=100)
    await rig.check_the_kernel()
    assert rig.memory.idle


@case
async def a_memory_reset_fails_the_movers_bursts_and_hangs_nothing(dut):
    rig = await Rig().start(dut, latency=(20, 30))
    await rig.copy(SCRATCH, 4)
    rig.make_choppy(rig.movers)
    rig.movers.write_if.max_burst_len = rig.movers.read_if.max_burst_len = 9
    for _ in range(3):
        work = gather(rig.movers.write(SCRATCH, bytes(1536)), rig.movers.read(SCRATCH, 1536))
        task = cocotb.start_soon(work)
        await rig.pcie.cycles(random.randint(10, 50))
        await rig.reset_memory()
        assert [answer.resp for answer in await task] == [AxiResp.SLVERR] * 2
        await gather(rig.copy_at_random(1, longest=100), rig.check_the_kernel(2))


@case
async def a_memory_reset_that_is_held_fails_new_bursts_after_the_timeout(dut):
    rig = await Rig().start(dut)
    await rig.copy(SCRATCH, 4)
    timeout = settings()["Timeout"]
    held = cocotb.start_soon(rig.reset_memory(2 * timeout))
    await rig.pcie.cycles(10)
    write = cocotb.start_soon(rig.movers.write(SCRATCH, bytes(100)))
    assert timeout - 10 <= await cycles_of(rig.pcie, write) <= timeout + 10
    answer = await rig.movers.read(SCRATCH, 100)
    assert (write.result().resp, answer.resp) == (AxiResp.SLVERR, AxiResp.SLVERR)
    assert not held.done()
    await held
    await rig.core.cycles(20)
    await rig.copy_at_random(1)
