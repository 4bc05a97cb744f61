"""argot_crossbar_port with hollow parts: a grant lasts one burst, and answers find their reader."""

import random
from functools import reduce
from operator import or_

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.memory import ADDRESS_WIDTH, BEAT_BYTES
from tb.memory.beats import LENGTH_BITS, Beats
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import packed
from tb.support.wires import Wires

COMMAND = {"writedata": 8 * BEAT_BYTES, "burstcount": LENGTH_BITS, "address": ADDRESS_WIDTH}
"""The fields of a queued command, from the lowest. Above them is a bit that is set for a write."""


def one_of(clients):
    return 1 << random.randrange(clients)


class Port:
    """The holder, as a bit for each client, and the beats of its burst and of an answer.

    The address and the data are those of the last grant, which stays selected after its burst.
    """

    def __init__(self):
        self.clients, self.urgent = settings()["Clients"], settings()["Urgent"]
        self.holder = self.selected = self.holders = 0
        self.written, self.answered = Beats(), Beats()

    def stimulus(self):
        clients, everyone = self.clients, 2**self.clients - 1
        reads, writes = random.getrandbits(clients), random.getrandbits(clients)
        reads &= everyone if self.written.should_end else ~self.holder
        writes |= self.holder * (random.random() < 0.6)
        lengths = [random.getrandbits(LENGTH_BITS) for _ in range(clients)]
        lengths[self.holder.bit_length() - 1] = self.written.length()
        reader, others = one_of(clients), clients - self.urgent
        requests = one_of(clients), random.getrandbits(others) << self.urgent
        grants_urgent = random.random() < self.urgent / clients
        inputs = {
            "rst_ni": random.random() > 0.012,
            "request_i": random.choice([*requests, random.getrandbits(clients)]),
            "client_read_i": reads,
            "client_write_i": writes,
            "client_burstcount_i": packed(lengths, LENGTH_BITS),
            "await_i": random.getrandbits(clients) | reader * (random.random() < 0.6),
            "urgent.grant_o": one_of(self.urgent) * grants_urgent,
            "others.grant_o": one_of(others) * (random.random() < (0.1 if grants_urgent else 0.9)),
            "reads.out_data_o": reader << LENGTH_BITS | self.answered.length(),
        }
        arrival = (
            "buffered.answers.out_valid_o" if settings()["Buffered"] else "memory_readdatavalid_i"
        )
        flags = "commands.in_ready_o", "reads.in_ready_o", "reads.out_valid_o", arrival
        return inputs | {name: random.random() < 0.85 for name in flags}

    def of(self, w, clients, name):
        """Return the OR of some clients' parts of a port."""
        port, chosen = w(f"client_{name}_i"), (n for n in range(self.clients) if clients >> n & 1)
        return reduce(or_, (w[port.part(n, self.clients)] for n in chosen), 0)

    def grant(self, w):
        """Return the next grant. The urgent come first, and a read needs room for its record."""
        requests = w["request_i"] & (-1 if w["reads.in_ready_o"] else w["client_write_i"])
        others, urgent = divmod(requests, 2**self.urgent)
        w["urgent.request_i"], w["urgent.advance_i"] = urgent, not self.holder
        w["others.request_i"], w["others.advance_i"] = others, not (self.holder or urgent)
        return w["urgent.grant_o"] | (0 if urgent else w["others.grant_o"] << self.urgent)

    def commands(self, w):
        grant, accepted = self.grant(w), self.holder * w["commands.in_ready_o"]
        reads, writes = (self.of(w, accepted, name) for name in ("read", "write"))
        length = self.of(w, self.holder, "burstcount")
        w["accept_o"], w["commands.in_valid_i"] = accepted, reads or writes
        w["reads.in_valid_i"], w["reads.in_data_i"] = reads, self.holder << LENGTH_BITS | length

        queued, head, offered = (
            w("commands.in_data_i"),
            w("commands.out_data_o"),
            w["commands.out_valid_o"],
        )
        is_write = w[head[head.width - 1]]
        for name, width in COMMAND.items():
            w[queued[:width]] = length if name == "burstcount" else self.of(w, self.selected, name)
            used = offered and (is_write or name != "writedata")
            w[f"memory_{name}_o"] = head[:width] if used else 0
            queued, head = queued[width:], head[width:]
        w[queued] = writes
        w["memory_read_o"], w["memory_write_o"] = offered and not is_write, offered and is_write
        w["commands.out_ready_i"] = not w["memory_waitrequest_i"]
        w["busy_o"] = w["commands.fill_o"] > 0

        if not self.holder:
            self.holder = self.selected = grant
            self.holders |= grant
            self.written.restart()
        elif reads or (writes and self.written.number == length):
            self.holder = 0
        elif writes:
            self.written.step(ends=False)

    def answers(self, w):
        reader, length = divmod(w["reads.out_data_o"], 2**LENGTH_BITS)
        if settings()["Buffered"]:
            arrived, w["readdata_o"] = (
                w["buffered.answers.out_valid_o"],
                "buffered.answers.out_data_o",
            )
            w["buffered.answers.in_data_i"] = "memory_readdata_i"
            w["buffered.answers.in_valid_i"] = "memory_readdatavalid_i"
            w["buffered.answers.out_ready_i"] = w["answer_o"] != 0
        else:
            arrived = w.before("memory_readdatavalid_i") and w.before("rst_ni")
            w["readdata_o"] = w.before("memory_readdata_i")
        answer = (reader & w["await_i"]) * (arrived and w["reads.out_valid_o"])
        ends = self.answered.number == length
        w["answer_o"], w["last_answer_o"] = answer, ends
        w["reads.out_ready_i"] = bool(answer) and ends
        if answer:
            self.answered.step(ends)

    def rules(self, w):
        self.commands(w)
        self.answers(w)
        if not w["rst_ni"]:
            self.holder, self.answered = 0, Beats()


@cocotb.test(timeout_time=10, timeout_unit="us")
async def each_burst_is_queued_whole_and_answered_to_its_client(dut):
    port = Port()
    await Wires(dut).check(port.rules, port.stimulus, cycles=1200)
    assert port.holders == 2**port.clients - 1


@pytest.mark.rules
@pytest.mark.parametrize(("clients", "urgent", "buffered"), [(2, 1, 1), (5, 4, 0), (5, 2, 1)])
def test_crossbar_port(bench, clients, urgent, buffered):
    parameters = {"Clients": clients, "Urgent": urgent, "Buffered": buffered}
    bench.run("argot_crossbar_port", parameters, hollow=ALL_MODULES)
