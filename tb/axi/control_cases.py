"""argot_axi_control: each access reaches its register once, and is always answered."""

import random

import cocotb
from cocotb.triggers import gather

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.axi import AxiResp
from tb.axi.memory_cases import cycles_of
from tb.axi.rig import Rig, case

HIGH = 0xFC0
"""The bench's sixteen registers repeat up to the highest address."""


async def check_a_register(rig, address=HIGH):
    data = random.randbytes(4)
    assert (await rig.lite.write(address, data)).resp == AxiResp.OKAY
    answer = await rig.lite.read(address, 4)
    assert (answer.resp, answer.data) == (AxiResp.OKAY, data)
    return data


@case
@cocotb.parametrize(ratio=[0.4, 2.5])
async def each_access_reaches_its_register_once(dut, ratio):
    rig = await Rig().start(dut, ratio=ratio)
    rig.make_choppy(rig.lite)
    await gather(*(check_a_register(rig, HIGH + 4 * index) for index in range(10, 16)))
    assert (dut.accesses_o.value, dut.last_address_o.value) == (12, 0xFFC)


@case
async def every_bit_of_an_address_reaches_the_registers(dut):
    rig = await Rig().start(dut, ratio=0.4)
    for bit in range(2, len(dut.last_address_o)):
        for address in 1 << bit, 0xFFC ^ 1 << bit:
            await rig.lite.write(address, bytes(4))
            assert dut.last_address_o.value == address
            await rig.lite.write(address ^ 0xFFC, bytes(4))
            await rig.lite.read(address, 4)
            assert dut.last_address_o.value == address


@case
async def a_write_of_part_of_a_word_is_refused(dut):
    rig = await Rig().start(dut)
    data = await check_a_register(rig)
    assert (await rig.lite.write(HIGH + 1, bytes(3))).resp == AxiResp.SLVERR
    assert (await rig.lite.read(HIGH, 4)).data == data


@case
async def a_kernel_reset_in_any_cycle_of_a_read_gives_its_data_or_an_error(dut):
    rig = await Rig().start(dut)
    data, seen = await check_a_register(rig), set()
    for delay in range(12):
        await rig.core.cycles(24)
        read = cocotb.start_soon(rig.lite.read(HIGH, 4))
        await rig.core.cycles(delay)
        await rig.core.reset()
        assert await cycles_of(rig.pcie, read) < 60
        seen.add((read.result().resp, read.result().data))
    assert seen == {(AxiResp.OKAY, data), (AxiResp.SLVERR, bytes(4))}


@case
@cocotb.parametrize(cause=["reset", "clock"])
async def without_the_kernel_an_access_fails_after_the_timeout(dut, cause):
    rig = await Rig().start(dut)
    await check_a_register(rig, HIGH + 4)
    if cause == "clock":
        await rig.core.stop()
    else:
        dut.rst_kernel_ni.value = 0
    await rig.pcie.cycles(10)
    for access in rig.lite.read(HIGH + 4, 4), rig.lite.write(HIGH, bytes(4)):
        task = cocotb.start_soon(access)
        assert 0 < await cycles_of(rig.pcie, task) - settings()["Timeout"] < 8
        assert task.result().resp == AxiResp.SLVERR
    if cause == "clock":
        rig.core.resume()
    dut.rst_kernel_ni.value = 1
    await check_a_register(rig)


@case
async def no_answer_from_before_a_pcie_reset_is_given_after_it(dut):
    rig = await Rig().start(dut, ratio=2.5)
    data = await check_a_register(rig)
    await check_a_register(rig, HIGH + 4)
    for delay in range(2, 20, 4):
        rig.lite.init_read(HIGH + 4, 4)
        await rig.pcie.cycles(delay)
        await rig.pcie.reset()
        await rig.pcie.cycles(1)
        assert (await rig.lite.read(HIGH, 4)).data == data
