"""argot_axi_write_arbiter, with turns that grant or drop either client whenever they may."""

import random

import cocotb
import pytest

from tb.axi.rules import LONGEST_BURST
from tb.support.draws import chance
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


def responses(w):
    """Expect a response to go to its burst's owner, or nowhere if that client is dropped."""
    owner, known = w["turns.owner_o"], w["turns.owner_valid_o"]
    dropped = w[w("turns.dropped_o")[owner]]
    w["bready_o"] = ready = known and (dropped or w[w("client_bready_i")[owner]])
    w["client_bvalid_o"] = (w["bvalid_i"] and known and not dropped) << owner
    w["turns.finish_i"] = w["bvalid_i"] and ready


class Port:
    """What the memory is offered, and how many beats the open burst's client still owes."""

    def __init__(self):
        self.offer = dict.fromkeys(("awaddr", "awlen", "wdata", "wstrb", "wlast"))
        self.writer = 0
        self.reset()

    def reset(self):
        self.owed, self.offer["awvalid"], self.offer["wvalid"] = 0, False, False

    def is_free(self, awready, wready):
        held = self.offer["awvalid"] > awready or self.offer["wvalid"] > wready
        return not (self.owed or held)

    def stimulus(self):
        awready, wready = chance(0.5), chance(0.7)
        lengths = [
            random.choice([0, 0, 1, 2, 3, random.randrange(LONGEST_BURST)]) for _ in range(2)
        ]
        return {
            "rst_ni": chance(0.8 if self.owed > 4 else 0.96),
            "client_awlen_i": lengths[1] * LONGEST_BURST + lengths[0],
            "awready_i": awready,
            "wready_i": wready,
            "turns.grant_o": random.choice([0, 1, 1, 2, 2]) * self.is_free(awready, wready),
        }

    def rules(self, w):
        def of_the_writer(name):
            return w[w(f"client_{name}_i").part(self.writer, 2)]

        responses(w)
        for name, value in self.offer.items():
            w[f"{name}_o"] = value
        w["turns.request_i"] = w["client_awvalid_i"] & w["client_wvalid_i"]
        w["turns.free_i"] = self.is_free(w["awready_i"], w["wready_i"])
        w["client_awready_o"] = grant = w["turns.grant_o"]

        self.offer["awvalid"] &= not w["awready_i"]
        self.offer["wvalid"] &= not w["wready_i"]
        if grant:
            self.writer = grant.bit_length() - 1
            self.offer |= {name: of_the_writer(name) for name in ("awaddr", "awlen")}
            self.offer["awvalid"], self.owed = True, self.offer["awlen"] + 1
        pads = not grant and w[w("turns.dropped_o")[self.writer]]
        moves = (
            self.owed and not self.offer["wvalid"] and (grant or pads or of_the_writer("wvalid"))
        )
        w["client_wready_o"] = bool(moves and not pads) << self.writer
        if moves:
            self.owed -= 1
            self.offer |= {"wvalid": True, "wlast": not self.owed, "wstrb": 0}
            self.offer |= {} if pads else {name: of_the_writer(name) for name in ("wdata", "wstrb")}
        if not w["rst_ni"]:
            self.reset()


@cocotb.test(timeout_time=5, timeout_unit="us")
async def a_burst_is_passed_on_whole_and_padded_if_its_client_is_dropped(dut):
    port = Port()
    await Wires(dut).check(port.rules, port.stimulus, cycles=800)


@cocotb.test(timeout_time=5, timeout_unit="us")
async def each_client_has_the_port_for_the_longest_burst(dut):
    port, grants = Port(), [0b01, 0b10]

    def stimulus():
        grant = grants.pop() if grants and not port.owed else 0
        inputs = dict.fromkeys(("rst_ni", "awready_i", "wready_i"), 1) | {"client_wvalid_i": 0b11}
        return inputs | {"turns.grant_o": grant, "client_awlen_i": LONGEST_BURST**2 - 1}

    await Wires(dut).check(port.rules, stimulus, cycles=2 * LONGEST_BURST + 2)
    assert not grants
    assert not port.owed


@pytest.mark.rules
def test_write_arbiter(bench):
    bench.run("argot_axi_write_arbiter", hollow=ALL_MODULES)
