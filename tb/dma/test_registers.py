"""argot_dma_registers against the manual's register map, with an access in nearly every cycle."""

import random

import cocotb
import pytest

from argot_rtl.spec import dma
from argot_rtl.spec.dma import DWORD_BYTES, TABLE_BATCH, TABLE_ENTRIES, TABLE_FAULTS
from tb.dma.draws import error_code
from tb.support.draws import chance, near_miss, resets
from tb.support.wires import Wires

BASE, FIFO, LAST_PTR, SIZE, CONTROL, FAULTS, STATE = (each.offset for each in dma.REGISTERS)
WRITABLE = {
    BASE: -dma.TABLE_ENTRY_BYTES,
    BASE + DWORD_BYTES: -1,
    FIFO: -1,
    FIFO + DWORD_BYTES: -1,
    SIZE: TABLE_ENTRIES - 1,
    CONTROL: 1,
}
"""The dwords that simply keep what is written, each with the mask of the bits that it has."""
ADDRESSES = *WRITABLE, SIZE, *(FAULTS, STATE) * 3, *(LAST_PTR,) * 7
FAILED = TABLE_FAULTS.pack(transfer_failed=1)


class Registers:
    def __init__(self):
        self.awake, self.seen = resets(calm=1200, restless=800, gap=12), 0
        self.reset()

    def reset(self):
        self.dwords = dict.fromkeys(WRITABLE, 0) | {
            each.offset: each.reset for each in dma.REGISTERS
        }
        self.next_id, self.rewind, self.error = 0, False, 0

    def stimulus(self):
        """Most indices lie at an end of the range that LAST_PTR may take, or one bit from there."""
        address, data = random.choice(ADDRESSES), random.getrandbits(32)
        if address in (LAST_PTR, SIZE) and chance(0.95):
            ends = self.next_id, self.dwords[SIZE]
            index = random.choice([*ends, *ends, ends[0] - 1, ends[1] + 1, data, data])
            data = near_miss(near_miss(index % TABLE_ENTRIES, 7, 0.3), 32, 0.35)
        return {
            "rst_ni": next(self.awake),
            "address_i": near_miss(address, 8, 0.25),
            "write_i": chance(0.75),
            "writedata_i": data,
            "batch_ready_i": chance(0.85),
            "stray_write_i": chance(0.05),
            "failure_i": error_code(0.1),
        }

    def rules(self, w):
        dwords, address, data = self.dwords, w["address_i"], w["writedata_i"]
        written = address if w["write_i"] else None
        asks = written == LAST_PTR and self.next_id <= data <= dwords[SIZE]
        dwords[STATE] = dma.TABLE_STATE.pack(error=self.error, busy=w["busy_i"])
        w["readdata_o"], w["report_all_o"] = dwords.get(address, 0), dwords[CONTROL]
        for port, low in ("table_base_o", BASE), ("fifo_address_o", FIFO):
            w[port] = dwords[low] | dwords[low + DWORD_BYTES] << 32
        w["batch_valid_o"] = asks
        w["batch_data_o"] = TABLE_BATCH.pack(
            first=self.next_id, last=data % TABLE_ENTRIES, rewind=self.rewind or not self.next_id
        )

        kept = dwords[FAULTS] & ~(data if written == FAULTS else 0)
        dwords[FAULTS] = kept | TABLE_FAULTS.pack(
            bad_last_ptr=written == LAST_PTR and not asks,
            overrun=asks and not w["batch_ready_i"],
            stray_write=w["stray_write_i"],
            transfer_failed=w["failure_i"] != 0,
        )
        self.error = self.error if kept & FAILED else w["failure_i"]
        self.seen |= dwords[FAULTS]
        if written in WRITABLE:
            dwords[written] = data & WRITABLE[written]
            self.rewind |= written == FIFO
        elif asks and w["batch_ready_i"]:
            dwords[LAST_PTR], self.next_id, self.rewind = data, data + 1, False
        if self.next_id > dwords[SIZE]:
            self.next_id = 0
        if not w["rst_ni"]:
            self.reset()


@cocotb.test(timeout_time=20, timeout_unit="us")
async def every_access_does_what_the_map_says_and_nothing_else(dut):
    registers = Registers()
    await Wires(dut, hollow=False).check(registers.rules, registers.stimulus, cycles=5000)
    assert registers.seen == 2**TABLE_FAULTS.width - 1


@pytest.mark.rules
def test_registers(bench):
    bench.run("argot_dma_registers")
