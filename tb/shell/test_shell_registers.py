"""argot_shell_registers, with an access in every cycle, beside aborts and resets."""

import random

import cocotb
import pytest

from argot_rtl.spec import shell_registers as spec
from argot_rtl.spec.shell import CONTROL, CONTROL_ADDRESS_WIDTH, KERNEL_REGISTER_BYTES
from tb.support.wires import Wires

REQUEST, RESPONSE = CONTROL.layouts
BASE, BYTES, PORTS = 0x5A3C_F069_9600_0000, 0xA5_C30F_9640, 5
AT = {name: register.offset for name, register in spec.REGISTERS.items()}
WORDS = [each.offset + 4 * word for each in spec.REGISTERS.values() for word in range(each.words)]


def accesses():
    """Aim at the registers, and at addresses that differ from one of theirs in a bit."""
    address = random.choice([*WORDS, *[AT["status"]] * 10, AT["command"], 0, 0])
    address ^= (random.random() < 0.2) << random.randrange(CONTROL_ADDRESS_WIDTH)
    flags = {name: random.getrandbits(1) for name in ("read", "write")}
    request = REQUEST.pack(address=address, writedata=random.getrandbits(32), **flags)
    rare = {"rst_ni": random.random() < 0.97, "memory_error_i": random.random() < 0.03}
    return {"control_i": request, **rare}


class Model:
    """The registers' state. A reset of the kernel counts down its two cycles."""

    def __init__(self):
        self.answer = None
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

        if request["write"] and address in lists:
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
        features = {"links": 1, "fences": 1, "page_lists": spec.PAGE_LISTS, "memory_ports": PORTS}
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
    await Wires(dut).check(Model(), accesses, cycles=2500)


@pytest.mark.signoff("verilator")
def test_shell_registers(bench):
    window = {"WindowBase": f"64'h{BASE:X}", "WindowBytes": f"64'h{BYTES:X}"}
    bench.run("argot_shell_registers", window | {"MemoryPorts": PORTS, "Links": 1})
