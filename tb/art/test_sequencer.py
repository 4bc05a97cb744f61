"""argot_sequencer, against a mover, a geometry reader and a fabric that take random times.

The bench counts the visits that each copy of a block has had. A load before the store, or a pass on
the wrong bank, leaves a block in memory with too few visits.
"""

import random
from collections import Counter, deque

import cocotb
from cocotb.triggers import RisingEdge

from tb.support.signals import start


@cocotb.test(timeout_time=60, timeout_unit="us")
@cocotb.parametrize(mover_time=[2, 30], fabric_time=[2, 30])
async def every_visit_reaches_memory_once(dut, mover_time, fabric_time):
    for name in (
        "walking",
        "visit_valid",
        "mover_busy",
        "geometry_busy",
        "fabric_busy",
        "bank_busy",
    ):
        dut[f"{name}_i"].value = 0
    await start(dut)
    for _ in range(2):
        # Two of the blocks differ in one bit of their address, and two in all.
        first, width = random.getrandbits(len(dut.block_o)), len(dut.block_o)
        places = first, first ^ 1 << random.randrange(width), first ^ 2**width - 1
        blocks = random.choices(places, k=40)
        visits = deque((block, random.random() < 0.2) for block in blocks)
        memory, banks = Counter(), [None, None]  # a bank holds [block, number of visits]
        fabric = deque()  # [bank, cycles left] of each visit whose passes it has
        moving = geometry = offered_in = overlaps = 0
        move = reading = None
        while True:
            dut.walking_i.value = bool(visits)
            dut.visit_valid_i.value = bool(visits) and not offered_in
            dut.visit_block_i.value, dut.visit_turns_i.value = visits[0] if visits else (0, 0)
            dut.mover_busy_i.value, dut.geometry_busy_i.value = moving > 0, geometry > 0
            dut.fabric_busy_i.value = bool(fabric)
            dut.bank_busy_i.value = sum({1 << bank for bank, _ in fabric})
            await RisingEdge(dut.clk_i)
            if not dut.busy_o.value:
                break
            bank, in_use = int(dut.bank_o.value), {each[0] for each in fabric}
            offered_in = max(offered_in - 1, 0)

            if moving:
                assert move[1] == 1 - bank, "the banks changed under the mover"
                overlaps += bool(fabric)
                if not (moving := moving - 1):
                    loads, spare, block = move
                    assert loads or banks[spare][0] == block
                    if loads:
                        banks[spare] = [block, memory[block]]
                    else:
                        memory[block] = banks[spare][1]
            if dut.load_o.value or dut.store_o.value:
                assert not moving
                assert 1 - bank not in in_use, "the mover took a bank that is being swept"
                move = bool(dut.load_o.value), 1 - bank, int(dut.block_o.value)
                moving = random.randint(1, mover_time)

            if fabric:
                fabric[0][1] -= 1
                if not fabric[0][1]:
                    fabric.popleft()
            if geometry and not dut.hold_passes_o.value and not (geometry := geometry - 1):
                assert banks[bank][0] == reading
                banks[bank][1] += 1
                fabric.append([bank, random.randint(1, fabric_time)])
            if dut.geometry_start_o.value:
                assert not geometry
                reading, geometry = visits[0][0], random.randint(1, 3)
            if dut.visit_ready_o.value:
                assert not (visits.popleft()[1] and in_use), "the rays turned round under way"
                offered_in = random.randint(0, 4)

        assert not any((visits, fabric, moving, geometry))
        assert memory == Counter(blocks)
        assert overlaps or fabric_time < 30, "nothing moved while the fabric was at work"


def test_sequencer(bench):
    bench.run("argot_sequencer")
