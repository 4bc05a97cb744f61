"""A damaged cache is made again, and one that cannot be written is done without."""

import subprocess
import sys

import pytest

from argot_rtl.compiled import inlined, kernel
from argot_rtl.cosim.design import Design, cache_folder
from argot_rtl.engines import ENGINES
from argot_rtl.errors import ToolError

KERNEL = """
from argot_rtl.compiled import kernel

@kernel
def double(x):
    return 2 * x

print(double(21), sum(double.stats.cache_hits.values()))
"""


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_numba_s_truncated_files_are_replaced(tmp_path, monkeypatch, suffix):
    def result_and_hits():
        return subprocess.check_output([sys.executable, tmp_path / "double.py"], text=True).split()

    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    (tmp_path / "double.py").write_text(KERNEL)
    assert result_and_hits() == ["42", "0"]
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(path.read_bytes()[:100])
    assert [result_and_hits(), result_and_hits()] == [["42", "0"], ["42", "1"]]


def test_a_callee_is_compiled_once_for_all_constants_and_python_can_call_it():
    scope = {"__name__": "nowhere", "inlined": inlined, "kernel": kernel}
    exec("@inlined\ndef times(x, factor): return factor * x", scope)
    exec("@kernel\ndef five_times(x): return times(x, 2) + times(x, 3)", scope)
    assert (scope["five_times"](1.5), len(scope["times"].signatures)) == (7.5, 1)
    assert scope["times"](1.5, 4) == 6


def test_a_gpu_kernel_is_declared_without_a_place_for_its_cache():
    from argot_rtl.cuda.compiler import entry

    scope = {"__name__": "nowhere"}
    exec("def idle(): pass", scope)  # numba finds no folder for a function that has no file.
    assert entry()(scope["idle"]).py_func is scope["idle"]


@pytest.mark.parametrize("left", [None, b"", b"prog", b"\0" * 7])
def test_a_damaged_or_deleted_build_is_made_again(tmp_path, monkeypatch, left):
    monkeypatch.setenv("ARGOT_CACHE", str(tmp_path))
    builds = []

    def library():
        def build(folder):
            builds.append((folder / "harness.so").write_bytes(b"program"))

        return Design("argot_delay").built("recipe", build) / "harness.so"

    path = library()
    assert (library(), len(builds)) == (path, 1)
    path.unlink()
    if left is not None:
        path.write_bytes(left)
    assert (library().read_bytes(), len(builds)) == (b"program", 2)


def test_a_build_is_not_kept_if_its_source_changed_meanwhile(tmp_path, monkeypatch):
    monkeypatch.setenv("ARGOT_CACHE", str(tmp_path / "cache"))
    source, design = tmp_path / "argot_gate.sv", Design("argot_gate", folders=(tmp_path,))

    def build(folder):
        (folder / "copy").write_text(source.read_text())

    def edit_and_build(folder):
        source.write_text("module argot_gate; wire edited; endmodule")
        build(folder)

    source.write_text("module argot_gate; endmodule")
    with pytest.raises(ToolError, match="argot_gate changed during its build"):
        design.built("recipe", edit_and_build)
    source.write_text("module argot_gate; endmodule")
    assert (design.built("recipe", build) / "copy").read_text() == source.read_text()


def test_builds_and_sources_under_a_space_get_paths_without_one(tmp_path, monkeypatch):
    spaced = tmp_path / "my work"
    spaced.mkdir()
    (spaced / "argot_gate.sv").write_text("module argot_gate; endmodule")
    monkeypatch.setenv("ARGOT_CACHE", str(spaced))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cache_folder().parent == tmp_path / "argot-rtl"
    source = Design("argot_gate", folders=(spaced,)).read_slang().split()[-1]
    assert (spaced / "argot_gate.sv").samefile(source)

    monkeypatch.setenv("XDG_CACHE_HOME", str(spaced))
    with pytest.raises(ToolError, match="set XDG_CACHE_HOME"):
        cache_folder()
    assert "set XDG_CACHE_HOME" in ENGINES["rtl"].why_unavailable()  # `argot doctor` prints this.
