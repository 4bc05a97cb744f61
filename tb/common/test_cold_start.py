"""One cycle of reset is enough for every block, whatever its state and its inputs in that cycle.

Icarus starts with all registers unknown, and here the inputs are unknown too during the reset. So a
register that the reset misses, or that another event overrides, stays unknown. Random inputs then
bring that to an output. They obey no protocol, so the RTL's assertions are left out.
"""

import random
import re

import cocotb
import pytest
from cocotb.triggers import Timer

from argot_rtl.cosim.design import RTL

IDLE, CYCLES = 3, 100

PAYLOAD = re.compile(
    r"data|addr|burstcount|len_|strb|last|first|keep|lanes|left|piece|word|tag|_id|error|index"
)
"""An output with such a name may be unknown, unless it is the data of a stream that is valid."""

ALSO_PAYLOAD = {
    "job": "plan|dwords",
    "planner": "plan|dwords",
    "registers": "ragged",
    "axi_turns": "owner",
    "bursts": "beats",
    "crossbar_port": "answer",
    "hmatrix_tiles": "result",
    "link_framer": "control",
    "mover_completions": "final|malformed|position",
    "mover_loads": "slot|position|result_bad",
    "mover_unloader": "row|slot",
    "page_walker": "page_o|entries",
    "pe_issue": "from|to",
    "tlp_unpack": "damaged|header",
}

LEFT_TO_THEIR_OWN_BENCHES = {
    # Their structs mix payload and flags.
    *("axi_bridge", "bars", "fft_job", "movers", "shell_registers", "stratix10", "ultrascale"),
    # Random inputs make them read a RAM that was never written, and act on what they read.
    *("dma_fetcher", "hmatrix_operands", "mover_tags", "pe"),
    # They have a second kind of reset, or one that takes longer.
    *("link_protocol", "link_watchdog", "reset_handshake", "assert"),
    # They are large, and the benches of the tops watch them for X.
    *("art", "sweep", "fabric", "fft", "fft_datapath", "hmatrix", "hmatrix_product"),
}
UNWRITTEN_DATA = "fft_buffer", "fft_filter", "fft_reorder", "fft_stream", "fft_transpose"
UNWRITTEN_DATA += "link_receiver", "pass_maker", "ray_scatter", "transfers"
"""With random inputs, these send on data that they were never given."""

SLOW = {"fft_stream"}
"""Icarus takes a minute over these, so only the sign-off runs them."""


def with_one_reset():
    for path in sorted(RTL.rglob("*.sv")):
        ports = path.read_text(encoding="utf-8").partition("\n);\n")[0]
        if all(re.search(rf"input +logic +{port}\b", ports) for port in ("clk_i", "rst_ni")):
            yield path.stem.removeprefix("argot_")


@cocotb.test(timeout_time=1, timeout_unit="us")
async def no_output_depends_on_the_state_before_the_reset(dut):
    async def edge():
        await Timer(1, "ns")
        dut.clk_i.value = 1
        await Timer(1, "ns")
        dut.clk_i.value = 0

    name = dut._name.removeprefix("argot_")
    inputs = [each for each in dut if each._name.endswith("_i") and each._name != "clk_i"]
    outputs = {each._name: each for each in dut if each._name.endswith(("_o", "_no"))}
    also = re.compile(ALSO_PAYLOAD.get(name, "$^"))
    flags = [each for each in outputs if not (PAYLOAD.search(each) or also.search(each))]
    flags += [each for each in outputs if re.search("(valid|ready)_o", each)]
    streams = {each: each.replace("data_o", "valid_o") for each in outputs if "_data_o" in each}
    streams = {} if name in UNWRITTEN_DATA else {a: b for a, b in streams.items() if b in outputs}

    chance = random.Random(name)  # Which data was never given must not depend on the seed.
    dut.clk_i.value = dut.rst_ni.value = 0
    await edge()
    dut.rst_ni.value = 1
    for cycle in range(CYCLES):
        for port in inputs:
            port.value = chance.getrandbits(len(port)) * (cycle >= IDLE)
        await Timer(1, "ns")
        offered = [data for data, valid in streams.items() if str(outputs[valid].value) == "1"]
        unknown = {each for each in flags + offered if not outputs[each].value.is_resolvable}
        assert not unknown, f"in cycle {cycle}"
        await edge()


@pytest.mark.cold_start
@pytest.mark.simulators("icarus")
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.signoff] if name in SLOW else [])
        for name in sorted(set(with_one_reset()) - LEFT_TO_THEIR_OWN_BENCHES)
    ],
)
def test_cold_start(bench, name):
    bench.run(f"argot_{name}", hollow="argot_assert")
