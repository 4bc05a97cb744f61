"""argot_hmatrix_operands: any segments, in the whole vector RAM, behind a long pipeline."""

import random
from collections import deque

import cocotb
import pytest
from cocotb.triggers import RisingEdge

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.kernels.hmatrix import SEGMENT, TILE
from tb.support.signals import StreamSource, start
from tb.support.stimulus import any_size

MOST_STRIPS_IN_THE_PIPELINE = 6


def program(words, x):
    """Yield each strip's segments, its operands, and the coefficients that it gives."""
    ram = list(x)
    while True:
        to_y = random.random() < 0.15 or len(ram) + TILE > words
        known, height, segments, operands = len(ram if to_y else x), random.randint(1, TILE), [], []
        count = random.choice([1, 1, 1, 2, 5])
        for number in range(count):
            length = min(any_size(random.choice([3, 3, 8])), known, SEGMENT.largest("more") + 1)
            address = random.choice([known - length, random.randint(0, known - length)])
            fields = {"to_y": to_y, "last": number == count - 1, "height": height}
            segments.append(SEGMENT.pack(address=address, more=length - 1, **fields))
            operands += ram[address : address + length]
        coefficients = [] if to_y else [random.getrandbits(32) for _ in range(height)]
        ram = list(x) if to_y else ram + coefficients
        yield segments, operands + [0] * (-len(operands) % TILE), height, coefficients


async def pipeline(dut, strips):
    """Give each strip's results, long after its operands were taken."""
    while True:
        await RisingEdge(dut.clk_i)
        dut.coefficient_valid_i.value = dut.strip_ends_i.value = dut.y_valid_i.value = 0
        if strips and random.random() < (0.5 if len(strips) > 3 else 0.01):
            for number, value in enumerate(strips[0], 1):
                dut.coefficient_data_i.value, dut.coefficient_valid_i.value = value, 1
                dut.strip_ends_i.value = number == len(strips[0])
                if number < len(strips[0]):
                    await RisingEdge(dut.clk_i)
            dut.y_valid_i.value = not strips.popleft()


@cocotb.test(timeout_time=2, timeout_unit="ms")
@cocotb.parametrize(share=[0.1, 0.8])
async def every_tile_has_its_segments_operands_and_zeros_after_them(dut, share):
    words, in_flight = settings()["VectorWords"], deque()
    x = [random.getrandbits(32) for _ in range(int(share * words) + random.randrange(TILE))]
    dut.x_words_i.value, dut.operand_ready_i.value = len(x), 0
    dut.coefficient_valid_i.value = dut.strip_ends_i.value = dut.y_valid_i.value = 0
    source = StreamSource(dut, "word", dut.clk_i)
    await start(dut)
    cocotb.start_soon(pipeline(dut, in_flight))
    strips = [each for each, _ in zip(program(words, x), range(60), strict=False)]
    for word in x + [word for segments, *_ in strips for word in segments]:
        source.append(word)
    for _, operands, height, coefficients in strips:
        eagerness = random.choice([1, 1, 0.4])
        for number, operand in enumerate(operands, 1):
            while True:
                has_room = len(in_flight) < MOST_STRIPS_IN_THE_PIPELINE - 1
                dut.operand_ready_i.value = ready = has_room and random.random() < eagerness
                await RisingEdge(dut.clk_i)
                if ready and dut.operand_valid_o.value:
                    break
            assert dut.operand_data_o.value == operand
            if number % TILE == 0:
                tile = {"to_y": not coefficients, "last": number == len(operands), "height": height}
                # A tile has the high fields of a segment.
                assert dut.operand_tile_o.value == SEGMENT.pack(**tile) >> SEGMENT.span("height")[0]
        in_flight.append(coefficients)


@pytest.mark.signoff("verilator")
def test_operands(bench):
    bench.run("argot_hmatrix_operands", {"VectorWords": 512})
