"""argot_mover_buffer: any lanes of a beat go to any position of any slot."""

import random
from collections import deque

import cocotb
import pytest

from tb.support.wires import Wires

LANES = 8


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_row_has_the_dwords_that_were_last_written_to_it(dut):
    dwords, recent, row = {}, deque([(0, 0)], 20), [None] * LANES
    slot_dwords, settling = 2 ** len(dut.write_position_i), {}

    def aim_at_written_rows():
        slot, position = random.choice(recent)
        return {"read_slot_i": slot, "read_row_i": position // LANES}

    def rules(w):
        nonlocal row, settling
        for lane, value in enumerate(row):
            w[w("read_data_o").part(lane, LANES)] = value
        if w["read_i"]:
            places = [(w["read_slot_i"], LANES * w["read_row_i"] + lane) for lane in range(LANES)]
            row = [None if each in settling else dwords.get(each) for each in places]
        dwords.update(settling)
        settling = {
            (w["write_slot_i"], (w["write_position_i"] + lane) % slot_dwords): w[data]
            for lane in range(LANES)
            if w[w("write_lanes_i")[lane]]
            for data in [w("write_data_i").part(lane, LANES)]
        }
        recent.extend(list(settling)[:: LANES // 2])

    await Wires(dut, hollow=False).check(rules, aim_at_written_rows, cycles=2000)


@pytest.mark.signoff("verilator")
def test_mover_buffer(bench):
    bench.run("argot_mover_buffer", {"Slots": 32})
