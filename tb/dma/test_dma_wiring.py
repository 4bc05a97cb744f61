"""The descriptor controller's four upper modules against their block diagrams."""

import random

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.dma import (
    DESCRIPTOR,
    ERROR_WIDTH,
    KERNEL_STATUS,
    MOVER_TAG,
    TABLE_ENTRIES,
    TABLE_ID,
    Direction,
    Owner,
)
from tb.dma.draws import error_code
from tb.support.draws import chance
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import packed
from tb.support.wires import Wires

PEEK = 2
"""The peeker follows the two directions, wherever a vector has a part for each."""
REFUSAL = 3
"""The router's refusals follow those three, as a source of the kernel's statuses."""
FETCHERS = "side[0].module.fetch_", "side[1].module.fetch_", "peeker."


def any_grant(arbiter, clients):
    """Return the outputs of a hollow arbiter that grants any one client, or none."""
    index = random.randrange(clients)
    return {f"{arbiter}.grant_o": chance(0.8) << index, f"{arbiter}.index_o": index}


def mover_side(w, side):
    """One direction's module, mover port and watchdog. The read mover also serves the fetchers."""
    module, port, dog = (f"side[{side}].{name}." for name in ("module", "mover_port", "watchdog"))
    way, fetchers = Direction(side).name.lower(), FETCHERS if side == Direction.READ else []
    w.join(module + "out_", port + "in_")
    w.join(module + "complete_", port + "complete_")
    w.join(port, f"{way}_mover_")
    w.join(port, dog)
    w[f"{way}_mover_abort_o"], w[module + "give_up_i"] = dog + "abort_o", dog + "give_up_o"
    w[dog + "ended_i"] = any(w[name + "ended_o"] for name in (module, *fetchers))
    w[dog + "waiting_i"] = module + "waiting_o"
    for index, name in enumerate(fetchers, 2):
        w[w(dog + "waiting_i")[index]] = name + "waiting_o"
        w[name + "overdue_i"], w[name + "give_up_i"] = (
            w(dog + "overdue_o")[index],
            dog + "give_up_o",
        )
        w.join(name + "complete_", port + "complete_")

    w[module + "address_i"], w[module + "writedata_i"] = "dma_reg_address_i", "dma_reg_writedata_i"
    addressed = w[w("dma_reg_address_i")[w(module + "address_i").width]] == side
    w[module + "write_i"] = addressed and w["dma_reg_write_i"] and not w["dma_reg_waitrequest_o"]
    peeked = side == Direction.READ and w["peeker.arrive_o"]
    w[module + "table_write_i"] = w[f"{way}_table_write_i"] and not peeked
    w[module + "table_data_i"], w[f"{way}_table_waitrequest_o"] = f"{way}_table_writedata_i", 0
    w.join(module + "report_", "reporter.report_", (side, 2))
    w[w("reporter.table_base_i").part(side, 2)] = module + "table_base_o"
    w.join(module + "kernel_", "kernel_channel.out_", (side, 3))
    w.join(module + "kernel_", "kernel_channel.", (side, 3))


def controller(w):
    w["*.rst_ni"] = "rst_pcie_ni"
    for side in Direction:
        mover_side(w, side.value)
    w.join("peeker.in_", "kernel_channel.out_", (PEEK, 3))
    for name in "retire_", "busy":
        w.join("peeker." + name, "kernel_channel." + name, (PEEK, 3))
    w["peeker.up_i"] = "kernel_channel.pcie_up_o"
    w["peeker.table_data_i"] = "read_table_writedata_i"
    w["peeker.table_write_i"] = "read_table_write_i"
    w["kernel_channel.kernel_descriptor_data_i"] = "kernel_descriptor_data_i"
    w.join("reporter.", "report_")

    # An access waits for one cycle, in which a read is looked up.
    awake, reading = w.before("rst_pcie_ni"), w.before("dma_reg_read_i")
    asked = reading or w.before("dma_reg_write_i")
    w["dma_reg_waitrequest_o"] = not (awake and asked and w.before("dma_reg_waitrequest_o"))
    side = w.before(w("dma_reg_address_i")[w("side[0].module.address_i").width])
    source = f"side[{side}].module.readdata_o" if reading else "dma_reg_readdata_o"
    w["dma_reg_readdata_o"] = awake and w.before(source)


