"""argot_mover_descriptors with the largest window: each check at its limit, and the first error."""

import random
from collections import deque

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec import dma
from argot_rtl.spec.dma import DESCRIPTOR, MOVER_STATUS, Direction, DmaError
from argot_rtl.spec.memory import ADDRESS_WIDTH
from argot_rtl.spec.pcie import MOVER_TRANSFER, MoverTarget
from tb.support.stimulus import any_size
from tb.support.wires import Wires

BASE, WINDOW = 0x5A00_0080_0000_1000, 2**ADDRESS_WIDTH
TABLES = {
    dma.FIFO_ADDRESSES[Direction.READ]: MoverTarget.READ_TABLE,
    dma.FIFO_ADDRESSES[Direction.WRITE]: MoverTarget.WRITE_TABLE,
}


def near_the_end(start, size, length):
    """Return an address that is usually allowed, and often only just or just not."""
    offset = random.choice(
        [size - length, size - length + 4, *(random.randrange(0, size, 4) for _ in range(4))]
    )
    return (start + offset) % 2**64 ^ (random.random() < 0.1) << random.randrange(64)


def a_descriptor(reads):
    """Return a descriptor, and the transfer that it must become."""
    fields = DESCRIPTOR.unpack(random.getrandbits(DESCRIPTOR.width))
    dwords = fields["dwords"] = any_size(DESCRIPTOR.span("dwords")[1]) - 1
    pcie, board = near_the_end(0, 2**64, 4 * dwords), near_the_end(BASE, WINDOW, 4 * dwords)
    board = random.choice([*TABLES, *[board] * 8])
    fields["source"], fields["destination"] = (pcie, board) if reads else (board, pcie)
    fields["immediate"], offset = random.random() < 0.2, (board - BASE) % 2**64
    target = TABLES.get(board, MoverTarget.BOARD) if reads else MoverTarget.BOARD
    if fields["immediate"] and not reads:
        target, dwords, board, offset = MoverTarget.IMMEDIATE, 1, 0, board % 2**32 * 4
    checks = {
        DmaError.ZERO_LENGTH: dwords == 0,
        DmaError.MISALIGNED: (pcie | board) % 4,
        DmaError.PAST_WINDOW: target == MoverTarget.BOARD and offset + 4 * dwords > WINDOW,
        DmaError.UNSUPPORTED_REQUEST: pcie + 4 * dwords > 2**64,
    }
    error = next((error for error, fails in checks.items() if fails), DmaError.NONE)
    place = {
        "pcie_dword": pcie // 4,
        "board_dword": offset % WINDOW // 4 * (target not in TABLES.values()),
    }
    transfer = MOVER_TRANSFER.pack(
        id=fields["id"], target=target, error=error, dwords=dwords * (not error), **place
    )
    return DESCRIPTOR.pack(**fields), transfer


class Mover:
    """The controller in front of the module, and the rest of the mover behind it."""

    def __init__(self):
        self.transfers, self.moving, self.may_send, self.slow = deque(), 0, False, False
        self.halt = self.first_error = self.status = self.finished = self.passed = 0

    def stimulus(self):
        descriptor, self.offered = a_descriptor(settings()["Direction"] == Direction.READ)
        self.slow ^= random.random() < 0.003
        calm = {name: random.random() < 0.002 for name in ("abort_i", "resetting_i")}
        return calm | {
            "rst_ni": 1,
            "bus_master_i": random.random() > 0.002,
            "descriptor_data_i": descriptor,
            "descriptor_valid_i": self.may_send and random.random() < 0.8,
            "ended_valid_i": self.moving > 0 and not self.slow,
            "ended_error_i": random.randrange(16) * (random.random() < 0.4),
        }

    def rules(self, w):
        idle = not (self.transfers or self.moving)
        w["idle_o"], w["halt_o"] = idle, self.halt
        w["status_valid_o"], w["status_data_o"] = self.finished, self.status
        w["transfer_valid_o"] = None if self.transfers else 0
        w["transfer_data_o"] = self.transfers[0] if w["transfer_valid_o"] else None
        w["descriptor_ready_o"] = 0 if w.before("halt_o") and not w.before("idle_o") else None

        self.may_send, self.finished = (
            w["descriptor_ready_o"],
            w["ended_valid_i"] & w["ended_last_i"],
        )
        error = self.first_error or w["ended_error_i"] or self.halt
        if self.finished:
            self.status = MOVER_STATUS.pack(id=w["ended_id_i"], done=not error, error=error)
        if w["ended_valid_i"]:
            self.first_error = error * (not self.finished)
        if idle or not self.halt:
            causes = w["resetting_i"], not w["bus_master_i"], w["abort_i"], True
            errors = DmaError.CHANNEL_RESET, DmaError.BUS_MASTER_OFF, DmaError.MOVER_TIMEOUT, 0
            self.halt = errors[causes.index(True)]
        if w["transfer_valid_o"] and w["transfer_ready_i"]:
            self.transfers.popleft()
            self.moving, self.passed = self.moving + 1, self.passed + 1
        self.moving -= self.finished
        self.transfers.extend([self.offered] * w["descriptor_valid_i"])


@cocotb.test(timeout_time=20, timeout_unit="us")
async def each_descriptor_is_checked_and_ends_with_its_first_error(dut):
    mover = Mover()
    await Wires(dut, hollow=False).check(mover.rules, mover.stimulus, cycles=4000)
    assert mover.passed > 200


@pytest.mark.signoff("verilator")
@pytest.mark.parametrize("direction", [0, 1])
def test_mover_descriptors(bench, direction):
    window = {"WindowBase": f"64'h{BASE:X}", "WindowBytes": f"64'h{WINDOW:X}"}
    bench.run("argot_mover_descriptors", window | {"Direction": direction})
