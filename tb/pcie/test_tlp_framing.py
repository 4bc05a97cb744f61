"""argot_tlp_pack and argot_tlp_unpack: packets of every length, with both lengths of header."""

import random

import cocotb
import pytest
from cocotb.triggers import RisingEdge

from tb.support.signals import start
from tb.support.stimulus import any_size, packed

LANES = 8
LENGTHS = [
    *range(2 * LANES + 2),
    *(2**bit + extra for bit in range(5, 10) for extra in (0, 5)),
    1024,
]


def noise(count):
    return [random.getrandbits(32) for _ in range(count)]


def in_beats(dwords):
    return [dwords[first : first + LANES] for first in range(0, max(len(dwords), 1), LANES)]


def packets():
    cases = [(long, length) for long in (0, 1) for length in LENGTHS]
    cases += [(random.getrandbits(1), any_size(4) - 1) for _ in range(60)]
    for long, length in random.sample(cases, len(cases)):
        yield noise(3 + long), noise(length)


def padded(dwords):
    return packed(dwords + noise(LANES - len(dwords)), 32)


async def exchange(dut, inputs, outputs, chance):
    """Offer beats, and expect others, whose data is a list of dwords. Return the cycles taken."""
    dut.valid_i.value = dut.ready_i.value = 0
    await start(dut)
    offered, cycles = False, 0
    while inputs or outputs:
        if not offered:
            offered = bool(inputs) and random.random() < chance
            for name in inputs[0] if inputs else ():
                dut[f"{name}_i"].value = (
                    inputs[0][name] if offered else random.getrandbits(len(dut[f"{name}_i"]))
                )
        dut.valid_i.value, dut.ready_i.value = offered, random.random() < chance
        await RisingEdge(dut.clk_i)
        cycles += 1
        if offered and dut.ready_o.value:
            offered = not inputs.pop(0)
        if dut.valid_o.value and dut.ready_i.value:
            expected = outputs.pop(0)
            dwords = expected.pop("data")
            assert int(dut.data_o.value) % 2 ** (32 * len(dwords)) == packed(dwords, 32)
            assert {name: int(dut[f"{name}_o"].value) for name in expected} == expected
    return cycles


def ends(number, beats):
    return {"first": number == 0, "last": number == len(beats) - 1}


@cocotb.test(timeout_time=500, timeout_unit="us")
@cocotb.parametrize(chance=[1, 0.6])
async def a_header_is_put_in_front(dut, chance):
    inputs, outputs = [], []
    for header, payload in packets():
        same = {
            "header": padded(header) % 2**128,
            "long_header": len(header) - 3,
            "dwords": len(payload),
        }
        for number, beat in enumerate(beats := in_beats(payload)):
            inputs.append(same | {"data": padded(beat), "last": number == len(beats) - 1})
        for number, beat in enumerate(beats := in_beats(header + payload)):
            zeros = [0] * (LANES - len(beat))
            outputs.append(
                {"data": beat + zeros, "keep": 2 ** len(beat) - 1, **ends(number, beats)}
            )
    beats = len(outputs)
    assert await exchange(dut, inputs, outputs, chance) <= beats + 1 or chance < 1


@cocotb.test(timeout_time=500, timeout_unit="us")
@cocotb.parametrize(chance=[1, 0.6])
async def a_header_is_taken_off(dut, chance):
    inputs, outputs = [], []
    for header, payload in packets():
        name, whole = random.getrandbits(len(dut.header_i)), in_beats(header + payload)
        damaged = [random.random() < 0.2 for _ in whole]
        for number, beat in enumerate(whole):
            own = {"header": name, "long_header": len(header) - 3, "dwords": len(payload)}
            own = {
                key: random.getrandbits(len(dut[f"{key}_i"])) if number else own[key] for key in own
            }
            last = number == len(whole) - 1
            inputs.append(own | {"data": padded(beat), "damaged": damaged[number], "last": last})
        for number, beat in enumerate(beats := in_beats(payload)):
            flags = {"damaged": any(damaged[number : number + 2]), **ends(number, beats)}
            outputs.append({"data": beat, "header": name, **flags})
    beats = len(inputs)
    assert await exchange(dut, inputs, outputs, chance) <= beats + 2 or chance < 1


@pytest.mark.signoff("verilator")
def test_pack(bench):
    bench.run("argot_tlp_pack", only="in_front")


@pytest.mark.signoff("verilator")
def test_unpack(bench):
    bench.run("argot_tlp_unpack", {"Width": 131}, only="taken_off")
