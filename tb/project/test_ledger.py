"""The sign-off never shows a stale result, and resumes after a stop."""

import os
import signal
from pathlib import Path
from unittest.mock import Mock

import cocotb
import pytest
from cocotb.triggers import Timer

from argot_rtl.cosim.design import Design
from argot_rtl.errors import ToolError
from tb.signoff import ledger, pytest_run
from tb.signoff.benches import Recipe
from tb.support.runner import SimulationError

TOP = Recipe("top", "tb.top.test_top", Path(), Design("argot_top"), None, {})


@pytest.fixture(autouse=True)
def own_ledger(tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "FOLDER", tmp_path / "ledger")
    monkeypatch.setattr(ledger, "_hashed", {})


def pretend_changed(monkeypatch, name):
    path, digest = ledger.ROOT / name, ledger._digest
    assert path.exists()
    monkeypatch.setattr(ledger, "_digest", lambda file: digest(file) + "!" * (file == path))


@pytest.mark.parametrize(
    ("name", "affects_the_bench"),
    [
        ("rtl/common/argot_fifo.sv", True),
        ("model/argot_rtl/art/golden.py", True),
        ("model/argot_rtl/cosim/movers.py", True),
        ("model/argot_rtl/cosim/two_units.mk", True),
        ("model/argot_rtl/__init__.py", True),
        ("tb/support/board_memory.py", True),
        ("tb/support/runner.py", True),
        ("tb/signoff/waivers.toml", False),
        ("rtl/kernels/fft/argot_fft.sv", False),
    ],
)
def test_a_change_hides_the_report_and_repeats_only_the_work_that_it_affects(
    monkeypatch, name, affects_the_bench
):
    subject, bench = ledger.subject(), TOP.fingerprint
    pretend_changed(monkeypatch, name)
    ledger._hashed.clear()
    assert ledger.subject() != subject
    assert (TOP.fingerprint != bench) == affects_the_bench


def test_another_version_of_a_tool_repeats_all_work(monkeypatch):
    versions = ledger.toolchain()
    for name in "Verilator", "Icarus", "Yosys", "c++", "cocotb", "numpy":
        assert any(name in version for version in versions), name
    before = ledger.subject(), ledger.work_folder("soak", 1)
    monkeypatch.setattr(ledger, "toolchain", lambda: (*versions[:-1], "another"))
    assert not {ledger.subject(), ledger.work_folder("soak", 1)} & set(before)


def test_work_during_which_a_source_changed_is_not_kept(tmp_path, monkeypatch):
    folder = ledger.work_folder("soak", TOP.fingerprint)
    with monkeypatch.context() as patch, pytest.raises(ToolError, match=r"golden\.py changed"):
        ledger.remembered(folder, lambda _: pretend_changed(patch, "model/argot_rtl/art/golden.py"))
    assert ledger.remembered(folder, lambda _: "again") == "again"


def test_finished_work_is_kept_and_stopped_work_starts_afresh(tmp_path):
    def stopped(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ledger.remembered(tmp_path / "work", stopped)
    assert ledger.remembered(tmp_path / "work", os.listdir) == []
    assert ledger.remembered(tmp_path / "work", lambda _: [2]) == []


@cocotb.test(timeout_time=1, timeout_unit="us")
@cocotb.parametrize(name=["SIGINT", "SIGTERM", "SIGKILL"])
async def stops_its_own_simulator(_, name):
    os.kill(os.getpid(), signal.Signals[name])
    await Timer(1, "ns")


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_simulator_that_is_stopped_gives_no_verdict(tmp_path, name):
    """Its failure would otherwise be kept, and would count as a killed mutant."""
    recipe = Recipe("stopped", __name__, Path(), Design("argot_delay"), name, {})
    with pytest.raises(SimulationError):
        recipe.run(tmp_path, 1, simulator="icarus")


def test_a_run_of_pytest_resumes_after_the_tests_that_passed(tmp_path, monkeypatch):
    (tmp_path / "tb").mkdir()
    (tmp_path / "tb" / "test_two.py").write_text(
        "from pathlib import Path\n"
        "def test_first(record_property):\n"
        "    Path('first').touch(exist_ok=False)\n"
        "    record_property('seen', [1])\n"
        "def test_second():\n"
        "    assert Path('mended').exists()\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(ledger.ROOT))
    monkeypatch.setattr(ledger, "code_of", lambda *_: ())
    monkeypatch.setattr(ledger, "ROOT", tmp_path)
    assert pytest_run.run_tests(tmp_path / "tb", jobs=0)[0].met is False
    (tmp_path / "mended").touch()
    for _ in range(2):
        verdict, properties = pytest_run.run_tests(tmp_path / "tb", jobs=0)
        assert (verdict.value, verdict.met, properties) == ("2", True, [("seen", [1])])


def test_a_pass_is_not_kept_if_a_source_changed_before_it(tmp_path, monkeypatch):
    """The run is stopped, so that nothing can clean up after it."""
    (tmp_path / "tb").mkdir()
    (tmp_path / "tb" / "source.txt").write_text("as hashed")
    (tmp_path / "tb" / "test_edits.py").write_text(
        "from pathlib import Path\n"
        "def test_edits():\n"
        "    Path('tb/source.txt').write_text('edited')\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(ledger.ROOT))
    monkeypatch.setattr(ledger, "code_of", lambda *_: ())
    monkeypatch.setattr(ledger, "ROOT", tmp_path)
    monkeypatch.setattr(ledger, "refuse_changes", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        pytest_run.run_tests(tmp_path / "tb", jobs=0)
    assert (tmp_path / "tb" / "source.txt").read_text() == "edited"
    assert not list(ledger.FOLDER.rglob("*.json"))
