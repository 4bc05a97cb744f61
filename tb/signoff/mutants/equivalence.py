"""Try to prove that a mutant changes nothing at the ports of its module.

Every limit is one of effort, such as a size or a number of conflicts, and none is one of time. So
the same mutants are proved on any machine.
"""

import re
from pathlib import Path

from argot_rtl.cosim.design import Design
from tb.support.yosys import abc, yosys

LARGEST_TO_FLATTEN = 100_000
"""In bytes of Verilog. In a larger design, only the module's own logic is looked at."""
LARGEST_TO_COMPARE, LARGEST_FOR_INDUCTION, LARGEST_FOR_REACHABILITY = 4_000_000, 150_000, 100_000
"""In bytes of RTLIL."""
MOST_BITS_OF_MEMORY = 2_048
"""Up to this size, a RAM's bits count as registers. A larger one must get the same inputs."""

_COMBINATIONAL = "iprove -N 3 -C 5000 -M 20000"
_INDUCTION = "scorr -F 2 -C 1000; write merged.aig"
"""It merges the signals that are always equal. Often that leaves a constant, which pdr refuses."""
_REACHABILITY = "addflop; pdr -F 12 -C 2000 -D 200"
_WRITE = """
    techmap; setundef -zero; opt_expr; opt_clean; dffunmap; aigmap; opt_clean
    write_aiger -zinit miter.aig
"""


def memory_bits(rtlil: str) -> int:
    """Return the size of all the memories in a netlist."""
    memories = re.findall(r"(?s)cell \$mem_v2 .*?\n  end\n", rtlil)
    shapes = (re.findall(r"parameter \\(?:SIZE|WIDTH) (\d+)", each) for each in memories)
    return sum(int(one) * int(other) for one, other in shapes)


def proved_equivalent(design: Design, folder: Path) -> bool:
    """Say whether ABC proves that mutant 1 of a design's top has the outputs of the original.

    It first takes the outputs of the modules inside for free inputs, and then looks into them.
    """
    sources = design.sources()
    inner = [each.stem for each in sources[:-1] if not each.stem.endswith(("_pkg", "_assert"))]
    small = sum(path.stat().st_size for path in sources) <= LARGEST_TO_FLATTEN
    return _proved(design, inner, folder) or bool(inner and small and _proved(design, [], folder))


def _first_state(rtlil: str, top: str) -> str:
    """Return the command that takes a miter from zeros through a reset, if it has one clock."""
    own = rtlil.partition(f"module \\{top}\n")[2].partition("\nend\n")[0]
    inputs = re.findall(r"wire input \d+ \\(\w+)", own)
    if sum("clk" in name for name in inputs) > 1:
        return "clk2fflogic"
    if {"clk_i", "rst_ni"} <= set(inputs):
        return "sim -q -zinit -clock in_clk_i -resetn in_rst_ni -n 1 -w"
    return "opt_clean"


def _proved(design: Design, left_out: list[str], folder: Path) -> bool:
    """Compare the next states from any state, or else the outputs from the first state."""
    boxes = " ".join(f"--blackboxed-module {name}" for name in left_out)
    both, state = "", "t:$*dff* t:$mem_v2 t:argot_*"
    for number, name in enumerate(("original", "mutant")):
        reading = design.read_slang(f"-DMUTANT={number} {boxes}")
        yosys(f"{reading}; proc; memory_collect; opt_clean; write_rtlil {name}.il", folder)
        text = (folder / f"{name}.il").read_text()
        # `expose` skips cells with private names.
        text = re.sub(r"(cell \$(?:\w*dff\w*|mem_v2)) (\$\S+)", r"\1 \\state\2", text)
        (folder / f"{name}.il").write_text(
            text.replace(f"module \\{design.top}\n", f"module \\{name}\n")
        )
        both += f"read_rtlil -overwrite {name}.il\n"
        if len(text) > LARGEST_TO_COMPARE:
            return False
    miter = "miter -equiv -flatten original mutant miter; hierarchy -top miter"

    yosys(f"{both}expose -evert {state}; {miter}; setundef -zero; opt -keepdc; {_WRITE}", folder)
    if "UNSATISFIABLE" in abc(f"read miter.aig; strash; {_COMBINATIONAL}", folder):
        return True
    if len(text) > LARGEST_FOR_INDUCTION:
        return False
    both += f"expose -evert t:argot_* {'t:$mem_v2' * (memory_bits(text) > MOST_BITS_OF_MEMORY)}\n"
    start = f"{_first_state(text, design.top)}; setundef -zero -init; opt -keepdc"
    yosys(f"{both}{miter}; memory_map; opt_clean; {start}; {_WRITE}", folder)
    if "UNSATISFIABLE" in abc(f"read miter.aig; strash; {_INDUCTION}; {_COMBINATIONAL}", folder):
        return True
    small = len(text) <= LARGEST_FOR_REACHABILITY
    return small and "Property proved" in abc(f"read merged.aig; {_REACHABILITY}", folder)
