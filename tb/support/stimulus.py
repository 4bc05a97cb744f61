"""Random meshes and passes, and how they are packed into the words of the RTL's ports."""

import itertools
import random

import numpy as np
from cocotb.triggers import RisingEdge

from argot_rtl.art.directions import OCTANT_ORDER, SIDE_AXES
from argot_rtl.art.scaling import prepare
from argot_rtl.host.layout import float_bits
from argot_rtl.spec.configs import Config
from tb.support.pins import read

ALL_WALLS = 0b111111


def config_of(parameters):
    """Return the configuration that a module's parameters describe. A lone PE has no array."""
    pes = tuple(parameters.get(f"Pes{axis}", 1) for axis in "XYZ")
    significand, ports = parameters.get("Significand", 24), parameters.get("MemoryPorts", 1)
    return Config(pes, parameters["Side"], parameters["Bands"], significand, ports)


def random_fields(rng, shape):
    """Return depths from thin to opaque and sources over six decades, with zeros in both."""
    decades = np.where(
        rng.random(shape) < 0.9, rng.uniform(-3, 0.3, shape), rng.uniform(-8, 4, shape)
    )
    depth = 10**decades * (rng.random(shape) < 0.9)
    source = 10 ** rng.uniform(-6, 0, shape) * (rng.random(shape) < 0.8)
    return depth, source


def random_problem(rng, bands, shape, nside):
    depth, source = random_fields(rng, (bands, *shape))
    return prepare(depth, source, nside=nside, background=rng.random(bands))[0]


def passes_of(octant, axis, weight, layers, walls=ALL_WALLS, bank=0):
    """Yield the fields of each pass of a direction, given each layer's (length, exit) pairs."""
    for layer, segments in enumerate(layers):
        entry = axis
        for length, exit_axis in segments:
            yield {
                "length": int(float_bits(length)),
                "weight": int(float_bits(weight)),
                "octant": int(octant),
                "axis": int(axis),
                "entry": int(entry),
                "exit": exit_axis,
                "walls": walls,
                "bank": bank,
                "layer": layer,
            }
            entry = exit_axis


def table_passes(table, direction, config, steps, ragged=False, **rest):
    """Yield a direction's passes for the block that lies `steps` from the upstream corner."""
    axis = int(table.axis[direction])
    parts, pes, first = config.parts(table.shape[axis], axis, ragged), config.pes[axis], 0
    if table.octant[direction] >> axis & 1:  # the padding comes first
        parts, first = parts[::-1], table.shape[axis] - pes * sum(parts)
    part, first = parts[steps[axis]], first + pes * sum(parts[: steps[axis]])
    segments = [
        table.segments(direction, layer) if 0 <= layer < table.shape[axis] else [(0.0, axis)]
        for layer in range(first, first + pes * part)
    ]
    for each in passes_of(table.octant[direction], axis, table.weight[direction], segments, **rest):
        pe, layer = divmod(each["layer"], part)
        yield each | {"layer": pe * config.side + layer}


def random_passes(side):
    """Return a PE's passes for every octant and dominant axis, in any order, with any patterns."""

    def random_layer(axis):
        exits = [*random.sample(SIDE_AXES[axis], random.randint(0, 2)), axis]
        return [(random.choice([0, 2.5, *(random.uniform(0, 1.7),) * 6]), each) for each in exits]

    directions = list(itertools.product(range(8), range(3)))
    random.shuffle(directions)
    return [
        each
        for octant, axis in directions
        for each in passes_of(octant, axis, random.uniform(-1, 3), map(random_layer, [axis] * side))
    ]


def visits_of(blocks):
    """Yield (octant, steps, block, walls) in the order of the paper's Algorithm 1."""
    for octant in OCTANT_ORDER:
        for steps in itertools.product(*map(range, blocks)):
            block = tuple(
                count - 1 - step if octant >> axis & 1 else step
                for axis, (step, count) in enumerate(zip(steps, blocks, strict=True))
            )
            ends = [block[face // 2] == face % 2 * (blocks[face // 2] - 1) for face in range(6)]
            yield octant, steps, block, sum(end << face for face, end in enumerate(ends))


def any_size(bits):
    """Return a positive integer of up to so many bits. Each length is equally likely."""
    length = random.randrange(bits)
    return 1 << length | random.getrandbits(length)


def packed(values, width):
    """Return integers side by side in one word, with the first in the lowest bits."""
    return sum(int(value) << i * width for i, value in enumerate(values))


def word_of(values):
    """Return float32 values as one port word, with the first in the lowest bits."""
    return int.from_bytes(np.asarray(values, "<f4").tobytes(), "little")


def words_of(data, size):
    return [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]


def bytes_of(words, size):
    return b"".join(word.to_bytes(size, "little") for word in words)


class CellPort:
    """Loads and unloads the cells of a PE or of the fabric, whose address port is `index`."""

    def __init__(self, dut, index, latency):
        self.dut, self.index, self.latency = dut, index, latency
        self.size = len(dut.cell_data_i) // 8
        dut.cell_write_i.value = dut.cell_read_i.value = dut.cell_bank_i.value = index.value = 0

    async def load(self, bank, data):
        self.dut.cell_bank_i.value = bank
        for address, word in enumerate(words_of(data, self.size)):
            self.dut.cell_write_i.value = 1
            self.index.value, self.dut.cell_data_i.value = address, word
            await RisingEdge(self.dut.clk_i)
        self.dut.cell_write_i.value = 0

    async def unload(self, bank, size):
        self.dut.cell_bank_i.value = bank
        count, words = size // self.size, []
        for cycle in range(count + self.latency):
            self.dut.cell_read_i.value = cycle < count
            self.index.value = cycle % count
            await RisingEdge(self.dut.clk_i)
            if cycle >= self.latency:
                words.append(read(self.dut.cell_data_o))
        return bytes_of(words, self.size)
