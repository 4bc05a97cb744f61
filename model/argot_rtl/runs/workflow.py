"""Run a whole simulation, from its configuration to the snapshots, the log and the report."""

import os
import warnings
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from math import inf
from pathlib import Path
from typing import Any

from argot_rtl.checks import within
from argot_rtl.engines import DeviceName
from argot_rtl.errors import BudgetWarning, InputError
from argot_rtl.formatting import in_unit
from argot_rtl.io.snapshots import Snapshot
from argot_rtl.report.run_summary import warnings_of
from argot_rtl.runs.checkpoint_file import CHECKPOINT_INTERVAL
from argot_rtl.runs.folder import RunFolder
from argot_rtl.runs.loading import ConfigSource, load
from argot_rtl.runs.progress import ProgressBar
from argot_rtl.runs.recorder import Recorder
from argot_rtl.runs.resuming import inherited_settings, resume_or_begin
from argot_rtl.runs.signals import orderly_termination
from argot_rtl.runs.simulation import Loader, Simulation
from argot_rtl.simulation.records import Budget, Seconds, Step
from argot_rtl.simulation.setup import Box


@dataclass(frozen=True, eq=False)
class Run:
    """The results of a simulation, in cgs."""

    snapshots: tuple[Snapshot, ...] = field(repr=False)
    """One for each output time. It is empty after `keep=False`."""
    steps: tuple[Step, ...] = field(repr=False)
    budget: Budget
    """The photon budget of the whole run."""
    seconds: Seconds
    """The wall-clock time spent on the sources (ARGOT), the diffuse light (ART) and the rest."""
    box: Box | None = None
    """The cells in the snapshots: the whole mesh, or this MPI rank's box. None on an idle rank."""
    history: Any = field(default=None, repr=False)
    """An astropy table of the whole mesh's means after each step. None on an idle rank."""


def run(
    config: ConfigSource,
    output: str | os.PathLike[str] | None = None,
    *,
    cells: int | None = None,
    engine: str | None = None,
    device: DeviceName | None = None,
    force: bool = False,
    keep: bool = True,
    log: Callable[[str], object] | None = None,
    progress: bool = False,
    resume: bool = False,
    checkpoint_interval: float = CHECKPOINT_INTERVAL,
    comm: Any = None,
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
        For an example only: the number of cells along each side.
    engine
        Replaces `radiation.engine`.
    device
        The card for the engine "fpga": a PCI address or a serial port. The run holds it throughout.
    force
        Replace the results of an earlier run in `output`.
    keep
        False leaves the snapshots out of the result, so that a large run needs less memory.
    log
        A function, such as `print`, that is called with each line of the log.
    progress
        Draw a progress bar on stderr.
    resume
        Continue from the checkpoint in `output`, if there is one. The result covers the whole run,
        and is bit for bit that of a run that was never stopped. Unless the configuration names
        `radiation.method` and `radiation.frequencies`, they are the checkpoint's.
    checkpoint_interval
        The wall-clock seconds between checkpoints. Each output time also has one.
    comm
        An mpi4py communicator. All its ranks must make this call, and the mesh is divided among
        them. The files cover the whole mesh, but each rank's result covers only its own `box`.
        An error is raised on all ranks.

    Raises
    ------
    InputError
        If the configuration or the folder cannot be used. Then nothing has been changed.
    ConvergenceError
        If a step does not converge.
    ToolError, HardwareError
        If "rtl" cannot run on this machine, "fpga" cannot use its card, or the accelerator fails.
    GpuError
        If the run needs a GPU, and there is none or it has too little memory.

    Warns
    -----
    BudgetWarning
        If the photon budget is off by over 4% of the photons absorbed, or if a mesh with no open
        wall has more photons than it can absorb. All files are complete.
    """
    if force and resume:
        raise InputError("--resume keeps the earlier results and --force removes them: choose one")
    interval = within("the checkpoint interval", checkpoint_interval, 0, inf, in_unit("s"))
    folder = None if output is None else RunFolder(Path(output))
    inherited = inherited_settings(folder) if folder and resume else {}
    with ExitStack() as stack:
        loader = partial(load, config, cells, engine, defaults=inherited, device=device)
        simulation = stack.enter_context(_WholeRun(loader, device, comm))
        if output is None and not keep:
            raise InputError("with no output folder and keep=False, the snapshots would be lost")
        if output is None and resume:
            raise InputError("resume=True needs the output folder of the run")
        if (domain := simulation.domain) is None:
            return Run((), (), Budget(), Seconds())

        if folder and domain.leads:
            stack.enter_context(orderly_termination())
            folder = stack.enter_context(RunFolder.held(folder.path, force=force, resume=resume))
        recorder = simulation.recorder(folder, domain, keep=keep, log=log, interval=interval)
        if not resume:
            recorder.begin()
        if not resume or resume_or_begin(recorder):
            simulation.finish(recorder, progress and domain.leads)
    digest, setup = recorder.digest, recorder.setup
    snapshots, steps = tuple(recorder.snapshots), tuple(digest.steps)
    for warning in warnings_of(steps, setup):
        warnings.warn(warning, BudgetWarning, stacklevel=2)
    return Run(snapshots, steps, digest.budget, digest.seconds, setup.box, digest.history())


class _WholeRun(Simulation):
    """A simulation that goes to its last output in one go, and passes each step to a recorder."""

    def __init__(self, loader: Loader, device: DeviceName | None, comm: Any) -> None:
        has_cells = self._open(loader, device, comm, may_idle=True)
        self.domain = self._backend.domain if has_cells else None
        """None on a rank that has no cells."""
        background = has_cells and self._backend.leaves_host_idle
        self.recorder = partial(Recorder, self._name, self._configuration, in_background=background)

    def finish(self, recorder: Recorder, progress: bool) -> None:
        """Take all the steps after those that the recorder has."""
        try:
            bar = ProgressBar(self._setup, recorder.digest.steps, shown=progress)
            with self._working(), closing(bar):
                self._start(recorder.last)
                for step, gas in self._stepper.to_last_output():
                    recorder.add(step, gas)
                    bar.advance(step, recorder.digest.means[-1]["x_HI"])
                recorder.wind_up()
        except BaseException as error:
            recorder.stop(error)
            raise
        recorder.end()