class Controller:
    """The controller's diagram. A fetch is chosen in one cycle, and offered from the next."""

    CLIENTS = *FETCHERS[:PEEK], "peeker.fetch_"

    def __init__(self):
        self.chosen = self.shown = None

    def stimulus(self):
        """Let few fetches end at once, so that each alone must count."""
        ends = (f"{name}ended_o" for name in FETCHERS)
        return any_grant("fetch_arbiter", len(FETCHERS)) | {name: chance(0.2) for name in ends}

    def __call__(self, w):
        controller(w)
        chosen, ready = self.chosen, w["side[0].mover_port.fetch_ready_o"]
        rivals = {Direction.READ: PEEK, PEEK: Direction.READ}  # They share a table port.
        for client, name in enumerate(self.CLIENTS):
            rival = rivals.get(client)
            blocked = rival is not None and (chosen == rival or w[FETCHERS[rival] + "waiting_o"])
            asks = w[name + "valid_o"] and chosen != client and not blocked
            w[w("fetch_arbiter.request_i")[client]] = asks
            w[name + "ready_i"] = ready and chosen == client
        withdrawn = chosen == PEEK and not w["peeker.fetch_valid_o"]
        offered = chosen is not None and not withdrawn
        w["side[0].mover_port.fetch_valid_i"], w["side[1].mover_port.fetch_valid_i"] = offered, 0
        w["*.fetch_data_i"] = None if self.shown is None else self.CLIENTS[self.shown] + "data_o"
        w["fetch_arbiter.advance_i"] = chooses = ready or not offered

        if chooses:
            self.shown = w["fetch_arbiter.index_o"]
            self.chosen = self.shown if w["fetch_arbiter.grant_o"] else None
        if not w["rst_pcie_ni"]:
            self.chosen = None


class Module:
    """The diagram of argot_dma_module. It remembers the first error of the present batch."""

    REGISTERED = "registers.failure_i", "report_valid_o", "report_id_o", "report_error_o"

    def __init__(self):
        self.first_error, self.next = 0, dict.fromkeys(self.REGISTERED)

    def stimulus(self):
        """Errors are rare enough, and the FIFO so often empty, that one bit of them decides."""
        return {
            "fetcher.out_error_o": error_code(0.5),
            "scheduler.retire_error_o": packed([error_code(0.3), error_code(0.9)], ERROR_WIDTH),
            "batches.fill_o": chance(0.5) << random.randrange(TABLE_ENTRIES.bit_length()),
        }

    def __call__(self, w):
        w.join("registers.batch_", "batches.in_")
        w.join("fetcher.batch_", "batches.out_")
        w.join("fetcher.", "fetch_")
        w.join("scheduler.", "")
        w["registers.stray_write_i"] = "fetcher.stray_o"
        for name in "data_i", "valid_i", "ready_o":
            w.wire(w(f"scheduler.in_{name}").part(1, 2), f"kernel_{name}")
        for name in "retire_id_o", "retire_error_o", "retire_valid_o", "retire_ready_i", "busy_o":
            w.wire(w(f"scheduler.{name}").part(1, 2), f"kernel_{name}")

        def cpu(name):
            return w(f"scheduler.{name}").part(0, 2)

        fetch_error, free = w["fetcher.out_error_o"], not w["report_valid_o"]
        skips = w["fetcher.out_valid_o"] and fetch_error and not w[cpu("busy_o")]
        w[cpu("in_data_i")], w[cpu("retire_ready_i")] = "fetcher.out_data_o", free
        w[cpu("in_valid_i")] = w["fetcher.out_valid_o"] and not fetch_error
        w["fetcher.out_ready_i"] = bool(w[cpu("in_ready_o")] or (skips and free))
        held = "batches.fill_o", "fetcher.busy_o", cpu("busy_o"), "report_valid_o"
        w["registers.busy_i"] = any(w[each] for each in held)

        for name, value in self.next.items():
            w[name] = value
        skipped = w("fetcher.out_data_o").field(DESCRIPTOR, "id")
        retiring = w[skipped if skips else cpu("retire_id_o")]
        own_error = fetch_error if skips else w[cpu("retire_error_o")]
        self.step(w, retiring, own_error, retires=free and (skips or w[cpu("retire_valid_o")]))

    def step(self, w, retiring, own_error, retires):
        """Expect a report to carry its batch's first error, and to wait until it is taken."""
        failure, valid = 0, w["report_valid_o"] and not w["report_ready_i"]
        last, error = TABLE_ID.unpack(retiring)["last"], self.first_error or own_error
        report = (
            (w["report_id_o"], w["report_error_o"]) if w["report_valid_o"] else (retiring, error)
        )
        if not w["rst_ni"]:
            self.first_error, valid = 0, 0
        elif retires:
            failure, valid = own_error, last or w["registers.report_all_o"]
            self.first_error = 0 if last else error
        self.next = dict(zip(self.REGISTERED, (failure, valid, *report), strict=True))


def kernel_channel(w):
    up = w["pcie_reset.up_o"]
    for domain, far in ("kernel", "pcie"), ("pcie", "kernel"):
        w[f"{domain}_reset.rst_ni"] = f"rst_{domain}_ni"
        w[f"{domain}_reset.link_i"] = f"{far}_reset.link_o"
        w[f"{domain}_up_o"] = f"{domain}_reset.up_o"
        w.join(("descriptors" if domain == "kernel" else "statuses") + ".in_", f"{domain}_reset.")
        w.join(("statuses" if domain == "kernel" else "descriptors") + ".out_", f"{domain}_reset.")
    w["kernel_reset.busy_i"], w["pcie_reset.busy_i"] = 0, w["busy_i"] != 0
    w["router.rst_ni"] = w["status_arbiter.rst_ni"] = up
    w.join("descriptors.in_", "kernel_descriptor_")
    w.join("descriptors.out_", "router.in_")
    w.join("router.out_", "out_")
    w["out_valid_o"] = up and w["router.out_valid_o"]
    w.join("statuses.out_", "kernel_status_")
    w["kernel_status_word_o"] = w("statuses.out_data_o")[KERNEL_STATUS.width :]
    w["kernel_status_data_o"] = w("statuses.out_data_o")[: KERNEL_STATUS.width]
    w[w("statuses.in_data_i")[KERNEL_STATUS.width :]] = "retire_word_i"


