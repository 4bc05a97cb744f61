"""argot_memory_crossbar: each master sees one memory that answers in order, through all ports."""

import cocotb
import pytest
from cocotb.triggers import ClockCycles, RisingEdge

from argot_rtl.spec.memory import BEAT_BYTES, MAX_BURST
from tb.memory.clients import Client, run_clients
from tb.memory.rig import TIMINGS, start_with_memory
from tb.support.parameters import setting
from tb.support.stimulus import packed

CLIENTS, URGENT = setting("Clients", 4), setting("Urgent", 2)


@cocotb.test(timeout_time=200, timeout_unit="us")
@cocotb.parametrize(timing=list(TIMINGS))
async def each_client_gets_its_own_answers_in_order(dut, timing):
    dut.client_read_i.value = dut.client_write_i.value = 0
    space = await start_with_memory(dut, timing)
    starts, commands = (n * 15 % 16 << 36 for n in range(CLIENTS)), setting("commands", 70)
    clients = [Client(space, start, 4 * MAX_BURST, commands) for start in starts]
    await run_clients(dut, clients)
    while dut.busy_o.value:
        await RisingEdge(dut.clk_i)
    await ClockCycles(dut.clk_i, 400)
    for client in clients:
        written = space.read(client.base, len(client.beats) * BEAT_BYTES)
        assert int.from_bytes(written, "little") == packed(client.beats, 8 * BEAT_BYTES)


@cocotb.test(timeout_time=200, timeout_unit="us")
async def short_reads_of_one_port_fill_its_record_of_them(dut):
    dut.client_read_i.value = dut.client_write_i.value = 0
    space = await start_with_memory(dut, "distant")
    await run_clients(dut, [Client(space, n << 30, MAX_BURST, 40, 1) for n in range(CLIENTS)])


@cocotb.test(timeout_time=10, timeout_unit="us")
async def the_urgent_clients_come_first_and_each_kind_takes_turns(dut):
    dut.client_read_i.value = dut.client_write_i.value = dut.client_address_i.value = 0
    space = await start_with_memory(dut, "instant")
    space.map("shared", 0, BEAT_BYTES)
    dut.client_burstcount_i.value = packed([1] * CLIENTS, len(dut.client_burstcount_i) // CLIENTS)
    left, served = [3] * CLIENTS, []
    while any(left):
        dut.client_read_i.value = packed(map(bool, left), 1)
        await RisingEdge(dut.clk_i)
        for n in range(CLIENTS):
            if not int(dut.client_waitrequest_o.value) >> n & 1:
                left[n] -= 1
                served.append(n)
    assert served == [*range(URGENT)] * 3 + [*range(URGENT, CLIENTS)] * 3


def test_crossbar(bench):
    bench.run("argot_memory_crossbar", {"Clients": CLIENTS, "Urgent": URGENT, "Ports": 4})


@pytest.mark.signoff
@pytest.mark.simulators("icarus")
@pytest.mark.parametrize(("clients", "urgent", "ports"), [(5, 4, 1), (9, 7, 2)])
def test_crossbar_as_shipped(bench, clients, urgent, ports):
    parameters = {"Clients": clients, "Urgent": urgent, "Ports": ports}
    bench.run("argot_memory_crossbar", parameters, only="erratic|turns", commands=12)
