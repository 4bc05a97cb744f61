"""A whole simulation: from its configuration to the snapshots, the log and the report."""

import os
import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any

from argot_rtl import api
from argot_rtl.errors import InputError
from argot_rtl.examples.simulations import EXAMPLES
from argot_rtl.io.checkpoints import CHECKPOINT_INTERVAL
from argot_rtl.io.configuration import Configuration, parse, read_toml
from argot_rtl.io.run_folder import RunFolder
from argot_rtl.io.snapshots import Snapshot
from argot_rtl.io.tables import suggestion, with_value
from argot_rtl.report.run_progress import Bar
from argot_rtl.report.run_recorder import Recorder
from argot_rtl.simulation.records import Budget, Seconds, Step
from argot_rtl.sources.checks import in_unit, within

Config = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Run:
    """The results of a simulation, in cgs."""

    snapshots: tuple[Snapshot, ...] = field(repr=False)
    """One for each output time, unless they were not to be kept."""
    steps: tuple[Step, ...] = field(repr=False)
    budget: Budget
    """The photons of the whole run."""
    seconds: Seconds
    """The wall-clock time of ARGOT, ART and the rest."""


def run(
    config: Config,
    output: str | os.PathLike[str] | None = None,
    *,
    cells: int | None = None,
    engine: str | None = None,
    force: bool = False,
    keep: bool = True,
    log: Callable[[str], object] | None = None,
    progress: bool = False,
    resume: bool = False,
    checkpoint_interval: float = CHECKPOINT_INTERVAL,
) -> Run:
    """Run a simulation, and return its snapshots and the record of its steps.

    A run that stops early, by an error, Ctrl-C or SIGTERM, keeps its snapshots and leaves a
    checkpoint and a report.

    Parameters
    ----------
    config
        A TOML file, an example's name, or a dict shaped like the file. In a dict, values may be
        numpy arrays and astropy quantities. It is never modified.
    output
        The folder for the snapshots, the log and the report. With None, nothing is written.
    cells
        An example's resolution: the cells along each side.
    engine
        Replaces `radiation.engine`.
    force
        Replace the results of an earlier run in `output`.
    keep
        False leaves the snapshots out of the result, so that a large run needs less memory.
    log
        Called with each line of the log; `print` will do.
    progress
        Draw a progress bar on stderr.
    resume
        Go on from the checkpoint in `output`, if there is one. The result is that of the whole
        run, with the bits of one that was never stopped.
    checkpoint_interval
        The seconds of wall-clock time after which a step is followed by a checkpoint.

    Raises
    ------
    InputError
        If the configuration or the folder cannot be used. Then nothing has been changed.
    ConvergenceError
        If a step does not converge.
    ToolError, HardwareError
        If the engine "rtl" cannot run on this machine, or the simulated accelerator fails.
    GpuError
        If the run needs a GPU, and there is none or it has too little memory.
    """
    if force and resume:
        raise InputError("--resume keeps the earlier results and --force removes them: choose one")
    interval = within("the checkpoint interval", checkpoint_interval, 0, inf, in_unit("s"))
    name, configuration = _load(config, cells, engine)
    if output is None and not keep:
        raise InputError("with no output folder and keep=False, the snapshots would be lost")
    if output is None and resume:
        raise InputError("resume=True needs the output folder of the run")
    from argot_rtl.simulation.loop import evolve  # numba is slow to import.

    backend = api.backend_for(configuration.setup)
    with ExitStack() as stack:
        folder = None
        if output is not None:
            stack.enter_context(_orderly_termination())
            folder = stack.enter_context(RunFolder.claim(Path(output), force=force, resume=resume))
        recorder = Recorder(name, configuration, folder, keep=keep, log=log, interval=interval)
        setup, digest = configuration.setup, recorder.digest
        if recorder.begin(resume=resume):
            try:
                with closing(Bar(setup, shown=progress, done=len(digest.steps))) as bar:
                    for step, gas in evolve(setup, api.sweep, recorder.last, backend=backend):
                        recorder.add(step, gas)
                        bar.advance(digest.steps)
            except BaseException as error:
                recorder.stop(error)
                raise
            recorder.end()
    return Run(tuple(recorder.snapshots), tuple(digest.steps), digest.budget, digest.seconds)


@contextmanager
def _orderly_termination() -> Iterator[None]:
    """Let SIGTERM unwind the block as Ctrl-C does, and only then end the process.

    A handler of the caller's own is left in place.
    """
    if current_thread() is not main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    received = []

    def unwind(number: int, _: object) -> None:
        # A batch system may send it more than once, which must not cut the checkpoint short.
        signal.signal(number, signal.SIG_IGN)
        received.append(number)
        raise KeyboardInterrupt("SIGTERM")

    signal.signal(signal.SIGTERM, unwind)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if received:
            signal.raise_signal(signal.SIGTERM)


def _load(config: Config, cells: int | None, engine: str | None) -> tuple[str, Configuration]:
    """Return the name that a run goes by, and its configuration."""
    tables: Mapping[str, Any]
    if isinstance(config, str) and config in EXAMPLES:
        name, folder, tables = config, Path(), EXAMPLES[config].tables(cells)
    elif isinstance(config, Mapping):
        name, folder, tables = "configuration", Path(), config
    elif isinstance(config, str | os.PathLike):
        name, path = os.fspath(config), Path(config)
        if name == path.stem and not os.path.lexists(path):
            raise InputError(f"there is no file or example {name!r}: {suggestion(name, EXAMPLES)}")
        folder, tables = path.parent, read_toml(path)
    else:
        raise InputError(f"config must be a path, a name or a dict, not {type(config).__name__}")

    try:
        if cells is not None and not (isinstance(config, str) and config in EXAMPLES):
            raise InputError("only an example's resolution can be changed so: set mesh.cells")
        if engine is not None:
            tables = with_value(tables, "radiation", "engine", engine)
        configuration = parse(tables, folder)
        mesh, light = configuration.setup.mesh, configuration.setup.radiation
        api.check_engine(light.engine, light.config)
        if light.diffuse == "art" or any(light.background):
            api.check_sweep(mesh.cells, light.nside, light.engine, light.config)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    return name, configuration
