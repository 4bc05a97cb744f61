"""argot_link from end to end."""

import cocotb

from tb.link.rig import Rig


@cocotb.test(timeout_time=200, timeout_unit="us")
async def rays_cross_a_noisy_cable(dut):
    rig = await Rig(dut, ratios=(1, 1, 1, 1)).start()
    rig.set_phy(bit_error_rate=1e-4)
    await rig.exchange(200)
    rig.assert_healthy()


def test_link(bench):
    bench.run("argot_link_bench", {"Width": 96, "Channels": 4, "Latency": 8, "Timeout": 1024})
