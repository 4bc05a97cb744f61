"""argot_mover_descriptors: each check at its limit, the halts, and a descriptor's first error."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec import dma
from argot_rtl.spec.dma import DESCRIPTOR, MOVER_STATUS, Direction, DmaError
from argot_rtl.spec.memory import ADDRESS_WIDTH
from argot_rtl.spec.pcie import MOVER_TRANSFER, MoverTarget
from tb.pcie.rules import Fifo, an_error, random_fields, shuffled_for_ever
from tb.support.draws import chance, one_bit, resets
from tb.support.stimulus import any_size
from tb.support.wires import Wires

LENGTH_WIDTH, MOST_OPEN = DESCRIPTOR.span("dwords")[1], 2**9 + 2
CALM = {"rst_ni": 1, "abort_i": 0, "resetting_i": 0, "bus_master_i": 1, "transfer_ready_i": 1}
TABLES = {
    dma.FIFO_ADDRESSES[Direction.READ]: MoverTarget.READ_TABLE,
    dma.FIFO_ADDRESSES[Direction.WRITE]: MoverTarget.WRITE_TABLE,
}


def window():
    return settings()["base"], settings()["size"]


def reads():
    return settings()["Direction"] == Direction.READ


def descriptor(dwords=None, pcie=None, board=None, immediate=None):
    """Return a descriptor. What is not given is random, and passes the checks."""
    base, size = window()
    if dwords is None:
        dwords = any_size(LENGTH_WIDTH)
    if pcie is None:
        pcie = random.randrange(0, 2**64 - 4 * dwords, 4)
    if board is None:
        board = base + random.randrange(0, size - 4 * dwords, 4)
    if immediate is None:
        immediate = reads() and chance(0.5)  # The read mover ignores it.
    ends = (pcie % 2**64, board % 2**64)[:: 1 if reads() else -1]
    fields = {"source": ends[0], "destination": ends[1], "dwords": dwords, "immediate": immediate}
    return DESCRIPTOR.pack(**random_fields(DESCRIPTOR, **fields))


def hard_descriptors():
    """Yield descriptors that only just pass or fail each check, often by a single bit."""
    base, size = window()
    for bit in range(LENGTH_WIDTH):
        for dwords in 1 << bit, random.randrange(1, 2**LENGTH_WIDTH):
            for excess in 0, 4:
                yield descriptor(dwords, pcie=excess - 4 * dwords)
                yield descriptor(dwords, board=base + size + excess - 4 * dwords)
        dwords = random.randrange(1 << bit, 2**LENGTH_WIDTH)
        yield descriptor(dwords, board=base + size + (4 << bit) - 4 * dwords)
    for bit in range(64):
        yield descriptor(2, pcie=2**64 - 4 ^ 1 << bit)
        yield descriptor(board=base + (1 << bit) + 4 * any_size(8) * (bit > 32))
        yield descriptor(1, board=base + size - 4 + (1 << bit))
        if reads():
            yield from (descriptor(board=table ^ 1 << bit) for table in TABLES)
        else:
            dwords, pcie = any_size(LENGTH_WIDTH) - 1, random.choice([None, -4, one_bit(3)])
            yield descriptor(dwords, pcie, random.getrandbits(64), immediate=True)
    for _ in range(6):
        yield from (descriptor(board=table) for table in TABLES)
        yield descriptor(0, board=random.choice([None, base + 1, base - 4]))
        yield descriptor(2, pcie=-4, board=random.choice([base + one_bit(2), base - 4]))
        yield descriptor(pcie=4 * any_size(40) + one_bit(2), board=base + size)


def transfer_of(word):
    """Return the transfer that a descriptor must become."""
    fields, (base, size) = DESCRIPTOR.unpack(word), window()
    pcie, board = (fields["source"], fields["destination"])[:: 1 if reads() else -1]
    dwords, offset = fields["dwords"], (board - base) % 2**64
    target = TABLES.get(board, MoverTarget.BOARD) if reads() else MoverTarget.BOARD
    if fields["immediate"] and not reads():
        target, dwords, board, offset = MoverTarget.IMMEDIATE, 1, 0, board % 2**32 * 4
    checks = {
        DmaError.ZERO_LENGTH: dwords == 0,
        DmaError.MISALIGNED: (pcie | board) % 4,
        DmaError.PAST_WINDOW: target == MoverTarget.BOARD and offset + 4 * dwords > size,
        DmaError.UNSUPPORTED_REQUEST: pcie + 4 * dwords > 2**64,
    }
    error = next((error for error, fails in checks.items() if fails), DmaError.NONE)
    offset = 0 if target in TABLES.values() else offset % 2**ADDRESS_WIDTH
    place = {"pcie_dword": pcie // 4, "board_dword": offset // 4}
    return MOVER_TRANSFER.pack(
        id=fields["id"], target=target, error=error, dwords=dwords * (not error), **place
    )


class Mover:
    """The module. A descriptor is checked for two cycles at the head of its FIFO, then offered."""

    def __init__(self):
        self.descriptors, self.passed = shuffled_for_ever(hard_descriptors), 0
        self.reset()

    def reset(self):
        self.waiting, self.checking, self.transfer, self.offered = Fifo(), False, None, False
        self.ready = self.may_send = self.finished = False
        self.open = self.moving = self.halt = self.first_error = self.status = 0

    def controller(self, eagerness):
        """Return the inputs of the descriptor port, which has a ready latency of 1."""
        if self.may_send and chance(eagerness):
            return {"descriptor_valid_i": 1, "descriptor_data_i": next(self.descriptors)}
        return {"descriptor_valid_i": 0}

    def rules(self, w):
        if not w.before("rst_ni"):
            self.reset()
        w["idle_o"], w["halt_o"], w["descriptor_ready_o"] = not self.open, self.halt, self.ready
        w["status_valid_o"], w["status_data_o"] = self.finished, self.status
        w["transfer_valid_o"], w["transfer_data_o"] = self.offered, self.transfer

        halts = self.halt and self.open
        self.may_send, self.ready = self.ready, len(self.waiting.words) <= 1 and not halts
        self.check(w)
        self.end(w)
        if not halts:
            causes = w["resetting_i"], not w["bus_master_i"], w["abort_i"], True
            errors = DmaError.CHANNEL_RESET, DmaError.BUS_MASTER_OFF, DmaError.MOVER_TIMEOUT, 0
            self.halt = errors[causes.index(True)]

    def check(self, w):
        checked, head = self.checking, self.waiting.head
        self.waiting.step(w["descriptor_data_i"] if w["descriptor_valid_i"] else None, checked)
        self.checking = head is not None and not (checked or self.offered)
        if checked:
            self.transfer, self.offered = transfer_of(head), True
        elif self.offered and w["transfer_ready_i"]:
            self.offered, self.moving, self.passed = False, self.moving + 1, self.passed + 1

    def end(self, w):
        self.finished = w["ended_valid_i"] and w["ended_last_i"]
        error = self.first_error or w["ended_error_i"] or self.halt
        if self.finished:
            self.status = MOVER_STATUS.pack(id=w["ended_id_i"], done=not error, error=error)
        if w["ended_valid_i"]:
            self.first_error = error * (not self.finished)
        self.moving -= self.finished
        self.open += w["descriptor_valid_i"] - self.finished


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_descriptor_is_checked_however_many_are_open(dut):
    mover = Mover()

    def stimulus():
        ending = mover.passed >= MOST_OPEN
        ends = {"ended_valid_i": ending and mover.moving > 0, "ended_last_i": 1}
        return CALM | ends | mover.controller(not ending)

    await Wires(dut, hollow=False).check(mover.rules, stimulus, cycles=4 * MOST_OPEN + 30)
    assert mover.passed >= max(MOST_OPEN, len(list(hard_descriptors())))
    assert not mover.open


@cocotb.test(timeout_time=20, timeout_unit="us")
async def it_is_idle_again_whichever_bit_of_its_count_was_the_highest(dut):
    """Stop just inside each range, as a count right through it hides faults that cancel."""
    peaks = [2**bit + 2 * random.randrange(2) for bit in range(1, MOST_OPEN.bit_length() - 1)]
    mover, filling, cycles = Mover(), True, 4 * sum(peaks) + 20 * len(peaks)

    def stimulus():
        nonlocal filling
        if filling and mover.open == peaks[-1]:
            filling = False
            peaks.pop()
        filling = filling or bool(peaks and not mover.open)
        ends = {"ended_valid_i": not filling and mover.moving > 0, "ended_last_i": 1}
        return CALM | ends | mover.controller(filling)

    await Wires(dut, hollow=False).check(mover.rules, stimulus, cycles=cycles)
    assert not peaks
    assert not mover.open


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_descriptor_ends_with_its_first_error_or_with_the_halt(dut):
    mover, awake = Mover(), resets(250, 100, gap=10)

    def stimulus():
        upset = chance(0.06)
        causes = {name: upset and chance(0.5) for name in ("abort_i", "resetting_i")}
        return (causes | mover.controller(0.6)) | {
            "rst_ni": next(awake),
            "bus_master_i": not (upset and chance(0.5)),
            "ended_valid_i": mover.moving > 0 and chance(0.8),
            "ended_last_i": chance(0.4),
            "ended_error_i": an_error(0.3),
        }

    await Wires(dut, hollow=False).check(mover.rules, stimulus, cycles=1400)
    assert mover.passed > 50


def run(bench, direction, base, size):
    parameters = {"WindowBase": f"64'h{base:X}", "WindowBytes": f"64'h{size:X}"}
    bench.run(
        "argot_mover_descriptors", parameters | {"Direction": direction}, base=base, size=size
    )


@pytest.mark.signoff("verilator")
@pytest.mark.parametrize("direction", [0, 1])
def test_mover_descriptors(bench, direction):
    run(bench, direction, 0x5A00_0080_0000_1000, 2**ADDRESS_WIDTH)


@pytest.mark.rules
def test_mover_descriptors_with_the_default_window(bench):
    run(bench, 0, dma.BOARD_BASE, dma.BOARD_BYTES)
