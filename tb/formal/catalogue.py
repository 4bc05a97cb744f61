"""The proofs, with their engines and parameters. docs/developing/formal.md explains each."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from argot_rtl.cosim.design import RTL, Design
from argot_rtl.spec.pcie import COMPLETION_TIMEOUT_CYCLES
from tb.formal.prover import HERE, SECONDS, STEPS, Prover


class Edit(NamedTuple):
    """A change to a copy of one file of `rtl/`."""

    module: str
    old: str
    new: str

    def write(self, folder):
        (path,) = RTL.rglob(f"{self.module}.sv")
        text = path.read_text()
        assert text.count(self.old) == 1, f"{path} must hold {self.old!r} exactly once"
        (folder / path.name).write_text(text.replace(self.old, self.new))


@dataclass(frozen=True)
class Proof:
    block: str
    engine: str
    parameters: dict = field(default_factory=dict)
    free_memories: bool = False
    skewed: bool = False
    """Replace the synchroniser by the model in `skewed/`."""
    edits: tuple[Edit, ...] = ()
    rules: str = "*"
    """The names of the assertions to prove."""
    power_up_values: bool = False
    """Start the reset handshake from these. Its own proof starts from any state."""
    long: bool = False
    """Leave it to `make formal`, give it more time, and look twice as far for its covers."""
    covered: bool = True
    """Look for its covers. If they lie too deep, a smaller proof of the block reaches them."""

    @property
    def top(self):
        """The module in `proofs/` that holds the block and its properties."""
        return f"argot_{self.block}_proof"

    def prover(self, folder, scratch, *bugs):
        """Return a prover that works in `folder`. Edited sources go into `scratch`."""
        for edit in (*self.edits, *bugs):
            edit.write(scratch)
        models = [HERE / "skewed"] if self.skewed else []
        folders = (RTL, HERE / "rules", HERE / "proofs", *models, scratch)
        design = Design(self.top, self.parameters, folders)
        steps, seconds = (2 * STEPS, 6 * SECONDS) if self.long else (STEPS, SECONDS)
        options = self.free_memories, self.power_up_values, steps, self.block in WITH_ASSERTIONS
        return Prover(design, folder, self.engine, *options, seconds)


WITH_ASSERTIONS = {
    *("channel", "two_way_channel", "dma_scheduler", "link_protocol"),
    *("memory_reader", "memory_writer", "memory_gate"),
}
"""The blocks whose proofs include the assertions in their RTL. Others would take far longer."""

NARROW_BEATS = (Edit("argot_memory_pkg", "int BeatWidth = 512;", "int BeatWidth = 16;"),)
PROMPT_IDLES = (Edit("argot_link_pkg", "int LinkIdleCycles = 16;", "int LinkIdleCycles = 2;"),)
CLEARED_FIFOS = (
    Edit(
        "argot_fifo",
        "words_q[Depth];",
        "words_q[Depth] = '{default: '0};\n  initial out_data_o = '0;",
    ),
)
"""Bits that a proof ties to zero then stay zero in a FIFO, and drop out of the model."""

PROOFS = {
    "dual_clock_fifo_8": Proof(
        "dual_clock_fifo",
        "pdr",
        {"Depth": 8, "PowerUpValues": 1},
        skewed=True,
        power_up_values=True,
    ),
    "dual_clock_fifo_rules_8": Proof(
        "dual_clock_fifo", "lemmas", {"Depth": 8, "Handshakes": 0}, skewed=True
    ),
    "dual_clock_fifo_2": Proof("dual_clock_fifo", "pdr", {"Depth": 2}, skewed=True),
    "reset_handshake": Proof("reset_handshake", "pdr", skewed=True),
    "reset_handshake_power_up": Proof(
        "reset_handshake", "pdr", {"PowerUpValues": 1}, skewed=True, power_up_values=True
    ),
    "channel_2": Proof("channel", "induction", {"Depth": 2}),
    "channel_32": Proof("channel", "induction", {"Depth": 32}),
    "channel_128": Proof("channel", "induction", {"Depth": 128}, long=True),
    **{
        f"two_way_channel_{n}": Proof("two_way_channel", "induction", {"Depth": n}, long=n > 2)
        for n in (2, 32, 128)
    },
    **{f"arbiter_{n}": Proof("arbiter", "pdr", {"Clients": n}) for n in (2, 3, 5, 16)},
    "scheduler": Proof("dma_scheduler", "induction", {"Slots": 8}),
    "splitter": Proof("dma_splitter", "pdr"),
    **{
        f"controller_{n}": Proof(
            "dma_controller", "pdr", {"ReadyLatency": n}, free_memories=True, power_up_values=True
        )
        for n in (1, 3)
    },
    "mover_tags": Proof("mover_tags", "pdr"),
    "mover_cutter": Proof("mover_cutter", "induction"),
    "mover_unloader": Proof("mover_unloader", "induction"),
    "mover_stores": Proof("mover_stores", "induction"),
    "mover_loads": Proof("mover_loads", "induction"),
    "registers": Proof("registers", "induction"),
    **{
        f"memory_reader_{n}": Proof("memory_reader", "induction", {"Depth": n}, long=n > 128)
        for n in (32, 128, 256)
    },
    **{
        f"memory_writer_{n}": Proof(
            "memory_writer", "induction", {"ReadBack": n}, free_memories=True
        )
        for n in (0, 1)
    },
    **{
        f"memory_arbiter_{n}": Proof(
            "memory_arbiter", "pdr", {"Clients": n, "Reads": 2}, edits=NARROW_BEATS
        )
        for n in (2, 5)
    },
    "memory_gate": Proof("memory_gate", "induction"),
    "axi_bridge": Proof("axi_bridge", "lemmas", edits=CLEARED_FIFOS),
    "axi_arbiters": Proof("axi_arbiters", "pdr"),
    "axi_write_crossing": Proof("axi_crossings", "pdr", {"Writes": 1}, free_memories=True),
    "axi_read_crossing": Proof("axi_crossings", "pdr", {"Writes": 0}),
    "axi_control": Proof("axi_control", "pdr", free_memories=True),
    "link_protocol": Proof("link_protocol", "lemmas", free_memories=True, edits=PROMPT_IDLES),
    "link_resets": Proof("link_resets", "pdr"),
    "link_answers": Proof("link_resets", "pdr", {"Answers": 1}, rules="*answered_before_up.*"),
}


def _larger(name, **parameters):
    """Return a proof with the larger parameters that ship."""
    small = PROOFS[name]
    return replace(small, parameters=small.parameters | parameters, long=True, covered=False)


PROOFS |= {
    **{
        f"dual_clock_fifo_rules_{n}": _larger("dual_clock_fifo_rules_8", Depth=n)
        for n in (16, 32, 128)
    },
    "mover_tags_64": _larger("mover_tags", Tags=64, TimeoutCycles=COMPLETION_TIMEOUT_CYCLES),
    "mover_loads_32": _larger("mover_loads", Slots=32),
    "memory_arbiter_2x32": _larger("memory_arbiter_2", Reads=32),
    "memory_arbiter_3x64": _larger("memory_arbiter_2", Clients=3, Reads=64),
    "axi_bridge_32x64": _larger("axi_bridge", Reads=32, Writes=64),
    "axi_arbiters_64": _larger("axi_arbiters", Bursts=64),
    "axi_write_crossing_32": _larger("axi_write_crossing", Bursts=32, Depth=128),
    "axi_read_crossing_32": _larger("axi_read_crossing", Bursts=32, Depth=128),
    "axi_control_1024": _larger("axi_control", Timeout=1024),
    "link_protocol_512": replace(_larger("link_protocol", Window=512, Burst=32), edits=()),
}
