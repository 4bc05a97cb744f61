"""argot_be_tally: two runs of rays are counted exactly, up to the limits and through resets."""

import random
from collections import Counter

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from tb.support.wires import Wires


class Runs:
    """The rays that have yet to cross, for each kind of face: `rays[1]` are those at a wall.

    The rays of the kind `wall` cross first. A count shows only at zero and at half its range, so
    the stimulus steers it to those, by way of the powers of two and of any other values.
    """

    def __init__(self):
        self.width, self.rays, self.wall = settings()["Width"], [0, 0], 1
        self.half, self.seen = 1 << self.width - 1, Counter()

    def has_room(self, wall):
        starts_a_third_run = wall == self.wall and self.rays[1 - wall]
        return max(self.rays) < self.half and not starts_a_third_run

    def more(self, wall):
        """Return a number of rays that the count of this kind can hold."""
        held = self.rays[wall]
        if not any(self.rays) and random.random() < 0.5:
            return random.randint(1, 3)
        goals = (
            (1 << random.randrange(self.width)) + random.randint(-1, 2),
            self.half + random.randint(-2, 1),
            random.randrange(self.half),
            random.randrange(self.half << (random.random() < 0.3)),
        )
        return max(random.choice(goals) - held, 1)

    def stimulus(self):
        wall, due = random.getrandbits(1), self.rays[self.wall]
        if not any(self.rays) and random.random() < 0.5:
            wall = self.wall
        stuck = due > self.half + 4 or (due > 8 and not self.has_room(1 - self.wall))
        adds = self.has_room(wall) and random.random() < 0.5
        return {
            "rst_ni": random.random() > (0.3 if stuck else 0.02),
            "more_wall_i": wall,
            "more_valid_i": adds,
            "more_i": self.more(wall) if adds else random.getrandbits(self.width),
            "moved_i": due > 0 and random.random() < 0.6,
        }

    def rules(self, w):
        now, later = self.rays[self.wall], self.rays[1 - self.wall]
        w["due_o"], w["wall_o"], w["busy_o"] = now > 0, self.wall, now + later > 0
        w["more_ready_o"] = self.has_room(w["more_wall_i"])

        self.rays[self.wall] -= w["moved_i"]
        if w["more_valid_i"]:
            self.rays[w["more_wall_i"]] += w["more_i"]
        elif later and not now:
            self.wall ^= 1
            self.seen["a turn"] += 1
        self.seen["the first run at its limit"] += now == self.half
        self.seen["the later run at its limit"] += later == self.half
        self.seen["a turn that waits"] += later and not now and w["more_valid_i"]
        if not w["rst_ni"]:
            self.rays, self.wall = [0, 0], 1


@cocotb.test(timeout_time=20, timeout_unit="us")
async def every_ray_is_counted_in_its_run(dut):
    runs = Runs()
    await Wires(dut, hollow=False).check(runs.rules, runs.stimulus, cycles=5000)
    assert all(runs.seen.values()), runs.seen


@pytest.mark.rules
@pytest.mark.parametrize("width", [4, 13])
def test_be_tally(bench, width):
    bench.run("argot_be_tally", {"Width": width})