class KernelChannel:
    """The channel's diagram. A status is noticed, chosen and written, in a cycle each."""

    def __init__(self):
        self.noticed, self.chosen = 0, None

    def stimulus(self):
        return any_grant("status_arbiter", REFUSAL + 1) | {
            "pcie_reset.up_o": chance(0.9),
            "router.refusal_error_o": error_code(0.7),
            "retire_error_i": packed([error_code(0.5) for _ in range(REFUSAL)], ERROR_WIDTH),
        }

    def __call__(self, w):
        kernel_channel(w)
        up, chosen = w["pcie_reset.up_o"], self.chosen
        free, written = chosen is None, chosen is not None and w["statuses.in_ready_o"]
        w["status_arbiter.request_i"], w["status_arbiter.advance_i"] = self.noticed, free
        w["statuses.in_valid_i"] = not free
        w["router.refusal_ready_i"] = written and chosen == REFUSAL
        w["retire_ready_o"] = (written and 1 << chosen) if up else -1
        w[w("statuses.in_data_i")[: KERNEL_STATUS.width]] = None if free else self.status(w)

        asking = w["retire_valid_i"] | w["router.refusal_valid_o"] << REFUSAL
        self.noticed = up and asking & ~(0 if free else 1 << chosen)
        if written or not up:
            self.chosen = None
        elif free and w["status_arbiter.grant_o"]:
            self.chosen = w["status_arbiter.index_o"]

    def status(self, w):
        ports = w("router.out_data_o").field(DESCRIPTOR, "id"), "router.refusal_error_o"
        if self.chosen != REFUSAL:
            ports = (w(f"retire_{name}_i").part(self.chosen, REFUSAL) for name in ("id", "error"))
        identifier, error = (w[port] for port in ports)
        wrote = self.chosen == Direction.WRITE and not error
        return KERNEL_STATUS.pack(id=identifier, done=not error, direction=wrote, error=error)


class Scheduler:
    """The diagram of argot_dma_scheduler: an arbiter, and a tracker for each owner."""

    def stimulus(self):
        return {}

    def __call__(self, w):
        winner, tag = w["arbiter.index_o"], MOVER_TAG.unpack(w["complete_tag_i"])
        chosen = DESCRIPTOR.unpack(w[w("in_data_i").part(winner, 2)])
        new_id = MOVER_TAG.pack(owner=winner, slot=w[f"owner[{winner}].tracker.issue_slot_o"])
        w["out_data_o"] = DESCRIPTOR.pack(**chosen | {"id": new_id})
        w["out_valid_o"], w["arbiter.advance_i"] = w["arbiter.grant_o"] != 0, "out_ready_i"
        w["in_ready_o"] = w["out_ready_i"] and w["arbiter.grant_o"]
        for owner in Owner.CPU.value, Owner.KERNEL.value:
            tracker = f"owner[{owner}].tracker."
            for name in "retire_", "ended", "waiting", "busy":
                w.join(tracker + name, name, (owner, 2))
            asks = w[w("in_valid_i")[owner]] and w[tracker + "issue_ready_o"]
            w[w("arbiter.request_i")[owner]] = asks
            w[tracker + "issue_id_i"] = chosen["id"]
            w[tracker + "issue_valid_i"] = w("in_ready_o")[owner]
            w[tracker + "complete_slot_i"] = tag["slot"]
            w[tracker + "complete_valid_i"] = w["complete_valid_i"] and tag["owner"] == owner


CASES = {
    "controller": (Controller, {"SyncSlip": 1, "MoverTimeout": 700}, 400),
    "module": (Module, {}, 1000),
    "kernel_channel": (KernelChannel, {"SyncSlip": 1}, 1000),
    "scheduler": (Scheduler, {}, 600),
}
"""Each module's diagram, its parameters, and the cycles in which its rare events all happen."""


@cocotb.test(timeout_time=5, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    diagram = CASES[dut._name.removeprefix("argot_dma_")][0]()
    await Wires(dut).check(diagram, diagram.stimulus, settings()["cycles"])


@pytest.mark.rules
@pytest.mark.parametrize("name", CASES)
def test_dma_wiring(bench, name):
    _, parameters, cycles = CASES[name]
    bench.run(f"argot_dma_{name}", parameters, hollow=ALL_MODULES, cycles=cycles)
