"""Build a design on Icarus or Verilator, and run cocotb tests on it."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

import cocotb
from cocotb_tools.runner import get_runner

from argot_rtl.cosim import tools, verilator
from argot_rtl.cosim.design import ASSERTIONS, NO_POWER_UP_VALUES, RTL, Design
from argot_rtl.cosim.runner import SETTINGS_VARIABLE

SIMULATORS = {"icarus": tools.ICARUS, "verilator": tools.VERILATOR}
_TIMESCALE = ("1ns", "1ps")
_LOG_LINES_SHOWN = 40
_TEST_STARTS = re.compile(rb"cocotb.regression +running (.+) \(\d+/\d+\)")
_ASSERTION_FAILS = re.compile(rb"RTL assertion failed: .*")

_ICARUS_FLAGS = ("-Wimplicit", NO_POWER_UP_VALUES, ASSERTIONS)
_OPTIMISE, _OPTIMISE_RUNTIME = "-O1", "-O2"
"""For a design, and for Verilator's runtime, which is compiled once and polls in every cycle."""
_EMPTY = Design("argot_empty", folders=(Path(__file__).parent,))
_HEADERS = '#include "verilated.h"\n#include "verilated_dpi.h"\n#include "verilated_vpi.h"\n'


class SimulationError(RuntimeError):
    """A simulation gave no verdict: it did not build, it crashed, or it ran no test."""


@dataclass(frozen=True)
class Outcome:
    """How one cocotb test ended. A skipped test counts as failed."""

    name: str
    seconds: float
    failure: str | None


