"""The link's joining modules against their block diagrams."""

import random
from itertools import chain, repeat

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.link import CONTROL, STATUS
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


def flags(w, name, *wires):
    """Join levels through a row of synchronisers. The first wire has the lowest bits."""
    low = 0
    for driver, load in wires:
        bits = slice(low, low := low + w(driver).width)
        w[w(f"{name}.d_i")[bits]], w[load] = driver, w(f"{name}.q_o")[bits]


def link(w):
    for end, domain in ("in", "kernel"), ("out", "link"):
        w.join(f"tx_crossing.{end}_", f"link_resets.{domain}_")
    for end, domain in ("in", "link"), ("out", "kernel"):
        w.join(f"rx_crossing.{end}_", f"link_resets.{domain}_")
    w.join("protocol.", "link_resets.link_")
    w.join("protocol.", "link_resets.")
    w["up_o"] = w["channels.up_i"] = w["watchdog.up_i"] = "link_resets.kernel_up_o"
    w["watchdog.rst_ni"] = "rst_kernel_ni"
    w["protocol.rst_ni"] = w["crc.rst_ni"] = "rst_link_ni"
    for stream in "in_", "out_":
        w.join(f"channels.{stream}", stream)
    for stream in "tx_", "rx_":
        w.join(f"crc.{stream}", stream)
    for user, crossing in (
        ("channels.tx_", "tx_crossing.in_"),
        ("protocol.in_", "tx_crossing.out_"),
        ("protocol.out_", "rx_crossing.in_"),
        ("channels.rx_", "rx_crossing.out_"),
    ):
        w.join(user, crossing)
        w.wire(w.named(user + "piece"), w.named(crossing + "data"))
    w.join("protocol.tx_", "crc.in_")
    w.join("protocol.rx_", "crc.out_")
    w["watchdog.traffic_i"] = bool(w["channels.in_ready_o"] or w["rx_crossing.out_valid_o"])
    there = ("watchdog.ping_o", "protocol.ping_i"), ("channels.xon_o", "protocol.xon_i")
    back = [(f"protocol.{name}_o", f"watchdog.{name}_i") for name in ("resent", "echo")]
    flags(w, "flags_to_link", *there)
    flags(w, "flags_to_kernel", *back, ("protocol.far_xon_o", "channels.far_xon_i"))


def link_channels(w):
    count, up, depth = settings()["Channels"], w["up_i"], settings()["Depth"]
    pieces, granted = settings()["Pieces"], w["arbiter.grant_o"]
    piece = w("in_data_i").width // count // pieces
    w["*.rst_ni"], w["arbiter.advance_i"] = up, "split.in_ready_o"
    w["arbiter.request_i"] = up * (w["in_valid_i"] & w["far_xon_i"])
    w["in_ready_o"], w["split.in_valid_i"] = granted * w["split.in_ready_o"], granted != 0
    tag = w["arbiter.index_o"]
    for index in range(pieces):
        message = w("in_data_i").part(tag, count)
        w[w("split.in_data_i").part(index, pieces)] = tag << piece | w[message.part(index, pieces)]
    w.join("split.out_", "tx_")
    w.join("join.in_", "rx_")
    w["tx_piece_o"], w["join.in_data_i"] = "split.out_data_o", "rx_piece_i"
    joined = [w("join.out_data_o").part(index, pieces) for index in range(pieces)]
    tag = w[joined[0][piece:]]
    w["join.out_ready_i"] = f"channel[{tag}].fifo.in_ready_o"
    for channel in range(count):
        fifo = f"channel[{channel}].fifo."
        w.join(fifo + "out_", "out_", (channel, count))
        for index, tagged in enumerate(joined):
            w[w(fifo + "in_data_i").part(index, pieces)] = tagged[:piece]
        w[fifo + "in_valid_i"] = w["join.out_valid_o"] and tag == channel
        w[w("out_valid_o")[channel]] = up and w[fifo + "out_valid_o"]
        room = depth - w.before(fifo + "fill_o")
        w[w("xon_o")[channel]] = w.before("up_i") and room > settings()["Headroom"]


def fills():
    """Yield levels of the channels' FIFOs. Most are within a bit of either side of XOFF."""
    given = settings()
    limit, bits = given["Depth"] - given["Headroom"], given["Depth"].bit_length()
    while True:
        yield {
            f"channel[{channel}].fifo.fill_o": limit - random.randrange(2)
            ^ (random.random() < 0.7) << random.randrange(bits)
            for channel in range(given["Channels"])
            if random.random() < 0.7
        }


