"""A driver for units that take operands in every cycle and have a fixed latency."""

from cocotb.triggers import RisingEdge

from tb.support.pins import read
from tb.support.signals import start_clock


async def feed(dut, inputs, rows, outputs, latency):
    """Drive one row of `inputs` per cycle, and return the row of `outputs` for each."""
    start_clock(dut.clk_i)
    edge = RisingEdge(dut.clk_i)
    results = []
    for cycle, row in enumerate(rows + rows[:1] * latency):
        for port, value in zip(inputs, row, strict=True):
            port.value = value
        await edge
        if cycle >= latency:
            results.append(tuple(read(port) for port in outputs))
    return results
