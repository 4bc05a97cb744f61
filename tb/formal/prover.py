"""Proves a design's assertions for all time, and reaches its covers, with Yosys and ABC."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from argot_rtl.cosim.design import ASSERTIONS, Design
from tb.support.yosys import abc, yosys

HERE = Path(__file__).parent

STEPS = 80
"""How far to look for a cover, and for the trace of an assertion that induction cannot prove."""

INDUCTION_DEPTH = 3

CONFLICTS = 10_000_000
"""The effort after which `scorr` gives up on one of its questions."""

SECONDS = 300
"""A tool's time limit."""


class ProofError(AssertionError):
    """An assertion fails or stays undecided, or a cover is out of reach."""


@dataclass(frozen=True)
class Prover:
    design: Design
    folder: Path
    """Where the models, the logs and the trace go. It is emptied first."""
    engine: str = "pdr"
    """`pdr` finds its own invariant. For `induction`, the assertions together must be inductive.
    For `lemmas` they must be so over one step, and it then copes with far larger designs."""
    free_memories: bool = False
    """Let every read of a RAM return anything, which can only add behaviour."""
    power_up_values: bool = False
    """Keep the RTL's power-up values."""
    steps: int = STEPS
    assertions: bool = False
    """Also prove the assertions in the RTL."""
    seconds: int = SECONDS

    def build(self, only="*"):
        """Write the models, with the assertions whose names match `only`."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        options = "-UARGOT_NO_POWER_UP_VALUES" * self.power_up_values
        options += f" -DFORMAL {ASSERTIONS}" * self.assertions
        write = (
            "opt_clean; techmap; aigmap; write_aiger -zinit -no-startoffset -ywmap {0}.json {0}.aig"
        )
        self._yosys(
            "build",
            self.design.read_slang(options),
            "delete -output",  # ABC would take an output for an assertion.
            "chformal -lower",
            f"chformal -assert -remove c:* c:{only} %d",
            # Before any optimisation, which could choose a value for an X.
            "memory_collect",
            "cutpoint t:$mem_v2" if self.free_memories else "",
            "setundef -undriven -anyseq",
            "opt_clean; memory_map; peepopt; techmap t:$shiftx",
            f'techmap -map "{HERE / "steps.v"}"',
            "select -assert-none t:$*dff* t:$*latch*",
            "setundef -undriven -anyseq",
            "opt_expr -keepdc; wreduce -keepdc; opt_clean; check -assert",
            "rename -witness; write_rtlil design.il; design -save whole",
            "chformal -cover -remove",
            write.format("assertions"),
            "design -load whole",
            f'chformal -assert -remove; techmap -map "{HERE / "covers.v"}"',
            write.format("covers"),
        )

    def prove(self):
        """Return the number of assertions, all of which hold for ever, or raise `ProofError`."""
        names = self._names("assertions")
        if self.engine != "pdr":
            together = self.engine == "induction"
            inductive = self._step_together() if together else self._step_in_turn(names)
            depth = INDUCTION_DEPTH if together else 1
            steps = depth + 1 if inductive else self.steps
            log = self._abc("base", "assertions", f"bmc3 -g -F {steps}; write_cex -a trace.aiw")
            proved = inductive and re.search(
                f"No output asserted in {steps} frames|Explored all reachable states", log
            )
        else:
            # scorr proves what is inductive by itself, and may leave pdr nothing to solve. It takes
            # one assertion at a time, so it copes with more lemmas than `induction` does.
            commands = f"scorr -C {CONFLICTS}; addflop; pdr -t; write_cex -a trace.aiw"
            log = self._abc("pdr", "assertions", commands)
            proved = re.search("Property proved|All outputs solved or timed out in frame 1[.]", log)
        if failure := re.search(r"Output (\d+) of miter .* was asserted in frame (\d+)", log):
            name, step = names[int(failure[1])], failure[2]
            raise ProofError(f"{name} fails in step {step}\ntrace: {self._trace()}")
        if not proved:
            raise ProofError(f"{self.engine} gives neither a proof nor a trace: see {self.folder}")
        return len(names)

    def cover(self):
        """Return the number of covers, all of which were reached, or raise `ProofError`."""
        names = self._names("covers")
        # Without -x, -a crashes ABC.
        log = self._abc("covers", "covers", f"bmc3 -a -x -F {self.steps}")
        reached = {int(index) for index in re.findall(r"Output +(\d+) was asserted", log)}
        if missed := [name for index, name in enumerate(names) if index not in reached]:
            raise ProofError(f"not reached in {self.steps} steps: {', '.join(missed)}")
        return len(names)

    def _step_together(self):
        """Return whether the assertions hold after any few steps in which they all held."""
        log = self._abc("step", "assertions", f"orpos; ind -F {INDUCTION_DEPTH + 1}")
        return "Networks are equivalent" in log

    def _step_in_turn(self, names):
        """Return whether each assertion holds after any one step in which they all held.

        If one does not, step.log names it.
        """
        # The outputs of two.aig are the failures in the first step, and then those in the second.
        unroll = "scleanup; dc2; frames -F 2; comb; write two.aig"
        before = f"cone -a -O 0 -R {len(names)}; strash; orpos; write before.aig"
        self._abc("unroll", "assertions", f"{unroll}; {before}")
        for output, name in enumerate(names, len(names)):
            after = f"read two.aig; cone -a -O {output}; strash; write after.aig"
            fails = f"echo {name}; {after}; miter -n -i after.aig before.aig"
            # Kissat is far faster, but ABC crashes if it hands Kissat a trivial question.
            log = abc(f"{fails}; sat -C 100", self.folder, "step", self.seconds)
            if "UNDECIDED" in log:
                log = abc(f"{fails}; &get; &kissat", self.folder, "step", self.seconds)
            if "UNSATISFIABLE" not in log.upper():
                return False
        return True

    def _names(self, model):
        paths = json.loads((self.folder / f"{model}.json").read_text())["asserts"]
        if not paths:
            raise ProofError(f"{self.design.top} has no {model}")
        return [re.sub(r"^\\|\.g_asserted\.\w+$|\.holds$", "", path[-1]) for path in paths]

    def _trace(self):
        """Replay ABC's inputs on the design, and return the path of the waves."""
        model = json.loads((self.folder / "assertions.json").read_text())
        _, *steps = re.findall(r"^[01]+", (self.folder / "trace.aiw").read_text(), re.MULTILINE)
        bits = [
            {**bit, "width": 1, "init_only": kind == "inits"}
            for kind in ("inputs", "seqs", "inits")
            for bit in model[kind]
        ]
        witness = {
            "format": "Yosys Witness Trace",
            "clocks": [],
            "signals": bits,
            "steps": [{"bits": "".join(row[bit["input"]] for bit in bits[::-1])} for row in steps],
        }
        (self.folder / "trace.yw").write_text(json.dumps(witness))
        self._yosys("trace", "read_rtlil design.il", "sim -r trace.yw -vcd trace.vcd")
        return self.folder / "trace.vcd"

    def _yosys(self, name, *commands):
        yosys("; ".join(filter(None, commands)), self.folder, name, self.seconds)

    def _abc(self, name, model, commands):
        # `fold` makes an assertion count only while all assumptions have held.
        return abc(f"read {model}.aig; fold; strash; {commands}", self.folder, name, self.seconds)
