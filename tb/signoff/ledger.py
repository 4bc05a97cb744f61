"""What the sign-off keeps in build/signoff/, so that it can resume and be reported.

A result is stored under a hash of all that it depends on, and only once it is whole. So a run can
be stopped at any moment, and a result never outlives a change to a source, a model or a tool.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from filelock import FileLock
from tqdm import tqdm

from argot_rtl.cosim import tools
from argot_rtl.dependencies import source_files
from argot_rtl.errors import ToolError

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "build" / "signoff"
SECTIONS = "testplan", "formal", "crossings", "coverage", "mutate", "soak", "arithmetic", "synth"
_SUBJECT = "rtl", "model", "tb", "pyproject.toml"
_PROGRAMS = (*((tool.program, "-V") for tool in tools.ALL), ("c++", "--version"))

_hashed: dict[Path, str] = {}
"""The digest of each file on which the tasks of this run depend."""


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        for file in [path] if path.is_file() else sorted(path.rglob("*")):
            if file.is_file() and file.parent.name != "__pycache__" and file.name[0] != ".":
                yield file


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _short(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def fingerprint(*paths: Path) -> str:
    """Return a hash of the names and contents of these files, and of all files in these folders.

    Each file is read only once in a run.
    """
    files = list(_files(paths))
    _hashed.update({file: _digest(file) for file in files if file not in _hashed})
    return _short([(file.name, _hashed[file]) for file in files])


def present_fingerprint(*paths: Path) -> str:
    """Return the fingerprint of the files as they are now."""
    return _short([(file.name, _digest(file)) for file in _files(paths)])


@cache
def code_of(*modules: str) -> tuple[Path, ...]:
    """Return the files of modules, of all that they import from this project, and of their data.

    A package's own `__init__.py` counts, and so does every file of the installed package that is
    not Python and lies beside one of these, such as a C++ model.
    """
    packages = {"argot_rtl": ROOT / "model" / "argot_rtl", "tb": ROOT / "tb"}
    found = {path for module in modules for path in source_files(module, packages).values()}
    folders = {folder for path in found for folder in path.parents if folder.is_relative_to(ROOT)}
    found |= {path for folder in folders for path in folder.glob("__init__.py")}
    beside = (folder.glob("*.*") for folder in folders if folder.is_relative_to(ROOT / "model"))
    found |= {path for paths in beside for path in paths if path.suffix != ".py" and path.is_file()}
    return tuple(sorted(found))


@cache
def toolchain() -> tuple[str, ...]:
    """Return the exact version of each HDL tool, of the compiler, of Python and of its packages."""
    versions = [sys.version, *sorted({f"{each.name} {each.version}" for each in distributions()})]
    for program, flag in _PROGRAMS:
        if path := shutil.which(program, path=tools.search_path()):
            done = subprocess.run([path, flag], capture_output=True, env=tools.environment())
            versions.append(done.stdout.decode().partition("\n")[0])
    return tuple(versions)


def subject() -> str:
    """Return a hash of all that any result depends on: the RTL, the models, tests and tools."""
    files = _files(ROOT / name for name in _SUBJECT)
    return _short([toolchain(), *((f.relative_to(ROOT).as_posix(), _digest(f)) for f in files)])


def work_folder(part: str, *inputs: object) -> Path:
    """Return the folder of one task. The repr of `inputs` must hold all but the tools' versions."""
    return FOLDER / part / _short((toolchain(), inputs))


def store(path: Path, value: object) -> None:
    """Write JSON, so that the file is either whole or absent, even if the machine stops."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".unfinished")
    with unfinished.open("w") as file:
        json.dump(value, file)
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(path)


def remembered(folder: Path, work: Callable[[Path], Any]) -> Any:
    """Return the result of `work(folder)`, which is kept as JSON once it has finished.

    The work starts in an empty folder. If two processes want it, one does it and the other waits.
    """
    result = folder.with_suffix(".json")
    if not result.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not result.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                value = work(folder)
                refuse_changes()
                for file in folder.glob("*.sv"):  # Later work reads these.
                    with file.open("rb") as opened:
                        os.fsync(opened.fileno())
                store(result, value)
    return json.loads(result.read_text())


def refuse_changes() -> None:
    """Raise `ToolError` if a file has changed since it was hashed, as work may have read either."""
    for file, digest in _hashed.items():
        if file.is_relative_to(FOLDER) or not file.is_relative_to(ROOT):
            continue
        if not file.exists() or _digest(file) != digest:
            raise ToolError(f"{file} changed during the run: start it again, and it will resume")


def in_parallel(
    function: Callable[..., Any], tasks: Iterable[tuple], jobs: int, label: str
) -> list[Any]:
    """Return `function(*task)` for each task, in order."""
    with ProcessPoolExecutor(jobs) as pool:
        futures = [pool.submit(function, *task) for task in tasks]
        try:
            pace = 0.1 if sys.stderr.isatty() else 60
            for future in tqdm(as_completed(futures), label, len(futures), mininterval=pace):
                future.result()
        except BaseException:
            pool.shutdown(cancel_futures=True)
            raise
        return [future.result() for future in futures]