def link_flags(w):
    for flag in range(w("d_i").width):
        w[f"flag[{flag}].sync.d_i"], w[w("q_o")[flag]] = w("d_i")[flag], f"flag[{flag}].sync.q_o"


def link_protocol(w):
    control = w("rx_word_i")
    far, sent = control.field(CONTROL, "status"), w("framer.status_i")
    heard = w["rx_intact_i"] and w[far.field(STATUS, "up")]
    w["*.rst_ni"], w["framer.rst_ni"], w["*.heard_i"] = "up_i", "rst_ni", heard
    w["far_heard_o"] = w["rst_ni"] and w["rx_intact_i"]
    for one, other in ("replay.in_", "in_"), ("replay.out_", "framer.in_"), ("framer.out_", "tx_"):
        w.join(one, other)
    w.join("receiver.out_", "out_")
    w.join("receiver.", "rx_")
    w.spread(control, CONTROL, "receiver.")
    for name, module in (
        ("ack", "replay"),
        ("retry", "replay"),
        ("next", "receiver"),
        ("round", "receiver"),
    ):
        w[f"{module}.{name}_i"] = far.field(STATUS, name)
        w[sent.field(STATUS, name)] = f"{'receiver' if module == 'replay' else 'replay'}.{name}_o"
    for name in "handshake", "up", "ping", "xon":
        w[sent.field(STATUS, name)] = f"{name}_i"

    # The far end's levels are kept from each intact word, and cleared while this end is down.
    up, was_heard = w.before("up_i"), w.before("replay.heard_i")
    for load, name, taken in (
        ("far_xon_o", "xon", was_heard),
        (sent.field(STATUS, "echo"), "ping", was_heard),
        ("echo_o", "echo", was_heard and w.before("replay.moving_o")),
    ):
        w[load] = up * w.before(far.field(STATUS, name) if taken else load)
    handshake = far.field(STATUS, "handshake") if w.before("far_heard_o") else "far_handshake_o"
    w["far_handshake_o"] = w.before(handshake)
    toggled = w.before("resent_o") ^ (up and w.before("replay.rewind_o"))
    w["resent_o"] = toggled and not w.before("clear_i")


class Resets:
    """The diagram of argot_link_resets. The wire's request is held until a word has got through."""

    since_a_word = 0

    def __call__(self, w):
        for end, far in ("kernel", "link"), ("link", "kernel"):
            w.join(f"{end}.", f"{end}_")
            w[f"{end}.link_i"], w[f"{end}.busy_i"] = f"{far}.link_o", 0
        w["kernel.rst_ni"], w["link.rst_ni"] = "rst_kernel_ni", "wire.up_o"
        asked = w[w("link.link_o")[1]]
        w["wire.rst_ni"] = w["rst_link_ni"] and self.since_a_word >= 3 and not asked
        w["wire.busy_i"], w["wire.link_i"] = not w["link.clear_o"], "far_handshake_i"
        w["handshake_o"] = "wire.link_o"
        self.since_a_word += bool(self.since_a_word or w["far_heard_i"])
        self.since_a_word *= w["rst_link_ni"]


@cocotb.test(timeout_time=2, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    diagram, stimuli = {
        "argot_link": (link, []),
        "argot_link_channels": (link_channels, fills()),
        "argot_link_flags": (link_flags, []),
        "argot_link_protocol": (link_protocol, [{"clear_i": 1}]),  # Only that resets resent_o.
        "argot_link_resets": (Resets(), []),
    }[dut._name]
    script = chain(stimuli, repeat({}))
    await Wires(dut).check(diagram, lambda: next(script), cycles=480)


RARE_SHAPES = {
    "link_channels": {"Width": 320, "Channels": 4, "Pieces": 2, "Depth": 16, "Headroom": 9},
    "link_flags": {"Width": 6},
    "link_protocol": {"PieceWidth": 256, "Channels": 1},
}


@pytest.mark.rules
@pytest.mark.parametrize("name", RARE_SHAPES)
def test_wiring_of_rare_shapes(bench, name):
    bench.run(f"argot_{name}", RARE_SHAPES[name], hollow=ALL_MODULES)


CASES = {
    "link": {},
    "link_channels": {"Channels": 4, "Pieces": 1, "Depth": 1024, "Headroom": 576},
    "link_protocol": {},
    "link_resets": {"SyncSlip": 1},
}


@pytest.mark.simulators("icarus")
@pytest.mark.parametrize("name", CASES)
def test_link_wiring(bench, name):
    bench.run(f"argot_{name}", CASES[name], hollow=ALL_MODULES)
