"""The project's pytest plugin: options, fixtures, test selection, and what counts as a failure."""

import re
import shlex
import signal
from pathlib import Path

import numpy as np
import pytest

from argot_rtl.errors import InputError
from argot_rtl.spec.configs import named
from tb.support.bench import Bench
from tb.support.progress import Progress, log_builds
from tb.support.report.reporter import Reporter
from tb.support.runner import SIMULATORS

SLOWEST_FIRST = ("system", "pcie", "fabric", "top", "dma")
"""These folders have the longest tests. They start first, so that the workers finish together."""

LONGEST_ID_PART = 32
"""The most characters of one text parameter that may appear in a test's ID."""


def pytest_addoption(parser):
    group = parser.getgroup("argot-rtl")
    group.addoption("--sim", choices=[*SIMULATORS, "all"], default="all", help="the simulator")
    group.addoption("--seed", type=natural, default=1, help="the seed of all random stimulus")
    group.addoption("--gpu", action="store_true", help="also run the tests that need a GPU")
    group.addoption("--quick", action="store_true", help="run first cases only, and no slow test")
    group.addoption("--signoff", action="store_true", help="also run the sign-off's own cases")
    group.addoption("--waves", action="store_true", help="write waves.fst beside each log")
    group.addoption(
        "--report",
        type=Path,
        metavar="DIR",
        help="print progress, and write the report as HTML, JSON and JUnit XML",
    )
    group.addoption("--config", help="a configuration of your own, for tb/system/test_config.py")
    group.addoption(
        "--only",
        metavar="NAME",
        help="run one block (pe), one bench file (fifo), or the test with this full ID",
    )


def natural(text):
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


@pytest.hookimpl(tryfirst=True)  # Reporter sets an option that the JUnit plugin then reads.
def pytest_configure(config):
    config.addinivalue_line("markers", "simulators(*names): run a test on these simulators only")
    config.addinivalue_line("markers", "slow: leave a test out of `make quick`")
    config.addinivalue_line("markers", "gpu: run only with --gpu")
    config.addinivalue_line("markers", "rules: a bench on Icarus that `make sim` leaves out")
    config.addinivalue_line("markers", "cold_start: a bench that checks nothing but the reset")
    config.addinivalue_line(
        "markers", "signoff(*simulators): on these, or on all, run only with --signoff or by ID"
    )
    # A run in the background starts with SIGINT ignored, and so would the tests of Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if config.option.report:
        if not hasattr(config, "workerinput"):
            config.pluginmanager.register(Reporter(config))
            config.pluginmanager.register(Progress(config.option.report))
        config.add_cleanup(log_builds(config.option.report).close)
    if config.option.config:
        try:
            named(config.option.config)
        except InputError as error:
            raise pytest.UsageError(str(error)) from None
        if config.option.sim == "icarus":
            raise pytest.UsageError("a configuration of your own is simulated on Verilator only")
        only = config.option.only
        if only not in (None, "system", "config") and "test_config" not in only:
            raise pytest.UsageError(f"only TEST=config simulates your configuration, not {only}")


def pytest_report_header(config):
    return f"seed: {config.option.seed}, simulators: {config.option.sim}"


def pytest_terminal_summary(terminalreporter, config):
    folder = config.rootpath / "tb" / "gpu"
    given = (Path(each.partition("::")[0]).resolve() for each in config.args)
    if config.option.gpu or config.option.only or "tb/gpu" in (config.option.ignore or ()):
        return
    if any(folder.is_relative_to(path) or path.is_relative_to(folder) for path in given):
        terminalreporter.write_line("not run, as they need a GPU (`make gpu`):", yellow=True)
        for path in sorted(folder.glob("test_*.py")):
            for name in re.findall(r"^def (test_\w+)", path.read_text(), re.MULTILINE):
                terminalreporter.write_line(f"  tb/gpu/{path.name}::{name}")


@pytest.fixture
def seed(request):
    return request.config.option.seed


@pytest.fixture
def rng(seed):
    return np.random.default_rng(seed)


@pytest.fixture
def bench(request, simulator, seed):
    return Bench(request.node, simulator, seed, request.config.option.waves)


def pytest_make_parametrize_id(val, argname):
    """Name a long or binary parameter after its argument; pytest numbers the duplicates.

    Parallel workers must agree on every ID, but the bytes of a gzip file include a time stamp.
    """
    if isinstance(val, bytes) or (isinstance(val, str) and len(ascii(val)) > LONGEST_ID_PART):
        return argname
    return None


def pytest_generate_tests(metafunc):
    if "simulator" in metafunc.fixturenames:
        metafunc.parametrize("simulator", allowed_simulators(metafunc.definition))


def allowed_simulators(test):
    if test.get_closest_marker("rules"):
        return ["icarus"]
    mark = test.get_closest_marker("simulators")
    return list(mark.args if mark else SIMULATORS)


def simulator_of(item):
    return item.callspec.params.get("simulator") if hasattr(item, "callspec") else None


def pytest_collection_modifyitems(config, items):
    def wanted(item):
        folders = Path(item.nodeid.partition("::")[0]).parts[1:-1]
        names = *folders, item.path.parent.name, item.path.stem.removeprefix("test_"), item.nodeid
        if config.option.only and config.option.only not in names:
            return False
        if item.get_closest_marker("gpu") and not config.option.gpu:
            return False
        mark, asked = item.get_closest_marker("signoff"), config.option.only == item.nodeid
        held_back = mark and (not mark.args or simulator_of(item) in mark.args)
        if held_back and not (config.option.signoff or asked):
            return False
        simulators = [simulator_of(item)] if simulator_of(item) else allowed_simulators(item)
        return config.option.sim in ("all", *simulators)

    def urgency(item):
        block = item.path.parent.name
        return SLOWEST_FIRST.index(block) if block in SLOWEST_FIRST else len(SLOWEST_FIRST)

    chosen = list(filter(wanted, items))
    if config.option.quick:
        chosen = quick_selection(chosen)
    config.hook.pytest_deselected(items=list(set(items) - set(chosen)))
    items[:] = sorted(chosen, key=urgency)


def quick_selection(items):
    """Return the first case of each test function, unless it is slow or has its own timeout."""
    first_cases = {}
    for item in items:
        if not (item.get_closest_marker("slow") or item.get_closest_marker("timeout")):
            first_cases.setdefault((item.path, item.originalname), item)
    return list(first_cases.values())


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item, call):
    report = yield
    simulator, simulated = simulator_of(item), "outcomes" in dict(item.user_properties)
    if report.skipped:
        report.outcome = "failed"
        report.longrepr = f"a test may not be skipped or expected to fail: {report.longrepr}"
        vars(report).pop("wasxfail", None)
    elif report.when == "call" and report.passed and simulator and not simulated:
        report.outcome, report.longrepr = "failed", "the bench ran no simulation"

    test, seed = shlex.quote(item.nodeid), item.config.option.seed
    replay = f".venv/bin/pytest {test} --seed {seed}"
    if simulator:
        replay = f"make sim TEST={test} SEED={seed} WAVES=1"
        replay += f" CONFIG={shlex.quote(own)}" if (own := item.config.option.config) else ""
    report.user_properties += [("simulator", simulator), ("replay", replay)]
    if report.failed:
        report.sections.append(("replay", replay))
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    if report.skipped:
        report.outcome = "failed"
        report.longrepr = f"a file of tests may not be skipped: {report.longrepr}"
    return report
