"""argot_dual_clock_fifo and argot_reset_handshake: order, capacity, resets and stopped clocks."""

import itertools
import random

import cocotb
import pytest
from cocotb.triggers import RisingEdge, Timer, gather
from cocotb_bus.drivers import BitDriver

from argot_rtl.cosim.runner import settings
from tb.common.domain import Domain, unrelated_period
from tb.support.signals import StreamSource, hold_power_up_reset, pace

RATIOS = (0.2, 1, 4)


class Checker:
    """Watches both ends. An *epoch* is the words accepted between two resets of the input end.

    Between two of its own resets, the output end must give a prefix of one epoch. That epoch must
    be later than any that it has given from, and no word may have gone in before its last reset.
    """

    def __init__(self, dut):
        self.epochs = [[]]
        self.received = []
        """The words since the output end last came up."""
        self._dut = dut
        self._open = 0  # the first epoch that may still come out
        self._forbidden = set()
        cocotb.start_soon(self._watch_input())
        cocotb.start_soon(self._watch_output())

    async def _edges(self, end):
        """Yield `up` at each edge of one end, whose pointer must change by one bit at most."""
        up, pointer = self._dut[f"{end}_up_o"], self._dut[f"{end}_pointer_o"]
        edge, reset_n = RisingEdge(self._dut[f"{end}_clk_i"]), self._dut[f"{end}_rst_ni"]
        clear = self._dut[f"{end}_clear_o"]
        other_up = self._dut.out_up_o if end == "in" else self._dut.in_up_o
        before, was_reset = None, False
        while True:
            await edge
            assert not (clear.value and other_up.value), f"{end} clears while the other end is up"
            now = int(pointer.value) if up.value else None
            assert now is None or not was_reset, f"{end} is up in the cycle after its reset"
            assert None in (before, now) or (before ^ now).bit_count() <= 1
            before, was_reset = now, not reset_n.value
            yield now is not None

    async def _watch_input(self):
        dut = self._dut
        async for up in self._edges("in"):
            if dut.in_ready_o.value:
                assert up
                if dut.in_valid_i.value:
                    self.epochs[-1].append(int(dut.in_data_i.value))
            elif not up and self.epochs[-1]:
                self.epochs.append([])

    async def _watch_output(self):
        dut = self._dut
        async for up in self._edges("out"):
            if dut.out_valid_o.value:
                assert up
                if dut.out_ready_i.value:
                    self._receive(int(dut.out_data_o.value))
            elif not up:
                self.received = []
            if not dut.out_rst_ni.value:
                self._forbidden.update(*self.epochs[max(self._open - 1, 0) :])

    def _receive(self, word):
        assert word not in self._forbidden, f"word {word} went in before the output's reset"
        if not self.received:
            later = range(self._open, len(self.epochs))
            starts = [index for index in later if self.epochs[index][:1] == [word]]
            assert starts, f"word {word} starts no new epoch"
            self._open = starts[0] + 1
        self.received.append(word)
        assert self.received == self.epochs[self._open - 1][: len(self.received)]


class Rig:
    async def start(self, dut, ratio, idle="steady"):
        self.dut, self.words = dut, itertools.count(1)
        dut.out_ready_i.value = dut.out_busy_i.value = 0
        self.source = StreamSource(dut, "in", dut.in_clk_i, idle)
        self.input = Domain(dut.in_clk_i, dut.in_rst_ni)
        self.output = Domain(dut.out_clk_i, dut.out_rst_ni, unrelated_period(ratio))
        self.slower = max(self.input, self.output, key=lambda domain: domain.period_ps)
        await hold_power_up_reset(dut.in_clk_i, dut.out_clk_i)
        await gather(self.input.reset(), self.output.reset())
        self.checker = Checker(dut)
        await self.settle()
        return self

    def take(self, back_pressure="steady"):
        BitDriver(self.dut.out_ready_i, self.dut.out_clk_i, pace(back_pressure)).start()

    def offer(self, count):
        for _ in range(count):
            self.last = next(self.words)
            self.source.append(self.last)

    async def settle(self):
        """Wait until both ends have been up for longer than any reset takes to cross."""
        calm = 0
        while calm < 8:
            await self.slower.cycles(1)
            calm = calm + 1 if self.dut.in_up_o.value and self.dut.out_up_o.value else 0

    async def drain(self):
        """Wait for the last word offered. The checker has then seen its whole epoch."""
        await self.output.until(lambda: self.checker.received[-1:] == [self.last])


