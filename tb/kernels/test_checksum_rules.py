"""argot_checksum, hollow inside: copies of any size and place, in every cycle of every step."""

import random
import zlib

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec import shell
from argot_rtl.spec.bitfields import Layout
from argot_rtl.spec.kernels import checksum
from argot_rtl.spec.kernels.checksum import CopyError
from argot_rtl.spec.memory import ADDRESS_WIDTH, BEAT_BYTES, BEAT_OFFSET_WIDTH, LANE_BYTES, RUN
from tb.kernels.steps import Steps
from tb.support.case_lists import follow
from tb.support.draws import carry_into, chance
from tb.support.hollow import ALL_MODULES

WINDOW = 2**ADDRESS_WIDTH


def job(board, length):
    addresses = {name: random.getrandbits(64) for name in ("source", "destination")}
    return addresses | {"board": board % 2**64, "length": length}


def any_length():
    return random.randrange(BEAT_BYTES, 2**32, BEAT_BYTES)


def any_job(good):
    board = random.randrange(0, WINDOW - 2**33, BEAT_BYTES)
    return job(board + (0 if good else random.choice([1, WINDOW])), any_length())


def limits():
    """Yield jobs on both sides of every limit, and jobs whose second half lies beyond a carry."""
    for bit in range(64):
        length = any_length()
        yield job(WINDOW - 2 * length + bit % 2 * BEAT_BYTES, length)
        yield job(WINDOW - 2 * length + 2**bit, length)
        yield job(2**bit, length)
        if bit >= ADDRESS_WIDTH:
            yield job(2**bit - 2 * length, length)
    for bit in range(32):
        yield job(0, 2**bit)
        yield job(0, any_length() | 1 << bit % BEAT_OFFSET_WIDTH)
    for bit in range(BEAT_OFFSET_WIDTH, ADDRESS_WIDTH):
        yield job(carry_into(bit, ADDRESS_WIDTH) - BEAT_BYTES, BEAT_BYTES)
    for board in 0, WINDOW, 2**64 - BEAT_BYTES:
        yield from (job(board, length) for length in (0, 1, BEAT_BYTES))


class Copies(Steps):
    SETTINGS, ERRORS = Layout.of_registers("settings", "", checksum.SETTINGS), CopyError
    EVENTS = *Steps.EVENTS, "written"

    def __init__(self, plan):
        super().__init__(self.upset(any_job) if plan == "upset" else self.briefly(limits()))
        self.crc = self.lane = 0

    def halves(self):
        return self.job["board"] % WINDOW, (self.job["board"] + self.job["length"]) % WINDOW

    def check_ends(self):
        return self.step == "check"

    def refusal(self):
        board, length = self.job["board"], self.job["length"]
        if not length or length % BEAT_BYTES or board % BEAT_BYTES:
            return CopyError.ALIGNMENT
        return CopyError.BOARD_RANGE if board + 2 * length > WINDOW else CopyError.NONE

    def request(self):
        fetches = self.step == "fetch"
        return {
            "to_board": fetches,
            "pcie_address": self.job["source" if fetches else "destination"],
            "board_offset": self.halves()[not fetches],
            "dwords": self.job["length"] // 4,
        }

    def own_stimulus(self, events):
        if chance(0.03):  # Seldom, as each new lane ripples through all of the CRC's logic.
            self.lane = random.getrandbits(8 * LANE_BYTES)
        flows = {"port.out_valid_o": chance(0.4), "port.in_ready_o": chance(0.4)}
        return flows | {"port.written_o": "written" in events, "port.out_data_o": self.lane}

    def own_rules(self, w, starts, fetched):
        w[w("registers.readouts_i").part(1, 2)], w["drain_o"] = self.crc, 0
        beats = self.job["length"] // BEAT_BYTES
        for side, half in zip(("read", "write"), self.halves(), strict=True):
            w[f"port.{side}_run_data_i"] = RUN.pack(first=half // BEAT_BYTES, beats=beats)
            w[f"port.{side}_run_valid_i"] = fetched
        w.join("port.out_", "port.in_")
        for side, layout in zip("io", shell.MEMORY.layouts, strict=True):
            w.spread(f"memory_{side}", layout, "port.memory_")
        if starts or not w["rst_ni"]:
            self.crc = 0
        elif w["port.out_valid_o"] and w["port.in_ready_o"]:
            self.crc = zlib.crc32(w["port.out_data_o"].to_bytes(LANE_BYTES, "little"), self.crc)
        return {"send": w["port.written_o"]}


@cocotb.test(timeout_time=50, timeout_unit="us")
async def a_copy_is_judged_and_takes_its_steps_whatever_meets_it(dut):
    copies = Copies(settings()["plan"])
    await follow(dut, copies)
    assert copies.endings == set(CopyError)


@pytest.mark.rules
@pytest.mark.parametrize("plan", ["upset", "limits"])
def test_checksum_rules(bench, plan):
    bench.run("argot_checksum", {"WindowBytes": f"64'h{WINDOW:X}"}, hollow=ALL_MODULES, plan=plan)
