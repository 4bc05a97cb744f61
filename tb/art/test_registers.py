"""argot_registers: the whole address map, the commands, and the lock while a job runs."""

import random

import cocotb
import pytest
from cocotb.triggers import RisingEdge

from argot_rtl.host.driver import read_register, write_register
from argot_rtl.spec import registers
from argot_rtl.spec.configs import Config
from argot_rtl.spec.registers import COMMAND, COUNTS, JOB, REGISTERS, STATUS
from tb.support.control import ControlPort
from tb.support.parameters import setting
from tb.support.signals import reset, start

CONFIG = Config(pes=(3, 4, 5), side=16, bands=setting("Bands", 2), ports=4)


async def begin(dut):
    dut.busy_i.value = dut.done_i.value = dut.error_i.value = dut.dma_error_i.value = 0
    dut.counts_i.value = dut.settling_i.value = dut.links_i.value = 0
    port = ControlPort(dut, dut.clk_i)
    await start(dut)
    return port


async def commands_given(dut, port, **bits):
    """Write the command register, and count the pulses of start and staged, and of acknowledge."""
    writing = cocotb.start_soon(write_register(port, "command", COMMAND.pack(**bits)))
    starts = acknowledgements = 0
    for _ in range(5):
        await RisingEdge(dut.clk_i)
        starts += int(dut.start_o.value) + int(dut.staged_o.value)
        acknowledgements += int(dut.acknowledge_o.value)
    await writing
    return starts, acknowledgements


@cocotb.test(timeout_time=100, timeout_unit="us")
async def the_map_after_reset_and_after_writing_noise_everywhere(dut):
    port = await begin(dut)
    offsets = range(0, 2**registers.PACKAGE.register_address_width, 4)
    counts = random.getrandbits(COUNTS.width)
    status = {name: random.getrandbits(8) for name in ("error", "dma_error")}
    status |= {"done": 1, "settling": 1}
    dut.counts_i.value = counts
    dut.links_i.value = links = random.getrandbits(32)
    for name, value in status.items():
        dut[f"{name}_i"].value = value
    values = {
        "identity": 0x41524754,
        "version": 0x00010000,
        "array": 0x050403,
        "pe": CONFIG.bands << 8 | 0x10,
        "status": STATUS.pack(**status),
        "links": links,
        "features": 0x104,
        **COUNTS.unpack(counts),
    }
    for name in REGISTERS:
        assert await read_register(port, name) == values.get(name, 0), name

    noise = {offset: random.getrandbits(32) for offset in offsets}
    for offset in random.sample(offsets, len(offsets)):
        await port.write(offset, noise[offset])
    expected = dict.fromkeys(offsets, 0)
    for name, register in REGISTERS.items():
        words = CONFIG.bands if name == "background" else register.words
        mine = range(register.offset, register.offset + 4 * words, 4)
        if register.access == "rw":
            values[name] = sum(noise[offset] << 32 * i for i, offset in enumerate(mine))
        for i, offset in enumerate(mine):
            expected[offset] = values.get(name, 0) >> 32 * i & 0xFFFF_FFFF
    assert {offset: await port.read(offset) for offset in offsets} == expected
    assert JOB.unpack(int(dut.job_o.value)).items() <= values.items()
    assert int(dut.background_o.value) == values["background"]


@cocotb.test(timeout_time=100, timeout_unit="us")
async def every_bit_of_every_register_can_be_either_value(dut):
    port, words = await begin(dut), {"background": CONFIG.bands, "links": 1}
    words |= {field.name: field.width // 32 for field in (*JOB.fields, *COUNTS.fields)}
    values = {name: random.getrandbits(32 * count) for name, count in words.items()}
    for _ in range(2):
        values = {name: value ^ 2 ** (32 * words[name]) - 1 for name, value in values.items()}
        await RisingEdge(dut.clk_i)
        dut.links_i.value = values["links"]
        dut.counts_i.value = COUNTS.pack(**{each.name: values[each.name] for each in COUNTS.fields})
        for name in (each for each in values if REGISTERS[each].access == "rw"):
            await write_register(port, name, values[name])
        assert {name: await read_register(port, name) for name in values} == values
        assert JOB.unpack(int(dut.job_o.value)).items() <= values.items()
        assert dut.background_o.value == values["background"]


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_command_bit_gives_one_pulse(dut):
    port = await begin(dut)
    assert await commands_given(dut, port, start=1) == (1, 0)
    assert await commands_given(dut, port, start=1, staged=1) == (2, 0)
    assert await commands_given(dut, port, acknowledge=1) == (0, 1)
    assert await commands_given(dut, port, reserved=COMMAND.largest("reserved")) == (0, 0)


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_start_names_its_own_layout(dut):
    port = await begin(dut)
    for ragged in 1, 0, 1:
        dut.busy_i.value = 0
        await commands_given(dut, port, start=1, ragged=ragged)
        await commands_given(dut, port, acknowledge=1, ragged=1 - ragged)
        dut.busy_i.value = 1
        await commands_given(dut, port, start=1, ragged=1 - ragged)
        assert dut.ragged_o.value == ragged


@cocotb.test(timeout_time=10, timeout_unit="us")
@cocotb.parametrize(name=["command", "mesh_z", "background"])
async def a_running_job_is_left_alone(dut, name):
    port = await begin(dut)
    dut.busy_i.value = 1
    assert await commands_given(dut, port, acknowledge=1) == (0, 1)
    assert await read_register(port, "status") == STATUS.pack(busy=1)
    if name == "command":
        assert await commands_given(dut, port, start=1) == (0, 0)
    else:
        await write_register(port, name, 1)
    assert await read_register(port, "status") == STATUS.pack(busy=1, refused=1)
    assert int(dut.job_o.value) == int(dut.background_o.value) == 0

    await RisingEdge(dut.clk_i)
    dut.busy_i.value = 0
    assert await commands_given(dut, port, start=1) == (1, 0)
    assert await read_register(port, "status") == 0


@cocotb.test(timeout_time=20, timeout_unit="us")
async def each_word_of_the_settings_is_refused_alone_and_no_other_word_is(dut):
    port = await begin(dut)
    for name, register in REGISTERS.items():
        for word in range(register.words if name != "command" else 0):
            await commands_given(dut, port, start=1)
            dut.busy_i.value = 1
            await port.write(register.offset + 4 * word, 2**32 - 1)
            held = register.access == "rw" and (name != "background" or word < CONFIG.bands)
            status = await read_register(port, "status")
            assert status == STATUS.pack(busy=1, refused=held), (name, word)
            assert int(dut.job_o.value) == int(dut.background_o.value) == 0
            await RisingEdge(dut.clk_i)
            dut.busy_i.value = 0


@cocotb.test(timeout_time=10, timeout_unit="us")
async def a_reset_beats_a_write(dut):
    port = await begin(dut)
    for name in "mesh_x", "background":
        writing = cocotb.start_soon(write_register(port, name, 1))
        await RisingEdge(dut.control_write_i)
        await reset(dut.clk_i, dut.rst_ni, cycles=1)
        await writing
        assert await read_register(port, name) == 0


def test_registers(bench):
    bench.run("argot_registers", CONFIG.parameters)


@pytest.mark.signoff
@pytest.mark.simulators("icarus")
@pytest.mark.parametrize("bands", [1, 16])
def test_registers_with_the_fewest_and_the_most_bands(bench, bands):
    bench.run("argot_registers", CONFIG.parameters | {"Bands": bands}, only="noise|alone")
