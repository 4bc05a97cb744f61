"""argot_memory_arbiter with hollow parts: who holds the port, for how long, and who is answered."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from tb.memory.beats import LENGTH_BITS, Beats
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import packed
from tb.support.wires import Wires


class Port:
    """The client that holds the port, if any, and the beats of its burst and of an answer."""

    def __init__(self):
        self.clients, self.holder, self.handovers = settings()["Clients"], None, 0
        self.written, self.answered = Beats(), Beats()

    def stimulus(self):
        chosen, others = random.randrange(self.clients), random.getrandbits(self.clients)
        reads = random.getrandbits(self.clients) & random.choice([-1, others])
        writes = random.choice(
            [0, others, others, 1 << (self.holder or 0), 1 << (self.holder or 0)]
        )
        if self.holder is not None and not self.written.should_end:
            reads &= ~(1 << self.holder)
        lengths = [random.getrandbits(LENGTH_BITS) for _ in range(self.clients)]
        lengths[self.holder or 0] = self.written.length()
        return {
            "rst_ni": random.random() > 0.012,
            "client_read_i": reads,
            "client_write_i": writes,
            "client_burstcount_i": packed(lengths, LENGTH_BITS),
            "memory_waitrequest_i": random.random() < 0.2,
            "memory_readdatavalid_i": random.random() < 0.8,
            "arbiter.grant_o": 1 << chosen,
            "arbiter.index_o": chosen,
            "reads.in_ready_o": random.random() < 0.8,
            "reads.out_valid_o": random.random() < 0.8,
            "reads.out_data_o": random.randrange(self.clients) << LENGTH_BITS
            | self.answered.length(),
        }

    def commands(self, w):
        """Expect the holder's command at the port. A read waits while its record has no room."""
        held, index = 0 if self.holder is None else 1 << self.holder, self.holder or 0
        reading = w["client_read_i"] * w["reads.in_ready_o"]
        requests, goes = reading | w["client_write_i"], not w["memory_waitrequest_i"]
        reads, writes = bool(held & reading), bool(held & w["client_write_i"])
        asks = reads or writes
        w["memory_read_o"], w["memory_write_o"] = reads, writes
        for name, used in ("address", asks), ("burstcount", asks), ("writedata", writes):
            own = w(f"client_{name}_i").part(index, self.clients)
            w[f"memory_{name}_o"] = own if used or not settings()["ZeroIdle"] else 0
        w["client_waitrequest_o"] = ~(held * (asks and goes))
        w["reads.in_valid_i"] = reads and goes
        w["reads.in_data_i"] = index << LENGTH_BITS | w["memory_burstcount_o"]

        ends = asks and goes and (reads or self.written.number == w["memory_burstcount_o"])
        hands_over = bool(requests) and (ends or (not asks and self.written.number == 1))
        w["arbiter.request_i"], w["arbiter.advance_i"] = requests, hands_over
        if asks and goes:
            self.written.step(ends)
        if hands_over:
            self.holder, self.handovers = w["arbiter.index_o"], self.handovers + 1

    def answers(self, w):
        """Expect each beat a cycle later at the client of the oldest record, if there is one."""
        reader, length = divmod(w["reads.out_data_o"], 2**LENGTH_BITS)
        arrived = w.before("memory_readdatavalid_i") and w.before("rst_ni")
        answers, ends = arrived and w["reads.out_valid_o"], self.answered.number == length
        w["client_readdata_o"] = w.before("memory_readdata_i")
        w["client_readdatavalid_o"], w["reads.out_ready_i"] = answers << reader, arrived and ends
        if answers:
            self.answered.step(ends)

    def rules(self, w):
        self.commands(w)
        self.answers(w)
        if not w["rst_ni"]:
            self.holder, self.written, self.answered = None, Beats(), Beats()


@cocotb.test(timeout_time=10, timeout_unit="us")
async def the_port_changes_hands_only_between_bursts(dut):
    port = Port()
    await Wires(dut).check(port.rules, port.stimulus, cycles=2000)
    assert port.handovers > 10


@pytest.mark.rules
@pytest.mark.parametrize(("clients", "zero_idle"), [(2, 0), (2, 1), (4, 1)])
def test_memory_arbiter_rules(bench, clients, zero_idle):
    parameters = {"Clients": clients, "ZeroIdle": zero_idle}
    bench.run("argot_memory_arbiter", parameters, hollow=ALL_MODULES)
