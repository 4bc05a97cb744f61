"""argot_kernel_registers, with an access in every cycle."""

import random

import cocotb
import pytest

from argot_rtl.spec.shell import CONTROL, CONTROL_ADDRESS_WIDTH
from tb.support.case_lists import neighbours
from tb.support.draws import chance
from tb.support.wires import Wires

REQUEST, RESPONSE = CONTROL.layouts
IDENTITY, VERSION, READOUTS, SETTINGS = 0xA5C3_0F96, 0x5A3C_F069, 3, 5
COMMAND_AT, READOUTS_AT, SETTINGS_AT = 0x10, 0x14, 0x20


def access(address, read=1, write=1, **others):
    request = REQUEST.pack(
        address=address, read=read, write=write, writedata=random.getrandbits(32)
    )
    return {"control_i": request, "rst_ni": 1, **others}


def accesses():
    """Try every address that differs from a register's in a bit, and then the registers alone."""
    words = range(0, SETTINGS_AT + 4 * SETTINGS + 4, 4)
    every_bit = {"readouts_i": 2 ** (32 * READOUTS) - 1, "locked_i": 0}
    yield from (access(word, **every_bit) for word in words)
    for word in words:
        yield from (access(each, **every_bit) for each in neighbours(word, CONTROL_ADDRESS_WIDTH))
    while True:
        yield access(random.choice(words), chance(0.7), chance(0.7), rst_ni=chance(0.98))


def rules(w):
    now, last = REQUEST.unpack(w["control_i"]), REQUEST.unpack(w.before("control_i"))
    w["command_o"] = now["writedata"] * (now["write"] and now["address"] == COMMAND_AT)
    readable, awake = {0: IDENTITY, 4: VERSION}, w.before("rst_ni")
    for index in range(READOUTS):
        readable[READOUTS_AT + 4 * index] = w.before(w("readouts_i").part(index, READOUTS))
    for index in range(SETTINGS):
        word, address = w("settings_o").part(index, SETTINGS), SETTINGS_AT + 4 * index
        readable[address] = w.before(word)
        written = last["write"] and last["address"] == address and not w.before("locked_i")
        w[word] = awake * (last["writedata"] if written else w.before(word))
    kept = RESPONSE.unpack(w.before("control_o"))["readdata"]
    data = readable.get(last["address"], 0) if last["read"] else kept
    w["control_o"] = awake * RESPONSE.pack(readdata=data, readdatavalid=last["read"])


@cocotb.test(timeout_time=5, timeout_unit="us")
async def every_access_reaches_its_own_register_and_no_other(dut):
    await Wires(dut).check(rules, accesses().__next__, cycles=1500)


@pytest.mark.simulators("icarus")
def test_kernel_registers(bench):
    names = {"Identity": f"32'h{IDENTITY:X}", "Version": f"32'h{VERSION:X}"}
    widths = {"ReadoutsWidth": 32 * READOUTS, "SettingsWidth": 32 * SETTINGS}
    bench.run("argot_kernel_registers", names | widths)
