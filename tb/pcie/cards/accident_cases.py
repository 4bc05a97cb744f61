"""The host stops a job at any moment. It ends in the named error or with the right result."""

import random

import cocotb
from cocotb.triggers import Event, Timer

from argot_rtl.art import golden
from argot_rtl.errors import HardwareError
from argot_rtl.host.driver import Accelerator
from tb.pcie.cards.board import CardBoard
from tb.pcie.cards.sweeps import a_problem, sweep
from tb.support.exact import assert_same_sums

WRITE_BACK_NS = 1500
"""The end of a job, with its writes, its flush and its MSI. Half of the accidents fall here."""


async def next_completion(board):
    """Return the time at which a completion next reaches the card."""
    arrived = Event()

    async def watch(tlp):
        board.completions.intercept = None
        arrived.set()
        return tlp

    board.completions.intercept = watch
    await arrived.wait()
    return board.now()


@cocotb.test(timeout_time=400, timeout_unit="us")
async def accidents_at_any_moment(dut):
    board = await CardBoard(dut).power_up(reordering=True)
    accelerator, function = await Accelerator.open(board), board.function
    accidents = [
        (function.clear_master, "BUS_MASTER_OFF"),
        (accelerator.abort, "ABORTED"),
        (board.reset_function, "the job is gone"),
    ]
    began = cocotb.start_soon(next_completion(board))
    await sweep(accelerator)
    job_ns = round((board.interrupts[-1][1] - began.result()) * 1e9)

    async def strike(action):
        await next_completion(board)
        await Timer(random.randint(random.choice([1, job_ns - WRITE_BACK_NS]), job_ns), "ns")
        await action()

    for action, error in random.sample(accidents, len(accidents)):
        accident, problem = cocotb.start_soon(strike(action)), a_problem()
        try:
            assert_same_sums(await accelerator.sweep(problem), golden.sweep(problem))
        except HardwareError as raised:
            if error not in str(raised):
                raise
        await accident
        await function.set_master()
        await Timer(1, "us")
        board.check_guards()
    await sweep(accelerator)
