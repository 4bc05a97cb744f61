"""argot_link_crc in both directions, with a reset in any cycle."""

import random

import cocotb
import pytest

from argot_rtl.spec.link import CONTROL, CRC_POLYNOMIAL, CRC_WIDTH, WORD_WIDTH
from tb.link.wire import crc24, crc_of
from tb.support.wires import Wires, random_word

ONES = CONTROL.largest("crc")


class Sender:
    """The word on offer, and the data words since the last control word."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.word, self.control, self.valid, self.burst = 0, 1, 0, []

    def stimulus(self):
        control, word = random.random() < 0.3, random.getrandbits(WORD_WIDTH)
        return {"in_control_i": control, "in_word_i": word & ~CONTROL.pack(crc=ONES * control)}

    def rules(self, w):
        w["tx_data_o"], w["tx_control_o"], w["tx_valid_o"] = self.word, self.control, self.valid
        w["in_ready_o"] = w["tx_ready_i"] or not self.valid
        if w["in_ready_o"]:
            self.valid = w["in_valid_i"]
        if w["in_ready_o"] and w["in_valid_i"]:
            self.word, self.control = w["in_word_i"], w["in_control_i"]
            self.burst.append(self.word)
            if self.control:
                self.word, self.burst = self.word | crc_of(self.burst), []
        if not w["rst_ni"]:
            self.reset()


def unshifted(remainder):
    """Divide by x ** CRC_WIDTH, modulo the polynomial."""
    for _ in range(CRC_WIDTH):
        remainder = (remainder ^ remainder % 2 * (1 << CRC_WIDTH | CRC_POLYNOMIAL)) >> 1
    return remainder


def lookalike(burst):
    """Return a data word whose lowest bits are the CRC of the burst up to and including it."""
    start, crc = random.randbytes((WORD_WIDTH - 2 * CRC_WIDTH) // 8), random.getrandbits(CRC_WIDTH)
    before = crc24(b"".join(word.to_bytes(WORD_WIDTH // 8) for word in burst) + start) ^ ONES
    patch = before ^ unshifted(unshifted(crc ^ ONES) ^ crc)
    return (int.from_bytes(start) << CRC_WIDTH | patch) << CRC_WIDTH | crc


class Receiver:
    """The last word that came, and the data words since the last control word."""

    def __init__(self):
        self.word, self.verdicts = 0, set()
        self.reset()

    def reset(self):
        self.control, self.valid, self.intact, self.burst = 1, 0, False, []

    def stimulus(self):
        """Send a CRC that is right, or wrong in one bit. A gap may repeat the last word."""
        if random.random() < 0.25:
            return {"rx_valid_i": 0} | ({"rx_data_i": self.word} if random.random() < 0.5 else {})
        word, control = random_word(CONTROL, crc=0), random.random() < 0.6
        if control:
            error = (random.random() < 0.5) << random.randrange(CRC_WIDTH)
            word |= crc_of([*self.burst, word]) ^ error
        else:
            word = lookalike(self.burst)
        return {"rx_valid_i": 1, "rx_control_i": control, "rx_data_i": word}

    def rules(self, w):
        w["out_word_o"], w["out_control_o"] = self.word, self.control
        w["out_valid_o"], w["out_intact_o"] = self.valid, self.intact
        self.word, self.valid, self.intact = w["rx_data_i"], w["rx_valid_i"], False
        if self.valid:
            self.control = w["rx_control_i"]
            self.burst.append(self.word)
            if self.control:
                self.intact, self.burst = self.word & ONES == crc_of(self.burst), []
                self.verdicts.add(self.intact)
        if not w["rst_ni"]:
            self.reset()


@cocotb.test(timeout_time=5, timeout_unit="us")
async def each_control_word_gets_its_bursts_crc_and_only_one_that_has_it_is_intact(dut):
    sender, receiver = Sender(), Receiver()

    def stimulus():
        return sender.stimulus() | receiver.stimulus() | {"rst_ni": random.random() < 0.94}

    def rules(w):
        sender.rules(w)
        receiver.rules(w)

    await Wires(dut).check(rules, stimulus, cycles=500)
    assert receiver.verdicts == {False, True}


@pytest.mark.simulators("icarus")
def test_crc(bench):
    bench.run("argot_link_crc")
