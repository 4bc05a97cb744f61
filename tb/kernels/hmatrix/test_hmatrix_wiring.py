"""argot_hmatrix and argot_hmatrix_product, hollow inside, with matrices of any size and place."""

import random
from itertools import accumulate

import cocotb
import pytest

from argot_rtl.spec import shell
from argot_rtl.spec.bitfields import Layout
from argot_rtl.spec.kernels.common import COMMAND, STATUS
from argot_rtl.spec.kernels.hmatrix import SETTINGS, ProductError
from argot_rtl.spec.memory import ADDRESS_WIDTH, BEAT_BYTES, RUN
from argot_rtl.spec.shell import TRANSFER_REQUEST, TRANSFER_RESPONSE
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import any_size
from tb.support.wires import Wires

ALL_SETTINGS = Layout.of_registers("settings", "", SETTINGS)
PARTS = "x", "program", "entry", "y"
WINDOW, VECTOR_WORDS, BEAT_WORDS, MOST_BEATS = 2**ADDRESS_WIDTH, 2**17, BEAT_BYTES // 4, 2**28


class Kernel:
    """Runs jobs, as the kernel's registers, its datapath and the shell. `script` has the rules."""

    def __init__(self):
        self.w, self.inputs, self.settings = None, {}, 0
        self.status, self.cycles, self.steps = {}, 0, self.script()

    def stimulus(self):
        quiet = "registers.command_o", "transfer_i", "product.written_o", "drained_i"
        fixed = {"rst_ni": 1, "registers.settings_o": self.settings}
        return dict.fromkeys(quiet, 0) | fixed | self.inputs

    def rules(self, w):
        self.w = w
        status = w("registers.readouts_i").part(0, 3)
        w[status], w[w("registers.readouts_i").part(2, 3)] = (
            STATUS.pack(**self.status),
            VECTOR_WORDS,
        )
        w["irq_o"], w["registers.locked_i"] = (
            self.status.get(name, 0) for name in ("done", "busy")
        )
        w[w("registers.readouts_i").part(1, 3)] = self.cycles
        for name in "x_words_i", "words_i", "entries_i", "y_i":
            w[f"product.{name}"] = None
        w["product.rst_ni"] = w["drain_o"] = 0
        w["transfer_o"] = None
        w[w("transfer_o").field(TRANSFER_REQUEST, "valid")] = 0
        self.inputs = next(self.steps) or {}

    def script(self):
        """Each `yield` gives the next cycle's inputs. What follows it is expected in that cycle."""
        while True:
            beats = [
                any_size(14),
                *(random.choice([any_size(26), random.getrandbits(26)]) for _ in range(3)),
            ]
            large, extra = (
                random.randint(1, 3),
                random.choice([MOST_BEATS - sum(beats), any_size(31)]),
            )
            beats[large] += (extra - random.getrandbits(1)) * (random.random() < 0.25)
            beats[random.randrange(4)] *= random.random() < 0.9
            job = {f"{part}_beats": count for part, count in zip(PARTS, beats, strict=True)}
            board = WINDOW - BEAT_BYTES * (sum(beats) + random.choice([0, -1, 0, -1, any_size(33)]))
            job["board"] = board ^ (random.random() < 0.1) << random.randrange(64)
            job |= {name: random.getrandbits(64) for name in ("source", "destination")}
            job["load"] = any_size(32) * (random.random() < 0.3)
            self.settings = ALL_SETTINGS.pack(**job)
            yield {"registers.command_o": COMMAND.pack(start=1, acknowledge=random.getrandbits(1))}
            self.status = {"busy": 1}
            for _ in range(5):
                yield {"registers.command_o": COMMAND.pack(start=random.getrandbits(1))}
            ended = yield from self.job(job, beats)
            self.status = {"done": 1, **ended}
            yield
            self.w["drain_o"] = self.w.before("drain_o")  # It falls a cycle after the job's end.
            if random.getrandbits(1):
                yield {"registers.command_o": COMMAND.pack(acknowledge=1)}
                self.status["done"] = 0

    def job(self, job, beats):
        if not all(beats) or beats[0] * BEAT_WORDS > VECTOR_WORDS:
            return {"error": ProductError.SIZE}
        x, program, entries, y, end = accumulate(beats, initial=job["board"] // BEAT_BYTES)
        if job["board"] % BEAT_BYTES or end * BEAT_BYTES > WINDOW or sum(beats) >= MOST_BEATS:
            return {"error": ProductError.BOARD_RANGE}
        first, last = (program, y) if job["load"] else (x, program)
        if (failure := (yield from self.transfer(job["source"], first, last))) or job["load"]:
            return failure
        runs = {"words": (x, entries), "entries": (entries, y), "y": (y, end)}
        events = [{}] * any_size(6) + [{"product.written_o": 1}]
        for number, inputs in enumerate([*events, {}, {}, {"drained_i": 1}]):
            self.cycles = number
            yield inputs
            self.w["product.rst_ni"], self.w["drain_o"] = 1, number > len(events)
            self.w["product.x_words_i"] = beats[0] * BEAT_WORDS
            for name, (first, last) in runs.items():
                self.w[f"product.{name}_i"] = RUN.pack(first=first, beats=last - first)
        self.cycles += 1
        return (yield from self.transfer(job["destination"], y, end, to_board=0))

    def transfer(self, address, first, end, to_board=1):
        """Return the status of its failure, if it fails."""
        where = {"pcie_address": address, "board_offset": first * BEAT_BYTES}
        request = TRANSFER_REQUEST.pack(
            valid=1, to_board=to_board, dwords=(end - first) * BEAT_WORDS, **where
        )
        error, waits = random.randrange(16) * (random.random() < 0.15), random.randrange(3)
        for number, response in enumerate([*[{}] * waits, {"ready": 1}, {}, {"done": 1}]):
            yield {"transfer_i": TRANSFER_RESPONSE.pack(error=error, **response)}
            self.w["drain_o"] = not to_board
            if number <= waits:
                self.w["transfer_o"] = request
        return {"error": ProductError.DMA, "dma_error": error} if error else {}


def product(w):
    for number, (name, run) in enumerate(
        (("words", "words"), ("entries", "entries"), ("results", "y"))
    ):
        w.join(f"{name}.memory_", "arbiter.client_", (number, 3))
        w[f"{name}.run_data_i"] = f"{run}_i"
        waits = w.before(f"{name}.run_valid_i") and not w.before(f"{name}.run_ready_o")
        w[f"{name}.run_valid_i"] = waits or not w.before("rst_ni")
        w[w("arbiter.client_writedata_i").part(number, 3)] = "results.memory_writedata_o"
    w[w("arbiter.client_write_i")[:2]] = 0
    for side, layout in zip("io", shell.MEMORY.layouts, strict=True):
        w.spread(f"memory_{side}", layout, "arbiter.memory_")
    for source, sink in (
        ("words.out_", "operands.word_"),
        ("entries.out_", "tiles.beat_"),
        ("y.out_", "results.in_"),
    ):
        w.join(source, sink)
    w["operands.coefficient_data_i"] = w["y.in_data_i"] = "tiles.result_o"
    w["y.in_valid_i"], w["written_o"] = "tiles.y_valid_o", "results.done_o"
    # Half of the FIFO is kept for the results in flight.
    w["tiles.room_i"] = w.before("y.fill_o") < 2 ** (w("y.fill_o").width - 2)


@cocotb.test(timeout_time=20, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    if dut._name == "argot_hmatrix":
        kernel = Kernel()
        await Wires(dut).check(kernel.rules, kernel.stimulus, cycles=5000)
    else:
        await Wires(dut).check(product)


@pytest.mark.signoff("verilator")
def test_steps(bench):
    bench.run("argot_hmatrix", {"WindowBytes": f"64'h{WINDOW:X}"}, hollow=ALL_MODULES)


@pytest.mark.simulators("icarus")
def test_product_wiring(bench):
    bench.run("argot_hmatrix_product", {"VectorWords": 64}, hollow=ALL_MODULES)
