"""The descriptor controller's three upper modules against their block diagrams."""

import cocotb
import pytest

from argot_rtl.spec.dma import DESCRIPTOR, KERNEL_STATUS, TABLE_ID, Direction
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires

PEEK = 2
"""The peeker follows the two directions, wherever a vector has a part for each."""


def mover_side(w, side, fetchers):
    """One direction's module, mover port and watchdog. The read mover also serves the fetchers."""
    module, port, dog = (f"side[{side}].{name}." for name in ("module", "mover_port", "watchdog"))
    way, fetchers = Direction(side).name.lower(), fetchers if side == Direction.READ else []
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
    # Whose fetch goes next is a matter of state, which test_controller checks.
    w[module + "fetch_ready_i"] = w[port + "fetch_data_i"] = None
    w[port + "fetch_valid_i"] = None if fetchers else 0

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
    fetchers = "side[0].module.fetch_", "side[1].module.fetch_", "peeker."
    for side in Direction:
        mover_side(w, side.value, fetchers)
    for name in "fetch_arbiter.request_i", "fetch_arbiter.advance_i", "peeker.fetch_ready_i":
        w[name] = None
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


class Module:
    """The diagram of argot_dma_module. It remembers the first error of the present batch."""

    REGISTERED = "registers.failure_i", "report_valid_o", "report_id_o", "report_error_o"

    def __init__(self):
        self.first_error, self.next = 0, dict.fromkeys(self.REGISTERED)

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
        report = (w["report_id_o"], w["report_error_o"]) if valid else (None, None)
        if not w["rst_ni"]:
            self.first_error, valid, report = 0, 0, (None, None)
        elif retires:
            last, error = TABLE_ID.unpack(retiring)["last"], self.first_error or own_error
            failure, valid, report = (
                own_error,
                last or w["registers.report_all_o"],
                (retiring, error),
            )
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
    w["statuses.in_data_i"] = None
    w[w("statuses.in_data_i")[KERNEL_STATUS.width :]] = "retire_word_i"
    # Whose status goes next is a matter of state, which test_controller checks.
    w["status_arbiter.request_i"] = w["status_arbiter.advance_i"] = None
    w["statuses.in_valid_i"] = w["router.refusal_ready_i"] = None
    w["retire_ready_o"] = None if up else 0b111


@cocotb.test(timeout_time=1, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    diagrams = {"controller": controller, "module": Module(), "kernel_channel": kernel_channel}
    await Wires(dut).check(diagrams[dut._name.removeprefix("argot_dma_")])


CASES = {
    "controller": {"SyncSlip": 1, "MoverTimeout": 700},
    "module": {},
    "kernel_channel": {"SyncSlip": 1},
}


@pytest.mark.simulators("icarus")
@pytest.mark.parametrize("name", CASES)
def test_dma_wiring(bench, name):
    bench.run(f"argot_dma_{name}", CASES[name], hollow=ALL_MODULES)
