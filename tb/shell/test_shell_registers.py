"""argot_shell_registers, with an access in every cycle, beside aborts and resets."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec import shell_registers as spec
from argot_rtl.spec.shell import CONTROL, CONTROL_ADDRESS_WIDTH, KERNEL_REGISTER_BYTES
from tb.support.case_lists import neighbours
from tb.support.draws import chance
from tb.support.wires import Wires, random_word

REQUEST, RESPONSE = CONTROL.layouts
BASE, BYTES = 0x5A3C_F069_9600_0000, 0xA5_C30F_9640
WINDOW = {"WindowBase": f"64'h{BASE:X}", "WindowBytes": f"64'h{BYTES:X}"}
AT = {name: register.offset for name, register in spec.REGISTERS.items()}
WORDS = [each.offset + 4 * word for each in spec.REGISTERS.values() for word in range(each.words)]


def access(address, read=1, write=1, data=None, **others):
    data = random.getrandbits(32) if data is None else data
    request = REQUEST.pack(address=address, read=read, write=write, writedata=data)
    return {"control_i": request, "rst_ni": 1, "memory_error_i": 0, **others}


def every_address():
    """Try each register, and each address that differs from one of theirs in a bit.

    No answer of the kernel's hides the shell's, and no command is given, so that a stray one shows.
    """
    quiet = {"kernel_i": 0, "channel_up_i": 0}
    for word in WORDS:
        for number, address in enumerate(neighbours(word, CONTROL_ADDRESS_WIDTH)):
            if number % 2 == 0:
                yield access(word, write=word != AT["command"], **quiet)
            data = random_word(spec.COMMAND, abort_job=1)
            yield access(address, write=address != AT["command"], data=data, **quiet)
    answer = {"kernel_i": random_word(RESPONSE, readdatavalid=1)}
    for edge in KERNEL_REGISTER_BYTES - 1, KERNEL_REGISTER_BYTES:
        for address in edge, *neighbours(edge, CONTROL_ADDRESS_WIDTH):
            yield access(address, write=0, **answer)


def accesses():
    yield from every_address()
    while True:
        if chance(0.005):  # A reset must find every word of the page lists in use.
            yield from (access(word) for word in WORDS)
        address = random.choice([*WORDS, *[AT["status"]] * 20, *[AT["command"]] * 6, *[0] * 10])
        rare = {"rst_ni": chance(0.96), "memory_error_i": chance(0.04), "channel_up_i": chance(0.8)}
        yield access(address, chance(0.7), chance(0.6), **rare)


class Model:
    """The registers' state. A reset of the kernel counts down its two cycles."""

    def __init__(self):
        self.answer, self.built = None, settings()
        self.reset()

    def reset(self):
        self.aborted = self.memory_error = self.reset_wanted = False
        self.resetting, self.lists = 0, {}

    def __call__(self, w):
        awake, request = w["rst_ni"], REQUEST.unpack(w["control_i"])
        w["abort_o"], w["kernel_rst_no"] = self.aborted, awake and not self.resetting
        words = range(w("page_lists_o").width // 32)
        lists = {
            AT["page_list_0"] + 4 * word: w("page_lists_o").part(word, len(words)) for word in words
        }
        for address, word in lists.items():
            w[word] = self.lists.get(address, 0)

        kernel, w["control_o"] = RESPONSE.unpack(w["kernel_i"]), None
        if self.answer:
            read, data, from_kernel = self.answer
            data = kernel["readdata"] if from_kernel and kernel["readdatavalid"] else data
            w["control_o"] = RESPONSE.pack(readdatavalid=read, readdata=data)
        read, address = request["read"], request["address"]
        from_kernel = read and w["kernel_rst_no"] and address < KERNEL_REGISTER_BYTES
        self.answer = read, read * self.readable(w).get(address, 0), from_kernel

        if request["write"] and address in lists and self.built["Peeks"]:
            self.lists[address] = request["writedata"]
        commands = request["write"] and address == AT["command"]
        self.step(w, spec.COMMAND.unpack(request["writedata"] * commands))
        if not awake:
            self.reset()

    def readable(self, w):
        draining = self.reset_wanted or (self.aborted and not w["quiet_i"])
        status = spec.STATUS.pack(
            aborted=w["rst_ni"] & self.aborted,
            memory_error=w["rst_ni"] & self.memory_error,
            settling=bool(draining or not (w["kernel_rst_no"] and w["channel_up_i"])),
        )
        features = {
            "links": self.built["Links"],
            "fences": self.built["Peeks"],
            "mover_errors": self.built["MoverErrors"],
            "page_lists": spec.PAGE_LISTS * self.built["Peeks"],
            "memory_ports": self.built["MemoryPorts"],
        }
        found = {AT["status"]: status, AT["features"]: spec.FEATURES.pack(**features)}
        found |= {AT["identity"]: spec.IDENTITY, AT["version"]: spec.VERSION}
        for name, value in ("memory_base", BASE), ("memory_bytes", BYTES):
            found[AT[name] + 4], found[AT[name]] = divmod(value, 2**32)
        return found | self.lists

    def step(self, w, command):
        begins = self.reset_wanted and w["quiet_i"] and not self.resetting
        if self.resetting == 2:
            self.aborted = self.memory_error = self.reset_wanted = False
        self.resetting = 2 if begins else max(self.resetting - 1, 0)
        self.memory_error |= w["memory_error_i"]
        self.reset_wanted |= command["reset_kernel"]
        self.aborted |= command["abort_job"] | command["reset_kernel"] | w["memory_error_i"]


@cocotb.test(timeout_time=10, timeout_unit="us")
async def the_registers_the_abort_and_the_kernels_reset_follow_the_model(dut):
    await Wires(dut).check(Model(), accesses().__next__, cycles=2500)


@pytest.mark.signoff("verilator")
def test_shell_registers(bench):
    features = {"MemoryPorts": 5, "Links": 1, "MoverErrors": 0, "Peeks": 1}
    bench.run("argot_shell_registers", WINDOW | features)


@pytest.mark.rules
def test_shell_registers_without_page_lists(bench):
    features = {"MemoryPorts": 8, "Links": 0, "MoverErrors": 1, "Peeks": 0}
    bench.run("argot_shell_registers", WINDOW | features)
