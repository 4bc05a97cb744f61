"""The two models of the PHY, and the CRC that the benches check the link against."""

import subprocess
from dataclasses import astuple, replace
from functools import reduce
from operator import or_
from pathlib import Path
from random import Random

import pytest

from argot_rtl.cosim import phy, tools
from argot_rtl.errors import InputError
from argot_rtl.spec.link import NOVO_G, WORD_WIDTH, Phy
from tb.link.wire import crc24, crc_of
from tb.support.compiler import cxx

CYCLES = 20_000


def python_trace(parameters, cut):
    """Do what phy_trace.cpp does."""
    cable, ready, arrivals = phy.Cable(parameters, Random(1)), False, {}
    for cycle in range(CYCLES):
        cable.cut = cycle in cut
        if ready:
            cable.send(5 * cycle, phy.Word(0, False))
        ready = cable.ready(5 * cycle)
        if word := cable.deliver(5 * cycle):
            arrivals[cycle] = word.control << WORD_WIDTH | word.data
    return arrivals


@pytest.fixture(scope="module")
def cpp_trace(tmp_path_factory):
    program = tmp_path_factory.mktemp("phy") / "trace"
    source, headers = Path(__file__).with_name("phy_trace.cpp"), Path(phy.__file__).parent
    command = [cxx(), "-Wall", "-Werror", "-I", headers, "-o", program, source]
    subprocess.run(command, env=tools.environment(), check=True)

    def trace(parameters, cut):
        numbers = *astuple(parameters), CYCLES, cut.start, cut.stop
        lines = subprocess.check_output([program, *map(repr, numbers)], text=True).splitlines()
        return {int(cycle, 16): int(word, 16) for cycle, word in map(str.split, lines)}

    return trace


def test_a_busy_cable_has_its_line_rate_and_its_latency():
    arrivals = python_trace(NOVO_G, range(0))
    first = min(arrivals)
    assert first == 1 + 2 + 100  # ready, 8.4 ns on the wire, 500 ns
    gbps = len(arrivals) * WORD_WIDTH / (5 * (CYCLES - first))
    assert gbps == pytest.approx(32 * 64 / 67, rel=1e-3)


@pytest.mark.parametrize("parameters", [NOVO_G, Phy(10, 1, 33, queue=1), Phy(100, latency_ns=0)])
def test_both_models_give_the_same_times_and_lose_the_same_words(cpp_trace, parameters):
    cut = range(500, 700)
    arrivals = python_trace(parameters, cut)
    assert arrivals == cpp_trace(parameters, cut)
    whole = python_trace(parameters, range(0))
    assert arrivals == {cycle: 0 for cycle in whole if cycle not in cut} != whole


def test_both_models_flip_every_bit_and_the_flag_at_the_given_rate(cpp_trace):
    for trace in (python_trace, cpp_trace):
        words = trace(replace(NOVO_G, bit_error_rate=3e-3), range(0)).values()
        rate = sum(word.bit_count() for word in words) / (len(words) * (WORD_WIDTH + 1))
        assert rate == pytest.approx(3e-3, rel=0.05)  # about five standard deviations
        assert reduce(or_, words) == (2 << WORD_WIDTH) - 1


@pytest.mark.parametrize(
    "change",
    [{"line_gbps": 0}, {"coding": 1.1}, {"latency_ns": -1}, {"bit_error_rate": 1}, {"queue": 0}],
    ids=str,
)
def test_an_impossible_phy_is_refused(change):
    with pytest.raises(InputError, match=f"the PHY needs .*{next(iter(change))}"):
        Phy(**change)


def test_the_crc_has_the_check_value_of_interlakens():
    assert crc24(b"123456789") == 0xB4F3E6


@pytest.mark.parametrize("word", [0, (1 << WORD_WIDTH) - 1], ids=["zeros", "ones"])
def test_a_stuck_wire_is_no_intact_word(word):
    assert crc_of([word]) != word & 0xFFFFFF
