"""Pass each step of a run on to the log, the checkpoint, the history, the snapshots and the report.

At an output time the checkpoint is written before the snapshot. A snapshot is therefore never ahead
of the checkpoint, and a resumed run never replaces one. No later checkpoint is written until that
snapshot is, so a resumed run lacks at most the one that it can write from its checkpoint.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from io import StringIO

from argot_rtl.config.parsing import Configuration
from argot_rtl.io.snapshots import Snapshot, write_snapshot
from argot_rtl.output_files import replacing
from argot_rtl.report.run_digest import Digest, published_for
from argot_rtl.runs.checkpoints import Checkpointer
from argot_rtl.runs.folder import RunFolder
from argot_rtl.runs.log import RunLog, ending, heading, step_line
from argot_rtl.simulation.domain import WHOLE, Domain
from argot_rtl.simulation.records import State, Step

Completed = tuple[int, State]
"""The number of fully recorded steps, and the gas after them."""


class Recorder:
    """Keeps the results of one run in memory and, if it has a folder, on disk.

    Under MPI every rank has a recorder and makes the same calls. Only the leading rank writes.

    With `in_background`, two more threads take an output's views and write its files while the run
    goes on. That holds the output's gas for longer, and the domain must be the whole mesh.
    """

    def __init__(
        self,
        name: str,
        configuration: Configuration,
        folder: RunFolder | None,
        domain: Domain = WHOLE,
        *,
        keep: bool,
        log: Callable[[str], object] | None,
        interval: float,
        in_background: bool = False,
    ) -> None:
        self._name, self._configuration = name, configuration
        self.setup, self.folder, self.domain, self.keep = configuration.setup, folder, domain, keep
        self.log = RunLog(folder, log) if domain.leads else RunLog(None, None)
        self.checkpointer = (
            Checkpointer(folder.checkpoint, self.setup, domain, interval) if folder else None
        )
        self.digest = Digest(self.setup, published_for(configuration.record), domain)
        self.snapshots: list[Snapshot] = []
        self.completed: Completed | None = None
        """It is one value, so that Ctrl-C cannot leave it half updated."""
        self._helpers = ThreadPoolExecutor(2) if in_background and folder else None
        self._viewing: Future[None] | None = None
        self._writing: tuple[Completed, Future[str]] | None = None
        self._page: str | None = None
        if self._helpers:
            # Importing astropy's tables changes the filters of warnings, which a helper must not.
            self._history_text(0)

    @property
    def last(self) -> tuple[Step, State] | None:
        """The last completed step, and the gas at its end."""
        return self.completed and (self.digest.steps[self.completed[0] - 1], self.completed[1])

    def begin(self, *, resumed: bool = False) -> None:
        """Clear the folder of outdated files, and start the log."""
        if self.folder and self.domain.leads:
            self.folder.begin(self._configuration.files, resumed=resumed)
        # The caller has had these as warnings already.
        self.log.to_file(*(f"# warning: {text}" for text in self._configuration.warnings))
        self.log.write(*heading(self._name, self.setup, self.domain.layout))

    def add(self, step: Step, gas: State) -> None:
        """Record a step, given the gas at its end."""
        self.digest.add(step, gas)
        if self._viewing and (step.output is not None or self._viewing.done()):
            self._finish_viewing()
        if step.output is not None and self._helpers:
            self._viewing = self._helpers.submit(self.digest.viewing(gas))
        elif step.output is not None:
            self.digest.add_output(gas)
        self.completed = completed = len(self.digest.steps), gas
        due = self.checkpointer and (step.output is not None or self.checkpointer.is_due())
        if self._writing and (due or self._writing[1].done()):
            self.finish_writing()
        self.log.write(step_line(len(self.digest.steps), step, self.setup))
        if step.output is None:
            if due:
                self._save_checkpoint(completed)
            return
        if self.keep:
            self.snapshots.append(self.snapshot_of(gas))
        if self.folder and self._helpers:
            job = self._helpers.submit(self._save_output, self.folder, step.output, completed)
            self._writing = completed, job
        elif self.folder:
            self.log.write(self._save_output(self.folder, step.output, completed))

    def stop(self, error: BaseException) -> None:
        """Leave a checkpoint and a report of a run that has stopped early, if that is possible.

        Failures here are ignored, because `error` is the one that the user needs to see.
        """
        if not (self.folder and self.checkpointer):
            return
        reason = str(error) or type(error).__name__
        for finish in self._finish_viewing, self.finish_writing:
            with suppress(Exception):
                finish()
        with suppress(Exception), self.domain.together():
            # An error may reach the ranks at different steps. Then they have no common state.
            counts = self.domain.combine({self.completed and self.completed[0]}, set.union)
            if len(counts) == 1 and self.completed:
                self._save_checkpoint(self.completed)
        if not self.domain.leads:
            return
        with suppress(OSError, MemoryError):
            if self.checkpointer.saved_steps:
                self.log.write(f"# --resume continues after step {self.checkpointer.saved_steps}")
        with suppress(OSError, MemoryError):
            self.log.to_file(f"# stopped: {reason}")
            if not isinstance(error, OSError):
                self._save_report(self.folder, reason)

    def wind_up(self) -> None:
        """After the last step, draw the report while the last output is being written."""
        if self._writing:
            self._page = self._draw_report()
        self.finish_writing()

    def end(self) -> None:
        """Finish the log and write the report of a run that has reached its last output."""
        digest = self.digest
        self.log.write(*ending(self.setup, digest.steps, digest.budget, digest.seconds))
        if self.folder and self.domain.leads:
            self._save_history(self.folder, len(digest.steps))
            self._save_report(self.folder)
            self.log.write(f"# wrote {self.folder.report}")

    def snapshot_of(self, gas: State) -> Snapshot:
        """Return the gas together with this run's cell size and configuration."""
        size, record = self.setup.at(gas.time).mesh.cell_size, self._configuration.record
        return Snapshot(**vars(gas), cell_size=size, configuration=record)

    def save_snapshot(self, folder: RunFolder, index: int, gas: State) -> str:
        """Write the snapshot of the output time with this index. Return a line for the log."""
        path, snapshot = folder.snapshot(index), self.snapshot_of(gas)
        self.domain.lead(
            lambda whole: write_snapshot(path, replace(snapshot, **whole)), snapshot.cubes()
        )
        return f"# wrote {path}"

    def _save_output(self, folder: RunFolder, index: int, completed: Completed) -> str:
        self._save_checkpoint(completed)
        return self.save_snapshot(folder, index, completed[1])

    def finish_writing(self) -> None:
        """Wait for the output that is being written. If that failed, the run stands at its step."""
        if self._writing:
            completed, job = self._writing
            if job.exception():
                self.completed = completed
            self._writing = None
            self.log.write(job.result())

    def _save_checkpoint(self, completed: Completed) -> None:
        if self.folder and self.checkpointer:
            count, gas = completed
            self.checkpointer.save(self.digest.steps[:count], self.digest.means[:count], gas)
            if self.domain.leads:
                self._save_history(self.folder, count)

    def _save_history(self, folder: RunFolder, steps: int) -> None:
        with replacing(folder.history) as file:
            file.write(self._history_text(steps).encode())

    def _history_text(self, steps: int) -> str:
        text = StringIO()
        self.digest.history(steps).write(text, format="ascii.ecsv", delimiter=",")
        return text.getvalue()

    def _save_report(self, folder: RunFolder, failure: str | None = None) -> None:
        page = self._page if self._page and not failure else self._draw_report(failure)
        with replacing(folder.report) as file:
            file.write(page.encode(errors="replace"))

    def _draw_report(self, failure: str | None = None) -> str:
        from argot_rtl.report.run_page import run_page  # matplotlib is slow to import.

        self._finish_viewing()
        return run_page(self._name, self.digest, self._configuration.record, failure)

    def _finish_viewing(self) -> None:
        if viewing := self._viewing:
            wait([viewing])  # Ctrl-C may come here, and then `stop` must wait again.
            self._viewing = None
            viewing.result()
