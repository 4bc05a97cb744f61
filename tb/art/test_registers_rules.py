"""argot_registers in every cycle: reads, writes and resets, on and beside every register."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.configs import CONFIGS, Config
from argot_rtl.spec.registers import (
    ARRAY,
    COMMAND,
    COUNTERS,
    COUNTS,
    FEATURES,
    JOB,
    PE,
    REGISTERS,
    SETTINGS,
    STATUS,
)
from argot_rtl.spec.shell import CONTROL_ADDRESS_WIDTH
from tb.support.draws import chance, in_turn
from tb.support.stimulus import config_of, packed
from tb.support.wires import Wires

AT = {name: register.offset for name, register in REGISTERS.items()}


def offsets(first, words):
    return range(first, first + 4 * words, 4)


class Map:
    """The words that can be written, by their offsets."""

    def __init__(self):
        config = config_of(settings())
        self.job = offsets(SETTINGS[0].offset, JOB.width // 32)
        self.background = offsets(AT["background"], config.bands)
        self.counts = offsets(COUNTERS[0].offset, COUNTS.width // 32)
        x, y, z = config.pes
        dropped = 24 - config.significand
        self.constants = {
            AT["identity"]: REGISTERS["identity"].reset,
            AT["version"]: REGISTERS["version"].reset,
            AT["array"]: ARRAY.pack(pes_x=x, pes_y=y, pes_z=z),
            AT["pe"]: PE.pack(side=config.side, bands=config.bands, dropped_bits=dropped),
            AT["features"]: FEATURES.pack(memory_ports=config.ports, ragged=1),
        }
        self.ragged = None
        self.reset()

    def reset(self):
        self.words = dict.fromkeys((*self.job, *self.background), 0)
        self.refused = self.answer = 0

    def accesses(self):
        """Yield the inputs of each cycle."""

        def access(address, **inputs):
            usual = {"rst_ni": 1, "control_read_i": chance(0.8), "control_write_i": chance(0.6)}
            data = {"control_address_i": address, "control_writedata_i": random.getrandbits(32)}
            status = {
                "links_i": random.getrandbits(32),
                "counts_i": random.getrandbits(COUNTS.width),
            }
            return usual | data | status | {"busy_i": chance(0.25)} | inputs

        used = [*self.constants, AT["links"], *self.words, *self.counts]
        turns = in_turn(used + [AT["command"], AT["status"]] * (len(used) // 6))
        for _ in range(settings()["accesses"]):
            yield access(next(turns))
        for address in self.words:
            yield access(address, control_write_i=1, busy_i=0)
            # A start clears `refused`, and a write to this word alone must then set it.
            start = {"control_write_i": 1, "control_writedata_i": COMMAND.pack(start=1)}
            yield access(AT["command"], busy_i=0, **start)
            yield access(address, control_write_i=1, busy_i=1)
            yield access(AT["status"], control_read_i=1)
        # An address that is one bit away from a register's must not reach that register.
        for bit in range(CONTROL_ADDRESS_WIDTH):
            for address in *used, AT["status"]:
                yield access(address ^ 1 << bit, control_read_i=1, done_i=1)
            yield access(AT["command"] ^ 1 << bit, control_write_i=1, control_writedata_i=2**32 - 1)
        for _ in range(60):
            yield access(next(turns), control_write_i=1, busy_i=chance(0.5))
            yield access(next(turns), rst_ni=0, busy_i=chance(0.5))
            yield access(AT["status"])

    def read(self, w, address):
        flags = {
            name: w[f"{name}_i"] for name in ("busy", "done", "settling", "error", "dma_error")
        }
        live = {AT["status"]: STATUS.pack(refused=self.refused, **flags), AT["links"]: w["links_i"]}
        if address in self.counts:
            return w[w("counts_i").part(self.counts.index(address), len(self.counts))]
        return (self.constants | self.words | live).get(address, 0)

    def rules(self, w):
        address, writes, busy = w["control_address_i"], w["control_write_i"], w["busy_i"]
        commands = writes and address == AT["command"]
        command = COMMAND.unpack(w["control_writedata_i"] if commands else 0)
        w["start_o"] = starts = command["start"] and not busy
        w["staged_o"], w["acknowledge_o"] = command["staged"], command["acknowledge"]
        w["job_o"] = packed([self.words[each] for each in self.job], 32)
        w["background_o"] = packed([self.words[each] for each in self.background], 32)
        w["ragged_o"], w["control_readdata_o"] = self.ragged, self.answer
        w["control_readdatavalid_o"] = w.before("control_read_i") and w.before("rst_ni")

        if w["control_read_i"]:
            self.answer = self.read(w, address)
        sets = writes and address in self.words
        if busy:
            self.refused |= sets or command["start"]
        elif sets:
            self.words[address] = w["control_writedata_i"]
        elif starts:
            self.refused, self.ragged = 0, command["ragged"]
        if not w["rst_ni"]:
            self.reset()


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_access_reaches_its_own_word_alone(dut):
    model = Map()
    accesses = list(model.accesses())
    await Wires(dut).check(model.rules, iter(accesses).__next__, cycles=len(accesses))


@pytest.mark.rules
@pytest.mark.parametrize(("name", "accesses"), [("uneven", 1600), ("dense", 200)])
def test_registers_rules(bench, name, accesses):
    config = CONFIGS.get(name, Config(pes=(3, 4, 5), side=16, bands=2, ports=4))
    bench.run("argot_registers", config.parameters, accesses=accesses)
