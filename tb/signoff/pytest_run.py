"""Run tests with pytest, for their place in the sign-off's report.

This module is also the pytest plugin that keeps each pass, so that a stopped run resumes.
"""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from argot_rtl.cosim.design import RTL
from tb.signoff import ledger
from tb.support.report.signoff import Figure

_RECORDS = "ARGOT_PASSED_TESTS"
"""The environment variable that tells the plugin where the records are."""
_SOURCES = "ARGOT_TESTED_SOURCES"
"""This one has the fingerprint under which they are kept, and then the paths that it covers."""
_WORKER = "PYTEST_XDIST_WORKER"


def run_tests(path: Path, jobs: int, *options: str) -> tuple[Figure, list[tuple[str, object]]]:
    """Return the verdict on a folder or a file, and the (name, value) of its tests' properties."""
    folder = path if path.is_dir() else path.parent
    names = (each.relative_to(ledger.ROOT).with_suffix("") for each in sorted(folder.glob("*.py")))
    code = ledger.code_of("tb.support.regression", *(".".join(name.parts) for name in names))
    sources = RTL, folder, *code
    fingerprint = ledger.fingerprint(*sources)
    records = ledger.work_folder("pytest", path.name, fingerprint)
    command = [sys.executable, "-m", "pytest", path, "-q", "-n", str(jobs), "-p", __name__]
    command += options
    hashed = json.dumps([fingerprint, *map(str, sources)])
    environment = os.environ | {_RECORDS: str(records), _SOURCES: hashed}
    environment.pop(_WORKER, None)  # The caller may itself be a worker of another pytest.
    done = subprocess.run(command, cwd=ledger.ROOT, env=environment)
    ledger.refuse_changes()
    passed = [json.loads(record.read_text()) for record in sorted(records.glob("*.json"))]
    whole = done.returncode in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    value = f"{len(passed)}" if whole else f"{len(passed)}, and others fail"
    verdict = Figure("Tests that pass", value, "all", whole and bool(passed))
    return verdict, [(name, value) for properties in passed for name, value in properties]


def _record(test: str) -> Path:
    return Path(os.environ[_RECORDS], f"{hashlib.sha256(test.encode()).hexdigest()[:16]}.json")


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    items[:] = [item for item in items if not _record(item.nodeid).exists()]


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if _WORKER in os.environ:
        return
    if report.failed:
        _record(report.nodeid).unlink(missing_ok=True)
    elif report.when == "call" and report.passed:
        fingerprint, *paths = json.loads(os.environ[_SOURCES])
        if ledger.present_fingerprint(*map(Path, paths)) != fingerprint:
            pytest.exit("the sources changed during the run")
        ledger.store(_record(report.nodeid), report.user_properties)
