"""argot_memory_port and argot_memory_crossbar against their block diagrams."""

import cocotb
import pytest

from argot_rtl.spec.memory import BEAT_BYTES, MAX_BURST
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires

CLIENTS, PORTS, STRIPE_BYTES = 4, 4, BEAT_BYTES * MAX_BURST


def port(w):
    for client, (module, way) in enumerate((("reader", "read"), ("writer", "write"))):
        w.join(f"{module}.memory_", "arbiter.client_", (client, 2))
        w.join(f"{module}.run_", f"{way}_run_")
        w[w("arbiter.client_writedata_i").part(client, 2)] = "writer.memory_writedata_o"
    w.join("arbiter.memory_", "memory_")
    w[w("arbiter.client_write_i")[0]], w["written_o"] = 0, "writer.done_o"


def crossbar(w):
    """Send a command to its stripe's port. Take answers from the port of the oldest read."""
    ports = [f"port[{index}].port." for index in range(PORTS)]
    w["busy_o"] = any(w[name + "busy_o"] for name in ports)
    for index, name in enumerate(ports):
        w.join(name + "memory_", "memory_", (index, PORTS))
    for client in range(CLIENTS):

        def own(name, client=client):
            return w(name).part(client, CLIENTS)

        order, reads = f"client[{client}].order.order.", w[own("client_read_i")]
        target, source = w[own("client_address_i")] // STRIPE_BYTES % PORTS, w[order + "out_data_o"]
        asks = w[own("client_write_i")] or (reads and w[order + "in_ready_o"])
        for index, name in enumerate(ports):
            w[own(name + "request_i")] = asks and index == target
            w[own(name + "await_i")] = w[order + "out_valid_o"] and index == source
        accepted = any(w[own(name + "accept_o")] for name in ports)
        answering = [name for name in ports if w[own(name + "answer_o")]]
        w[own("client_waitrequest_o")], w[own("client_readdatavalid_o")] = (
            not accepted,
            bool(answering),
        )
        w[own("client_readdata_o")] = ports[source] + "readdata_o"
        w[order + "in_data_i"], w[order + "in_valid_i"] = target, reads and accepted
        w[order + "out_ready_i"] = any(w[name + "last_answer_o"] for name in answering)


@cocotb.test(timeout_time=1, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    await Wires(dut).check(port if dut._name == "argot_memory_port" else crossbar)


CASES = {"port": {}, "crossbar": {"Clients": CLIENTS, "Urgent": 2, "Ports": PORTS}}


@pytest.mark.simulators("icarus")
@pytest.mark.parametrize("name", CASES)
def test_memory_wiring(bench, name):
    bench.run(f"argot_memory_{name}", CASES[name], hollow=ALL_MODULES)
