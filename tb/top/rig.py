"""What the benches of argot_top and argot_node have in common."""

import math
import random

import cocotb
from cocotb.triggers import ReadOnly

from argot_rtl.spec.configs import Config
from tb.support.signals import numpy_rng
from tb.support.stimulus import random_problem

CONFIG = Config(pes=(1, 1, 1), side=4, bands=1)


def a_problem(bands=1, blocks=(1, 1, 1)):
    """Return a problem whose mesh has this many blocks. The last ones are usually not full."""
    shape = [CONFIG.side * count - random.randrange(CONFIG.side) for count in blocks]
    return random_problem(numpy_rng(), bands, shape, nside=1)


async def never_unknown(output):
    """Fail if an output is X, which only Icarus shows. A glitch within a time step is allowed."""
    while cocotb.SIM_NAME != "Verilator":
        if not output.value.is_resolvable:
            await ReadOnly()
            assert output.value.is_resolvable, f"{output._name} is {output.value}"
        await output.value_change


def watch_outputs(dut):
    for output in (each for each in dut if each._name.endswith("_o")):
        cocotb.start_soon(never_unknown(output))


def stage_vacuum(accelerator, blocks=(1, 1, 1)):
    job = accelerator.stage(a_problem(blocks=blocks).geometry)
    accelerator.board.gpu.write(job["gpu_cells"], bytes(math.prod(blocks) * CONFIG.block_bytes))
    return job
