"""A module on its own: the modules inside it keep their ports and lose their logic.

A bench then drives those ports itself, so it sees every bit of the wires between them.
"""

import re
from dataclasses import replace
from pathlib import Path

from argot_rtl.cosim.design import Design

ALL_MODULES = ".*"

_TEMPLATE = """// verilator lint_off UNUSED
// verilator lint_off UNDRIVEN
// verilator public_flat_rw_on
{header}
);
endmodule
// verilator public_off
"""


def hollowed(design: Design, pattern: str) -> Design:
    """Return the design with one more folder, whose files replace the inner modules that match."""

    def write(folder: Path) -> None:
        for path in design.sources()[:-1]:
            header, has_ports, _ = path.read_text(encoding="utf-8").partition("\n);\n")
            if has_ports and not path.stem.endswith("_pkg") and re.fullmatch(pattern, path.stem):
                header = re.sub(r"//.*|/\*.*?\*/", "", header)
                (folder / path.name).write_text(_TEMPLATE.format(header=header), encoding="utf-8")

    folder = design.built(("hollow", pattern, Path(__file__).read_bytes()), write)
    return replace(design, folders=(*design.folders, folder))