@dataclass(frozen=True)
class Simulation:
    """A design on a simulator."""

    design: Design
    simulator: str
    seed: int
    waves: bool = False
    build_flags: tuple[str, ...] = ()
    """More arguments for the build: options, or files that bind monitors into the design."""
    plusargs: tuple[str, ...] = ()
    stop_at_failure: bool = False

    def run(
        self,
        module: str,
        folder: Path,
        only: str | None = None,
        extra: Mapping[str, object] | None = None,
    ) -> list[Outcome]:
        """Run a module's cocotb tests, or those whose names match the pattern `only`.

        `folder` is emptied, and gets `sim.log`, `results.xml` and, if asked for, `waves.fst`.
        """
        shutil.rmtree(folder, ignore_errors=True)
        build = self.build()
        results, log, waves = (folder / name for name in ("results.xml", "sim.log", "waves.fst"))
        if self.simulator == "verilator":
            arguments = [*_random_start(self.seed), "--trace-file", str(waves)]
        else:
            arguments = [f"+dumpfile_path={waves}"]
        variables = {
            "COCOTB_MAX_FAILURES": str(int(self.stop_at_failure)),
            SETTINGS_VARIABLE: json.dumps({**self.design.parameters, **(extra or {})}),
            # By default cocotb rewrites the assertions of every module, numpy's included.
            "COCOTB_REWRITE_ASSERTION_FILES": f"*/{module.partition('.')[0]}/*/*.py",
            # It does so with pytest, whose plugins take longer to load than most tests run.
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        crash = None
        # cocotb's runner exits when a test fails under pytest. The results file says more.
        with _environment(tools.environment()), suppress(SystemExit):
            try:
                get_runner(self.simulator).test(
                    test_module=module,
                    hdl_toplevel=self.design.top,
                    hdl_toplevel_lang="verilog",
                    build_dir=build,
                    test_dir=folder,
                    test_filter=only,
                    seed=self.seed,
                    waves=self.waves,
                    plusargs=[*arguments, *self.plusargs],
                    extra_env=variables,
                    results_xml=str(results),
                    log_file=log,
                )
            except RuntimeError as error:
                crash = str(error)
        said = log.read_bytes()
        if failed := _ASSERTION_FAILS.search(said):
            # It stops the simulator, so cocotb's own verdict, if there is one, names no cause.
            test = [module, *map(bytes.decode, _TEST_STARTS.findall(said, 0, failed.start()))][-1]
            return [Outcome(test.removeprefix(f"{module}."), 0, failed[0].decode())]
        outcomes = _read_outcomes(results) if results.exists() else []
        if not (outcomes or crash) and _TEST_STARTS.search(said):
            # For example, a failure stopped the clocks, and a task that cleans up waited for one.
            return [Outcome(module, 0, f"a test began, and never ended\n{_tail(log)}")]
        if not outcomes:
            raise SimulationError(f"{module} ran no test\n{_tail(log)}")
        if crash and not any(outcome.failure for outcome in outcomes):
            raise SimulationError(f"{self.simulator}: {crash}\n{_tail(log)}")
        return outcomes

    def build(self) -> Path:
        """Return the folder of the compiled simulation. The first call compiles it."""
        tool = SIMULATORS[self.simulator]
        versions = tool.require(), tool.version(), cocotb.__file__, cocotb.__version__
        bound = [Path(flag).read_bytes() for flag in self.build_flags if flag.endswith(".sv")]
        if self.simulator == "icarus":
            recipe = versions, _ICARUS_FLAGS, self.build_flags, bound, self.waves
            return self.design.built(recipe, self._build_with_icarus)
        compiler = _OPTIMISE, _OPTIMISE_RUNTIME, _HEADERS
        flags = self._verilator_flags(), _opened_signals(self.design), compiler
        recipe = versions, verilator.recipe(self.design), flags, bound, self.waves
        return self.design.built(recipe, self._build_with_verilator)

    def _build_with_icarus(self, folder: Path) -> None:
        log = self._compile(folder, [], [*_ICARUS_FLAGS, *self.build_flags], tools.environment())
        # In a generate loop, Icarus may take a constant in a port expression for a wire.
        if "implicit definition" in log.read_text(errors="replace"):
            raise SimulationError(f"{self.design.top} has an implicit wire\n{_tail(log)}")

    def _verilator_flags(self) -> list[str]:
        trace = _trace_flags() if self.waves else []
        return [*verilator.FLAGS, "--no-public-flat-rw", *trace, *self.build_flags]

    def _build_with_verilator(self, folder: Path) -> None:
        """Compile the design, after the parts that are the same for all designs.

        Those parts take longer than most blocks do, so they are compiled once, in a build of an
        empty module. It leaves Verilator's runtime in ccache, and precompiles Verilator's headers.
        """
        if self.design == _EMPTY:
            purpose, variables = "the runtime and headers of all benches", {"OPT_FAST": _OPTIMISE}
        else:
            options = tuple(flag for flag in self.build_flags if flag.startswith("--coverage"))
            common = replace(self, design=_EMPTY, build_flags=options).build()
            purpose, variables = "cocotb", _use_headers(common)
        top_only = folder / "top_only.vlt"
        top_only.write_text(_opened_signals(self.design))
        environment = verilator.build_environment(OPT_GLOBAL=_OPTIMISE_RUNTIME, **variables)
        with verilator.logged_build(self.design, purpose):
            controls = [verilator.write_control(self.design, folder), top_only]
            self._compile(folder, controls, self._verilator_flags(), environment)
            if self.design == _EMPTY:
                _precompile_headers(folder, self.waves)

    def _compile(
        self, folder: Path, controls: list[Path], flags: list[str], environment: Mapping[str, str]
    ) -> Path:
        """Run cocotb's build, and return its log."""
        log = folder / "build.log"
        try:
            with _environment(environment):
                get_runner(self.simulator).build(
                    sources=[*controls, *self.design.sources()],
                    hdl_toplevel=self.design.top,
                    parameters=self.design.parameters,
                    build_args=flags,
                    build_dir=folder,
                    timescale=_TIMESCALE,
                    waves=self.waves,
                    log_file=log,
                )
        except RuntimeError:
            raise SimulationError(f"{self.design.top} did not build\n{_tail(log)}") from None
        return log


def _opened_signals(design: Design) -> str:
    """Return a control file that opens only the top's signals to VPI.

    cocotb would open all, which stops their optimisation. All logic that follows a writable signal
    is compiled twice, so in `rtl/`, where a name shows the direction, only the inputs are writable.
    """
    writable = ("*_i", "*_ni") if design.sources()[-1].is_relative_to(RTL) else ("*",)
    lines = [f'public_flat_rw -module "{design.top}" -var "{name}"' for name in writable]
    return "\n".join(
        ["`verilator_config", f'public_flat_rd -module "{design.top}" -var "*"', *lines, ""]
    )


def _precompile_headers(folder: Path, waves: bool) -> None:
    """Precompile Verilator's headers in a finished build, for its fast code and its slow code."""
    for name in ("headers", "headers.fast", "headers.slow"):
        # A compiler that rejects headers.fast.gch reads headers.fast instead.
        (folder / name).write_text(_HEADERS)
    targets = "headers.fast.gch", "headers.slow.gch"
    done = subprocess.run(
        ["make", "-f", "Vtop.mk", f"VM_TRACE={int(waves)}", *targets],
        cwd=folder,
        env=verilator.build_environment(OPT_FAST=_OPTIMISE, OBJCACHE=""),
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise SimulationError(f"Verilator's headers did not compile\n{done.stderr}")


def _use_headers(folder: Path) -> dict[str, str]:
    """Return the make variables with which a build uses the precompiled headers in `folder`."""
    return {
        "OPT_FAST": f"{_OPTIMISE} -include {folder}/headers.fast",
        "OPT_SLOW": f"-include {folder}/headers.slow",
    }


def _random_start(seed: int) -> list[str]:
    """Return the plusargs that give all registers and memories random initial values."""
    return ["+verilator+rand+reset+2", f"+verilator+seed+{verilator.own_seed(seed)}"]


def _trace_flags() -> list[str]:
    """Return the flags for FST waves, whose writer needs the zlib and lz4 beside Verilator."""
    prefix = tools.VERILATOR.require().parents[1]
    return [
        *("--trace-fst", "--trace-structs"),
        *("-CFLAGS", f"-I{prefix / 'include'}"),
        *("-LDFLAGS", f"-L{prefix / 'lib'} -Wl,-rpath,{prefix / 'lib'}"),
    ]


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set the environment that cocotb copies, without variables that override our arguments."""
    saved = dict(os.environ)
    os.environ.update(variables)
    for name in ("WAVES", "GUI", "COCOTB_TEST_FILTER", "COCOTB_TESTCASE", "COCOTB_RANDOM_SEED"):
        os.environ.pop(name, None)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(saved)


def _read_outcomes(results: Path) -> list[Outcome]:
    outcomes = []
    for case in ElementTree.parse(results).iter("testcase"):
        failure = None
        for verdict in case:
            if verdict.tag in ("failure", "error", "skipped"):
                failure = (verdict.text or "").strip() or verdict.get("message") or verdict.tag
        outcomes.append(Outcome(case.attrib["name"], float(case.get("time", 0)), failure))
    return outcomes


def _tail(log: Path) -> str:
    lines = log.read_text(errors="replace").splitlines() if log.exists() else []
    return "\n".join([*lines[-_LOG_LINES_SHOWN:], f"(the whole log is {log})"])
