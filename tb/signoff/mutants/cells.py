"""Mutants in the netlist: Yosys inverts a pin of a cell, holds it, or ties it to another bit.

Only the module's own logic becomes a netlist. The modules that it uses stay as they are, and count
as cells, so a module that only connects others has mutants too.
"""

import random
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from pyslang import ast

from argot_rtl.cosim.design import RTL, Design
from tb.signoff import ledger
from tb.signoff.mutants.mutant import END_OF_PORTS, Mutant, Parameters, selector
from tb.signoff.mutants.survey import children, parameters_of
from tb.support.yosys import yosys

ERROR = "a fault on a pin"
_SELECTOR_BITS = 10
_CANDIDATES = 300
_LEFT_OUT = re.compile(r"-port (\S*(CLK|clk)\S*|RD_(EN|ARST|SRST)) ")
"""Any test kills the mutant of a clock, and the others are pins that our RAMs do not use."""


class Edit(NamedTuple):
    command: str
    """Yosys's."""
    used: tuple[tuple[str, tuple[str, ...]], ...]
    """Each module that this one uses, with the names of the parameters that can be set."""


def _run(path: Path, parameters: Parameters, used: Iterable[str], commands: str) -> str:
    """Make a module's netlist, and return the file `result` that Yosys's commands write from it."""
    design = Design(path.stem, dict(parameters), (RTL, path.parent))
    boxes = " ".join(f"--blackboxed-module {name}" for name in used)
    script = f"""
        {design.read_slang(boxes)}
        proc; opt -nodffe -nosdff; wreduce; opt -nodffe -nosdff; memory_collect; opt_clean
        # Yosys writes no Verilog for the first kind of cell, and wrong Verilog for the second.
        bwmuxmap; chtype -map $shiftx $shift
        {commands}
    """

    def work(folder: Path) -> str:
        yosys(script, folder)
        result = (folder / "result").read_text()
        shutil.rmtree(folder)
        return result

    sources = ledger.fingerprint(*design.sources())
    return ledger.remembered(ledger.work_folder("mutate", sources, script), work)


def draw(
    path: Path, parameters: Parameters, body: ast.InstanceBodySymbol, count: int, seed: int
) -> list[Mutant]:
    """Return up to `count` mutants of a module with these parameters, which `body` elaborates."""
    used = {
        child.definition.name: tuple(name for name, _ in parameters_of(child.body))
        for child in children(body)
    }
    listing = f"mutate -list {_CANDIDATES} -seed {seed} -o result {path.stem}"
    listed = _run(path, parameters, used, listing).splitlines()
    listed = [command for command in listed if not _LEFT_OUT.search(command)]
    random.Random(f"{path.stem} {seed}").shuffle(listed)
    mutants = []
    for command in listed[:count]:
        line = re.search(rf"{path.name}:(\d+)", command)
        options = dict(re.findall(r" -(\w+) (\S+)", command))
        change = "{mode} on {port}[{portbit}] of {cell}".format(**options)
        change += ", which is {wire}[{wirebit}]".format(**options) if "wire" in options else ""
        edit = Edit(re.sub(r" -src \S+", "", command), tuple(used.items()))
        mutants.append(
            Mutant(path.stem, int(line[1]) if line else 0, ERROR, change, (parameters,), edit)
        )
    return mutants


def text(path: Path, mutants: Sequence[Mutant]) -> str:
    """Return the module with these mutants in it, numbered from 1.

    An instance with the mutants' parameters gets the netlist, and any other gets the source.
    Neither has the module's inner names, which the macro NETLIST_OF_<module> tells a bench.
    """
    module, (parameters,), used = path.stem, mutants[0].variants, dict(mutants[0].edit.used)
    script = [
        each.edit.command.replace("mutate", f"mutate -ctrl selected {_SELECTOR_BITS} {number}", 1)
        for number, each in enumerate(mutants, 1)
    ]
    script.append(f"rename {module} netlist_of_{module}; write_verilog -noattr result")

    def settable(instance: re.Match) -> str:
        """Yosys also passes an instance its local parameters, which no simulator accepts."""
        values = re.findall(r"\.(\w+)(\(.*\))", instance[2])
        kept = ", ".join(f".{name}{value}" for name, value in values if name in used[instance[1]])
        return f"{instance[1]} #({kept})" if kept else instance[1]

    netlist = _run(path, parameters, used, "\n".join(script))
    netlist = re.sub(r"(?s)(argot_\w+) #\((.*?)\n  \)", settable, netlist)
    source = path.read_text(encoding="utf-8")
    same = " && ".join(f"{name} == {value}" for name, value in parameters) or "1"
    passed = ", ".join(f".{name}({name})" for name, _ in parameters)
    wrapper = f"""{source.partition(END_OF_PORTS)[0]}{END_OF_PORTS}{selector(module)}
  if ({same}) begin : g_netlist
    netlist_of_{module} u_netlist (.selected({_SELECTOR_BITS}'(mutant)), .*);
  end else begin : g_original
    source_of_{module} {f"#({passed})" if passed else ""} u_original (.*);
  end
endmodule
"""
    renamed = source.replace(f"\nmodule {module}", f"\nmodule source_of_{module}")
    return "\n".join([f"`define NETLIST_OF_{module}", wrapper, renamed, netlist])
