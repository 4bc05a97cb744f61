"""`tb.support.pins` agrees with cocotb's own `value`, whose private interface it calls."""

import random

import cocotb
import pytest
from cocotb.triggers import ReadWrite, Timer

from argot_rtl.cosim.design import Design
from tb.support.pins import read, read_known, read_part, write_now
from tb.support.runner import SIMULATORS, Simulation

WIDTH = 96


@cocotb.test(timeout_time=1, timeout_unit="us")
async def values_and_their_parts_are_cocotbs(dut):
    port = dut.in_data_i
    for value in 0, True, 2**WIDTH - 1, random.getrandbits(WIDTH), -2:
        await ReadWrite()
        write_now(port, WIDTH, value)
        await Timer(1, "ns")
        assert read(port) == read_known(port) == int(port.value) == value % 2**WIDTH
        for part in range(3):
            assert read_part(port, part, 32) == port.value[32 * part + 31 : 32 * part]

    with pytest.raises(ValueError, match="out of range"):
        write_now(port, WIDTH, 2**WIDTH)
    for part in -1, 3:
        with pytest.raises(IndexError, match=f"in_data_i has no part {part}"):
            read_part(port, part, 32)


@cocotb.test(timeout_time=1, timeout_unit="us")
async def only_read_known_accepts_an_unknown_bit(dut):
    port = dut.in_data_i
    port.value = "1XZ".zfill(WIDTH)
    await Timer(1, "ns")
    assert (read_known(port), read_part(port, 2)) == (0b100, 1)
    for attempt in lambda: read(port), lambda: read_part(port, 0), lambda: read_part(port, 1):
        with pytest.raises(ValueError, match="invalid literal"):
            attempt()


@pytest.mark.parametrize("name", SIMULATORS)
def test_pins(name, tmp_path):
    design = Design("argot_channel", {"Width": WIDTH, "Depth": 2})
    only = None if name == "icarus" else "values_and"  # Verilator has no unknown bits.
    outcomes = Simulation(design, name, 1).run(__name__, tmp_path / "run", only)
    assert [each.failure for each in outcomes] == [None] * (1 if only else 2)