@cocotb.test(timeout_time=200, timeout_unit="us")
@cocotb.parametrize(
    ratio=RATIOS, paces=[("steady", "steady"), ("choppy", "bursty"), ("bursty", "choppy")]
)
async def words_keep_their_order(dut, ratio, paces):
    rig = await Rig().start(dut, ratio, idle=paces[0])
    rig.take(paces[1])
    rig.offer(50)
    await rig.drain()
    await rig.slower.cycles(10)
    assert rig.checker.received == list(range(1, 51))


@cocotb.test(timeout_time=200, timeout_unit="us")
async def it_is_full_at_the_same_level_after_every_wrap(dut):
    rig = await Rig().start(dut, 1)
    capacity = settings()["Depth"] + 1
    for _ in range(9):
        rig.offer(capacity + 2)
        await rig.slower.cycles(2 * capacity + 20)
        assert len(rig.checker.epochs[-1]) - len(rig.checker.received) == capacity
        await rig.output.cycles(1)
        dut.out_ready_i.value = 1
        await rig.drain()
        dut.out_ready_i.value = 0


@cocotb.test(timeout_time=500, timeout_unit="us")
@cocotb.parametrize(ratio=RATIOS)
async def resets_at_any_time_leave_no_stale_or_lost_word(dut, ratio):
    rig = await Rig().start(dut, ratio)
    rig.take("choppy")
    for _ in range(8):
        rig.offer(12)
        # The gaps are short, so that many resets fall inside the handshake of the one before.
        for _ in range(random.randint(1, 5)):
            await Timer(random.randint(1, 10 * rig.slower.period_ps), "ps")
            await random.choice([rig.input, rig.output]).reset(random.choice([1, 1, 4]))
        await rig.settle()
        rig.offer(3)
        await rig.drain()


@cocotb.test(timeout_time=500, timeout_unit="us")
@cocotb.parametrize(ratio=[0.4, 2.5])
async def a_second_reset_may_fall_in_any_cycle_of_a_handshake(dut, ratio):
    rig = await Rig().start(dut, ratio)
    rig.take()
    for gap in range(16):
        rig.offer(4)
        await rig.slower.reset()
        await rig.slower.cycles(gap)
        await rig.slower.reset()
        await rig.settle()
        rig.offer(1)
        await rig.drain()


@cocotb.test(timeout_time=100, timeout_unit="us")
@cocotb.parametrize(stopped=["input", "output"])
async def a_reset_waits_for_a_stopped_clock(dut, stopped):
    rig = await Rig().start(dut, 1)
    asleep, awake = (rig.input, rig.output) if stopped == "input" else (rig.output, rig.input)
    rig.offer(2)
    await rig.slower.cycles(12)
    await asleep.stop()
    await awake.reset()
    await awake.cycles(40)
    assert not (dut.out_up_o if stopped == "input" else dut.in_up_o).value
    asleep.resume()
    await rig.settle()
    rig.take()
    rig.offer(3)
    await rig.drain()
    assert rig.checker.received == [3, 4, 5]


@cocotb.test(timeout_time=100, timeout_unit="us")
async def a_stopped_clock_loses_nothing(dut):
    rig = await Rig().start(dut, 1)
    rig.take()
    rig.offer(60)
    for domain in (rig.input, rig.output) * 2:
        await domain.cycles(random.randint(2, 8))
        await domain.stop()
        await Timer(30 * domain.period_ps, "ps")
        domain.resume()
    await rig.drain()
    assert rig.checker.received == list(range(1, 61))


@cocotb.test(timeout_time=100, timeout_unit="us")
@cocotb.parametrize(cause=["busy", "reset"])
async def a_busy_end_or_a_held_reset_keeps_both_down(dut, cause):
    rig = await Rig().start(dut, 1)
    dut.out_busy_i.value = cause == "busy"
    reset = cocotb.start_soon(rig.input.reset(1 if cause == "busy" else 70))
    await rig.slower.cycles(10)
    for _ in range(40):
        await rig.slower.cycles(1)
        assert not dut.in_up_o.value
        assert not dut.out_up_o.value
    dut.out_busy_i.value = 0
    await reset
    await rig.settle()


@pytest.mark.parametrize("depth", [2, 8, pytest.param(128, marks=pytest.mark.signoff)])
def test_dual_clock_fifo(bench, depth):
    bench.run("argot_dual_clock_fifo_bench", {"Depth": depth})
