"""A Verilog module with its parameters, and the cache in which its builds are kept."""

import hashlib
import os
import shutil
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_IXUSR

from filelock import FileLock

from argot_rtl.cosim.spaceless import alias, stand_in, user_cache
from argot_rtl.errors import ToolError
from argot_rtl.spec.sources import INSTALLED, RTL, needed_by

__all__ = ["ASSERTIONS", "NO_POWER_UP_VALUES", "RTL", "Design", "cache_folder"]

NO_POWER_UP_VALUES = "-DARGOT_NO_POWER_UP_VALUES"
"""Every tool gets this flag, so that no result relies on a register's initial value."""

ASSERTIONS = "-DARGOT_ASSERTIONS"
"""Every simulator gets this flag, which turns on the assertions in the RTL."""


def cache_folder() -> Path:
    """Return where builds are kept: `ARGOT_CACHE`, the checkout's `build/`, or the user's cache."""
    if "ARGOT_CACHE" in os.environ:
        return stand_in(Path(os.environ["ARGOT_CACHE"]).resolve())
    return stand_in(user_cache() if INSTALLED else RTL.parent / "build" / "cache")


@dataclass(frozen=True)
class Design:
    """A top module and the values of its parameters."""

    top: str
    parameters: Mapping[str, int | str] = field(default_factory=dict)
    """A value of over 32 bits needs a sized literal, such as "64'h100000000"."""
    folders: tuple[Path, ...] = (RTL,)
    """Where to look for `argot_*.sv`. Each file holds one module or package of its own name."""

    def sources(self) -> list[Path]:
        """Return the files that the top needs, in the order in which to compile them."""
        return needed_by(self.top, self.folders)

    def read_slang(self, options: str = "") -> str:
        """Return the Yosys command that elaborates the design."""
        overrides = " ".join(f"-G {name}={value}" for name, value in self.parameters.items())
        files = " ".join(alias(path).as_posix() for path in self.sources())
        return f"read_slang {NO_POWER_UP_VALUES} {options} --top {self.top} {overrides} {files}"

    def built(self, recipe: object, build: Callable[[Path], None]) -> Path:
        """Return the folder of a finished build, and call `build` on it first if there is none.

        The folder is named by a hash of the sources, the parameters and `repr(recipe)`, so the
        recipe must include everything else that affects the build, such as flags and versions.
        If several processes need the same build, one makes it and the others wait.
        A build whose programs have since been damaged or deleted is made again, and one during
        which a source changed is not kept.
        """
        name = self._name_of_build(recipe)
        folder = cache_folder() / name
        finished = folder / "finished"
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not finished.exists() or finished.read_bytes() != _checksums(folder):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                build(folder)
                if self._name_of_build(recipe) != name:
                    raise ToolError(f"a source of {self.top} changed during its build: run again")
                finished.write_bytes(_checksums(folder))
        return folder

    def _name_of_build(self, recipe: object) -> str:
        digest = hashlib.sha256(repr((self.top, sorted(self.parameters.items()), recipe)).encode())
        for path in self.sources():
            digest.update(path.read_bytes())
        return f"{self.top}-{digest.hexdigest()[:16]}"


def _checksums(folder: Path) -> bytes:
    """Return the names and checksums of a build's programs, which crash if they are damaged."""
    programs = (
        path
        for path in sorted(folder.iterdir())
        if path.is_file() and (path.suffix in (".so", ".vvp") or path.stat().st_mode & S_IXUSR)
    )
    return repr([(path.name, zlib.crc32(path.read_bytes())) for path in programs]).encode()
