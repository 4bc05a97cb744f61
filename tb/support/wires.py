"""Check a module in every cycle, against a block diagram or a few rules.

The modules inside it are usually hollow (see `tb.support.hollow`). In each cycle all their outputs
and all the top's inputs get random values, so every bit of every wire moves. A *diagram* is a
function that says what each *load*, an input of theirs or an output of the top, must then have.

A port's name is `start_i` on the top, or `axis[0].router.start_i` on `g_axis[0].u_router`.
A load that the diagram does not mention must follow the one driver that has its name.
"""

import itertools
import random
import re
from dataclasses import dataclass
from functools import cache

from cocotb.handle import HierarchyArrayObject, HierarchyObject
from cocotb.triggers import ReadWrite, Timer

from tb.support.pins import read_known, write_now

CYCLES, WARM_UP = 240, 4
"""In the warm-up all drivers are zero, which holds the resets, and nothing is checked."""
_MOODS = (0.1, 0.5, 0.9), (0.15,), (0.5,), (0.85,)
"""The chances that a single bit is 1. In some stretches one term decides a wide OR or AND."""
_SCOPES = HierarchyObject, HierarchyArrayObject
_PORT = re.compile(r"(.*)_n?([io])")


@dataclass(slots=True)
class Bits:
    """A port, or a range of its bits."""

    wires: "Wires"
    name: str
    low: int
    width: int

    def __int__(self):
        return self.wires.values[self.name] >> self.low & (1 << self.width) - 1

    def __getitem__(self, bits):
        """Select one bit, or a slice that counts from the lowest."""
        chosen = range(self.width)[bits] if isinstance(bits, slice) else range(bits, bits + 1)
        return Bits(self.wires, self.name, self.low + chosen.start, len(chosen))

    def part(self, index, parts):
        """Select one of several equal parts."""
        return self[self.width * index // parts : self.width * (index + 1) // parts]

    def field(self, layout, name):
        low, width = layout.span(name)
        return self[low : low + width]


def _own_ports(module, prefix=""):
    signals = (each for each in module if not isinstance(each, _SCOPES))
    return {prefix + each._name: each for each in signals if _PORT.fullmatch(each._name)}


def _inner_ports(scope, prefix=""):
    """Return the ports of the instances. The levels that a mutant's netlist adds are skipped."""
    found = {}
    for each in (each for each in scope if isinstance(each, _SCOPES)):
        name = each._name.strip("\\ ")
        longer = prefix + re.sub(r"\b[gu]_", "", name) + "."
        if isinstance(each, HierarchyArrayObject) or re.fullmatch("[gu]_(netlist|original)", name):
            found |= _inner_ports(each, prefix)
        elif re.search(r"\bu_(?!assert)", name):
            found |= _own_ports(each, longer)
        elif name.startswith("g_") and not prefix.endswith(longer.removeprefix(prefix)):
            # The last term: Verilator lists a generate block among its own children.
            found |= _inner_ports(each, longer)
    return found


def random_word(layout, **fields):
    """Return a struct that has these fields, and random bits in the others."""
    return layout.pack(**layout.unpack(random.getrandbits(layout.width)) | fields)


def _noise(width, lean):
    """Return a random value. Many are nearly constant, so that comparisons go both ways."""
    if width == 1:
        return 1 if random.random() < lean else 0
    special = 0, 0, 1 << random.randrange(width), (1 << width) - 1
    return random.getrandbits(width) if random.random() < 0.6 else random.choice(special)


class Wires:
    """All ports, with their values in one cycle. `w[name]` is a value, and `w(name)` its `Bits`.

    An unknown bit is read as zero.
    """

    def __init__(self, dut, hollow=True):
        self._handles = _own_ports(dut) | (_inner_ports(dut) if hollow else {})
        self._widths = {name: len(handle) for name, handle in self._handles.items()}
        self._ports = {name: Bits(self, name, 0, width) for name, width in self._widths.items()}
        loads = (name for name in sorted(self._handles) if name.endswith("i") == ("." in name))
        self._loads = {name: (1 << self._widths[name]) - 1 for name in loads}
        """Each with the mask of all its bits."""
        self._drivers = dict.fromkeys(sorted(self._handles.keys() - self._loads))
        self.values, self._expected, self._history = {}, {}, []
        # A diagram asks for the same ports in every cycle.
        self._ending_in, self._joined = cache(self._ending_in), cache(self._joined)

    def __call__(self, name):
        return name if isinstance(name, Bits) else self._ports[name]

    def __contains__(self, name):
        return name in self._widths

    def __getitem__(self, name):
        return self.values[name] if isinstance(name, str) else int(name)

    def __setitem__(self, load, value):
        """Expect a load to have a value, or that of a port. None leaves it to other benches.

        The load `*.x_i` stands for that port of every module inside. A later rule overrides.
        """
        if value is not None:
            value = self.values[value] if isinstance(value, str) else int(value)
        if isinstance(load, Bits):
            assert load.name in self._loads, f"{load.name} is a driver"
            mask, value = (1 << load.width) - 1 << load.low, int(load) if value is None else value
            bits, known = self._expected.get(load.name, (0, 0))
            self._expected[load.name] = bits & ~mask | value << load.low & mask, known | mask
        elif mask := self._loads.get(load):
            self._expected[load] = (self.values[load] if value is None else value & mask), mask
        else:
            assert load.startswith("*."), f"{load} is no load"
            for name in self._ending_in(load[1:]):
                self[name] = value

    def _ending_in(self, ending):
        return [name for name in self._loads if name.endswith(ending)]

    def before(self, port, cycles=1):
        """Return the value that a port had some cycles ago."""
        port = self(port)
        return self._history[-cycles][port.name] >> port.low & (1 << port.width) - 1

    def wire(self, one, other):
        """Join two ports, of which either is the load."""
        one, other = self(one), self(other)
        if one.name in self._loads:
            self[one] = other
        else:
            self[other] = one

    def named(self, stem, among=None):
        """Return the input or the output that has this name without its direction, or None."""
        for ending in "_i", "_o", "_ni", "_no":
            if stem + ending in (among or self._ports):
                return self._ports[stem + ending]
        return None

    def join(self, one, other, share=(0, 1)):
        """Join the ports that have the same name after these two prefixes.

        Where the other's port is wider, `share` is where the part begins, as a fraction.
        """
        for pair in self._joined(one, other, share):
            self.wire(*pair)

    def _joined(self, one, other, share):
        pairs = []
        for name in (each for each in self._widths if each.startswith(one)):
            own, stem = self(name), other + _PORT.fullmatch(name)[1].removeprefix(one)
            facing = self._drivers if name in self._loads else self._loads
            if far := self.named(stem, facing):
                low = far.width * share[0] // share[1] if far.width > own.width else 0
                pairs.append((own, far[low : low + own.width]))
        return pairs

    def spread(self, struct, layout, prefix, share=(0, 1)):
        """Join each field of a struct to the port that has its name after a prefix, if any."""
        for field in layout.fields:
            if port := self.named(prefix + field.name):
                self.wire(self(struct).field(layout, field.name), port.part(*share))

    def _namesake(self, load):
        """Return the one driver that has a load's name, on the top or else inside."""
        stem = _PORT.fullmatch(load.rpartition(".")[2])[1]
        found = [each for each in self._drivers if _PORT.fullmatch(each.split(".")[-1])[1] == stem]
        found = [each for each in found if each.rpartition(".")[0] != load.rpartition(".")[0]]
        found = [each for each in found if "." not in each] or found
        return found[0] if len(found) == 1 else None

    async def check(self, diagram, stimulus=dict, cycles=CYCLES):
        """Check some cycles against a diagram. All the top's clocks run as one.

        `stimulus()` returns the next cycle's values for those drivers that may not be random.
        """
        clocks = [name for name in self._drivers if "clk_" in name and "." not in name]
        namesakes = {name: self._namesake(name) for name in self._loads if "clk_" not in name}
        handles, widths, moods = self._handles, self._widths, itertools.cycle(_MOODS)
        step, writable = Timer(1, "ns"), ReadWrite()
        for cycle in range(-WARM_UP, cycles):
            if (cycle + WARM_UP) % 20 == 0:
                choices = next(moods)
                leans = {name: random.choice(choices) for name in self._drivers}
                leans |= {name: 0.9 for name in leans if name.startswith("rst_")}
            inputs = {name: _noise(widths[name], lean) for name, lean in leans.items()}
            if cycle >= 0:
                inputs |= dict.fromkeys(clocks, 0) | stimulus()
            else:
                inputs = dict.fromkeys(inputs, 0)
            await writable
            for name, value in inputs.items():
                write_now(handles[name], widths[name], value)
            await step
            self.values = {name: read_known(handle) for name, handle in handles.items()}
            if cycle >= 0:
                self._expected = {}
                diagram(self)
                self._compare(namesakes)
            self._history.append(self.values)
            for name in clocks:
                handles[name].value = 1
            await step

    def _compare(self, namesakes):
        wrong = []
        for name, namesake in namesakes.items():
            if namesake and name not in self._expected:
                self[name] = namesake
            bits, known = self._expected.get(name, (0, 0))
            if known != self._loads[name]:
                wrong.append(f"the diagram leaves out {name}, or bits of it")
            elif bits != self.values[name]:
                wrong.append(f"{name} is {self.values[name]:#x}, not {bits:#x}")
        assert not wrong, "\n".join(wrong)
