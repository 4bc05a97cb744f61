"""argot_pe against its block diagram: each stage of the pipeline acts in its own cycle."""

import itertools
import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.arithmetic import LATENCY
from argot_rtl.spec.records import PASS
from tb.pe.model import IN_FLIGHT
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires, random_word

PLANE = 6
"""The route of a ray that stays in the PE. Lower routes are faces."""

# The schedule, in cycles after the issue. A cell takes two cycles from its read to the arithmetic.
DEPTH_READ = 1
SOURCE_READ = DEPTH_READ + LATENCY["multiply"] + LATENCY["emg"]
RAY_READ = SOURCE_READ + 1
RAY_WRITE = SOURCE_READ + 2 + LATENCY["multiply"] + LATENCY["add"]
SUMS_WRITE = IN_FLIGHT
SUMS_READ = SUMS_WRITE - LATENCY["add"] - 2


def traffic():
    """Yield (issue, bank, reset) for each cycle: lone segments, a full pipeline, and a mixture."""
    quiet = [(0, None, 0)] * IN_FLIGHT
    for bank in itertools.cycle((0, 1)):
        yield from [(1, bank, 0), *quiet]
        yield from [(1, bank, 0)] * IN_FLIGHT
        yield from [(1, bank, 1), *quiet]
        for _ in range(4 * IN_FLIGHT):
            yield random.random() < 0.8, None, 0
        yield random.getrandbits(1), None, 1


class Pipeline:
    """The segments by their age in cycles. A reset drops them, and leaves their bank bits."""

    def __init__(self):
        self.flying, self.traffic = set(), traffic()
        self.banks, self.ray = [None] * (IN_FLIGHT + 1), None  # Their registers have no reset.

    def stimulus(self):
        issues, bank, resets = next(self.traffic)
        return {
            "rst_ni": not resets,
            "issue.issue_o": issues,
            "pass_data_i": random_word(PASS, **{} if bank is None else {"bank": bank}),
            "from.data_o": random.randrange(8),
            "to.data_o": random.randrange(8),
        }

    def issue(self, w, fields):
        w.join("issue.claim", "in_claim")
        w.join("issue.reserv", "out_reserv")
        w["issue.sums_in_flight_i"] = any(age <= SUMS_WRITE - SUMS_READ for age in self.flying)
        part = w("last_cell_i").part(fields["bank"], 2)
        w["issue.last_cell_i"] = part if settings()["Ragged"] else -1
        w["from.data_i"], w["to.data_i"] = "issue.from_o", "issue.to_o"
        w["length.data_i"], w["weight.data_i"] = fields["length"], fields["weight"]
        w["busy_o"] = sum({1 << self.banks[age] for age in self.flying})

    def cells(self, w):
        w["cells.cell_sums_only_i"] = settings()["Paired"] and w["cell_sums_only_i"]
        address = w.before("issue.address_o")
        for age, enable, name in (
            (DEPTH_READ, "depth_read", "depth_address"),
            (SOURCE_READ, "source_read", "source_address"),
            (SUMS_READ, "sums_read", "sums_read_address"),
            (SUMS_WRITE, "sums_write", "sums_write_address"),
        ):
            if age != DEPTH_READ:
                w[f"{name}.data_i"], address = address, w[f"{name}.data_o"]
            w[f"cells.{enable}_i"] = age in self.flying
            port = w(f"cells.{name}_i")
            w[port[:-1]], w[port[-1:]] = address, self.banks[age]

    def bands(self, w):
        bands, dropped = settings()["Bands"], 24 - settings()["Significand"]
        for index in range(bands):
            band = f"band[{index}].band."
            for name in "depth", "source", "a", "b":
                w[f"{band}{name}_i"] = w.before(w(f"cells.{name}_o").part(index, bands))
            for name in "a", "b":
                w[w(f"cells.{name}_i").part(index, bands)] = f"{band}{name}_o"
            w[band + "length_i"], w[band + "weight_i"] = "length.data_o", "weight.data_o"
            ray = None if self.ray is None else self.ray >> index * (32 - dropped) << dropped
            w[band + "ray_i"] = ray
            w[w("out_data_o").part(index, bands)] = w(band + "ray_o")[dropped:]

    def rays(self, w):
        origin = w["from.data_o"] if RAY_READ in self.flying else None
        goal = w["to.data_o"] if RAY_WRITE in self.flying else None
        for face in range(PLANE):
            w[w("in_ready_o")[face]], w[w("out_valid_o")[face]] = origin == face, goal == face
        w["plane.out_ready_i"], w["plane.in_valid_i"] = origin == PLANE, goal == PLANE
        w["plane.in_data_i"] = "out_data_o"
        if origin == PLANE:
            self.ray = w["plane.out_data_o"]
        elif origin in range(PLANE):
            self.ray = w[w("in_data_i").part(origin, PLANE)]

    def diagram(self, w):
        fields, issues = PASS.unpack(w["pass_data_i"]), w["issue.issue_o"]
        self.issue(w, fields)
        self.cells(w)
        self.bands(w)
        self.rays(w)
        older = {age + 1 for age in self.flying if age < IN_FLIGHT}
        self.flying = older | ({1} if issues else set()) if w["rst_ni"] else set()
        self.banks = [0, issues and fields["bank"], *self.banks[1:-1]]


@cocotb.test(timeout_time=2, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    pipeline = Pipeline()
    await Wires(dut).check(pipeline.diagram, pipeline.stimulus, cycles=18 * IN_FLIGHT)


@pytest.mark.rules
@pytest.mark.parametrize(("side", "bands", "bits", "options"), [(4, 1, 24, 0), (8, 3, 18, 1)])
def test_pe_wiring(bench, side, bands, bits, options):
    parameters = {"Side": side, "Bands": bands, "Significand": bits, "Signed": 0}
    bench.run("argot_pe", parameters | {"Ragged": options, "Paired": options}, hollow=ALL_MODULES)
