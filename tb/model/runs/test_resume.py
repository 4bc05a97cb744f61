"""`argot run --resume`: the results equal an unbroken run's in every bit, whatever stopped it."""

import json
import os
import resource
import shutil
import signal
import tomllib
from contextlib import nullcontext
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from threading import Event, Timer, current_thread, main_thread

import h5py
import numpy as np
import pytest
from astropy.table import Table
from numpy.testing import assert_allclose, assert_array_equal

import argot_rtl
from argot_rtl import InputError
from argot_rtl.cli import main
from argot_rtl.config.parsing import parse
from argot_rtl.report import run_page
from argot_rtl.report.run_digest import Digest
from argot_rtl.runs import checkpoint_file, recorder
from argot_rtl.runs.fingerprint import ADDED_KEYS, difference, fingerprint
from argot_rtl.simulation.backend import Backend
from argot_rtl.simulation.loop import evolve
from argot_rtl.simulation.records import Seconds
from tb.support import stopped_runs
from tb.support.paths import RELEASED
from tb.support.stopped_runs import DENSITY, TOML, numbers_page

KEPT = RELEASED / "checkpoint_version_1.h5"
RUN = "run box.toml -o out"


def files(folder="out"):
    return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}


def results(folder="out"):
    """Return what a stop must not change: every file, except timings and the log's comments."""
    found = files(folder)
    found["run.log"] = [line for line in found["run.log"].splitlines() if line[:1] != b"#"]
    steps = checkpoint_file.read_checkpoint(Path(folder, "checkpoint.h5")).steps
    return {**found, "checkpoint.h5": [replace(step, seconds=Seconds()) for step in steps]}


def edit(old, new):
    assert old in TOML
    Path("box.toml").write_text(TOML.replace(old, new))


def stop_after(steps, config="box.toml", **options):
    def interrupt(line):
        if line.split()[0] == str(steps):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        argot_rtl.run(config, "out", log=interrupt, **options)


@pytest.fixture(autouse=True)
def in_a_folder_with_a_configuration(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(run_page, "run_page", numbers_page)
    Path("box.toml").write_text(TOML)
    np.save("n.npy", DENSITY)


@pytest.fixture
def unbroken():
    argot_rtl.run("box.toml", "unbroken")
    return results("unbroken")


@pytest.fixture
def argot(capsys):
    return lambda line: (main(line.split()), *capsys.readouterr())


@pytest.mark.parametrize(("helium", "retries"), [(0.25, False), (0.0, True)])
def test_the_loop_goes_on_from_any_step_with_the_same_bits(helium, retries):
    tables = tomllib.loads(TOML)
    tables["gas"]["helium_mass_fraction"] = helium
    if retries:  # A front that leaps in its first step.
        tables["gas"]["isothermal"], tables["sources"][0]["rate"] = True, "1e50 s-1"
        tables["stepping"]["max_passes"] = 3
    setup = parse(tables).setup
    whole = list(evolve(setup, argot_rtl.sweep))
    assert any(step.retries for step, _ in whole) == retries
    for index, pair in enumerate(whole):
        again, expected = islice(evolve(setup, argot_rtl.sweep, pair), 2), whole[index + 1 :][:2]
        for (step, gas), (right_step, right_gas) in zip(again, expected, strict=True):
            assert replace(step, seconds=right_step.seconds) == right_step
            for name, cube in vars(gas).items():
                assert_array_equal(cube, getattr(right_gas, name), strict=True)


@pytest.mark.slow
def test_ctrl_c_after_every_step_loses_nothing(unbroken):
    for step in range(1, len(unbroken["run.log"]) + 1):
        stop_after(step, resume=True)
        assert f"--resume continues after step {step}\n" in Path("out/run.log").read_text()
    ours, theirs = argot_rtl.run("box.toml", "out", resume=True), argot_rtl.run("box.toml")
    assert results() == unbroken
    assert ours.budget == theirs.budget
    for got, expected in zip(ours.snapshots, theirs.snapshots, strict=True):
        assert_array_equal(got.x_HeII, expected.x_HeII)


@pytest.mark.slow
def test_a_kill_at_any_change_of_the_folder_loses_nothing(unbroken, argot):
    folders = stopped_runs.killed_at_each_change()
    assert len(folders) > 20
    assert sum(bool(list(folder.glob(".*.part"))) for folder in folders) > 5
    for folder in folders:
        assert argot(f"run box.toml -o {folder} --resume")[0] == 0
        assert results(folder) == unbroken, folder


@pytest.mark.parametrize(
    ("number", "interval", "saved"), [(signal.SIGTERM, 600, 3), (signal.SIGKILL, 0, 2)]
)
def test_a_signal_ends_the_process_and_leaves_a_checkpoint(
    unbroken, argot, number, interval, saved
):
    assert stopped_runs.signalled(number, step=3, interval=interval) == -number
    assert f"# resumed after step {saved}\n" in argot(f"{RUN} --resume")[1]
    assert results() == unbroken
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@pytest.mark.slow
def test_a_disk_that_fills_during_any_write_loses_nothing(unbroken, argot):
    """A limit on file size makes real writes fail. HDF5 could crash if it saw such a failure."""
    limits, blamed = resource.getrlimit(resource.RLIMIT_FSIZE), set()
    for last in count(1, 3):
        lines = count(1)

        def fill(_, lines=lines, last=last):
            if next(lines) == last:
                resource.setrlimit(
                    resource.RLIMIT_FSIZE, (1000 + 200 * (last % 2) * last, limits[1])
                )

        try:
            argot_rtl.run("box.toml", "out", force=True, log=fill)
            break
        except OSError as error:
            message = str(error)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert message.endswith(": File too large")
        blamed.add(message.split()[2])
        assert argot(f"{RUN} --resume")[0] == 0
        assert results() == unbroken
    assert blamed >= {"out/run.log:", "out/checkpoint.h5:"}


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"3 kpc"', '"4 kpc"', "mesh.size has changed"),
        ('"100 K"', '"101 K"', "gas.temperature has changed"),
        ("nside = 1", "nside = 2", "radiation.nside has changed from 1 to 2"),
        ("nside = 1", 'nside = 1\nengine = "golden"', 'engine has changed from "cpu" to "golden"'),
        ("nside = 1", "nside = 1\nfrequencies = 64", "radiation.frequencies has changed from"),
        ("nside = 1", 'nside = 1\nmethod = "long-rays"', 'changed from "beams" to "long-rays"'),
        ("max_change = 2", "max_change = 1", "stepping.max_change has changed"),
        ('"1e5 K"', '"5e4 K"', "a source's spectrum has changed"),
        ('"2 Myr"', '"2.5 Myr"', "a source's until has changed"),
        ('"1 Myr"', '"1.5 Myr"', "output.times has changed, but only times after 1 Myr may change"),
        (', "1 Myr", "3 Myr"', "", "output.times has changed"),
        ("[output]", "[cosmology]\nredshift = 1\n[output]", "cosmology.redshift has changed"),
        ("n.npy", "other.npy", "gas.hydrogen_density has changed"),
    ],
)
def test_another_configuration_is_refused_by_its_key(argot, old, new, complaint):
    stop_after(2)
    before, other = files(), DENSITY.copy()
    other[3, 2, 1] = np.nextafter(other[3, 2, 1], 1)
    np.save("other.npy", other)
    edit(old, new)
    status, out, err = argot(f"{RUN} --resume")
    assert (status, out, err.count("\n"), complaint in err) == (2, "", 1, True), err
    assert files() == before


def test_changes_that_do_not_affect_the_results_are_accepted(unbroken, argot):
    stop_after(2)
    np.save("moved.npy", np.asfortranarray(DENSITY))
    text = TOML.replace("n.npy", "moved.npy").replace('"100 K"', '"0.1 kK"')
    Path("box.toml").write_text(text.replace("[stepping]", 'config = "tiny"\n[stepping]'))
    assert argot(f"{RUN} --resume")[0] == 0
    assert argot("compare out/snapshot_0002.h5 unbroken/snapshot_0002.h5 --exact")[0] == 0


@pytest.mark.parametrize("end", ["1 Myr", "2 Myr"], ids=["all shine", "a source goes dark"])
def test_a_finished_run_is_left_alone_or_goes_on_to_later_times(argot, end):
    edit('"1 Myr", "3 Myr"', f'"{end}"')
    assert argot(RUN)[0] == 0
    before = files()
    assert "has finished" in argot(f"{RUN} --resume")[1]
    assert len(argot_rtl.run("box.toml", "out", resume=True).snapshots) == 2
    assert files() == before

    edit('"1 Myr"', f'"{end}"')
    assert (argot(f"{RUN} --resume")[0], argot("run box.toml -o whole")[0]) == (0, 0)
    first = ("snapshot_0000.h5", "snapshot_0001.h5")
    assert results() == results("whole") | {name: before[name] for name in first}


def test_a_snapshot_may_be_moved_away_unless_it_is_to_be_returned(unbroken, argot):
    stop_after(1)
    stop_after(2, resume=True)
    Path("out/snapshot_0000.h5").unlink()
    with pytest.raises(InputError, match=r"snapshot_0000\.h5"):
        argot_rtl.run("box.toml", "out", resume=True)
    assert "snapshot_0000.h5 is gone" in argot(f"{RUN} --resume")[1]
    assert files()["snapshot_0002.h5"] == unbroken["snapshot_0002.h5"]


@pytest.mark.parametrize("option", ["", "--resume", "--force"])
def test_a_folder_in_use_is_refused(unbroken, argot, option):
    answers = set()
    stop_after(2)
    argot_rtl.run(
        "box.toml", "out", resume=True, log=lambda _: answers.add(argot(f"{RUN} {option}"))
    )
    assert answers == {(2, "", "argot: error: out is in use by a run that is still going\n")}
    assert results() == unbroken


def damage(path):
    with h5py.File(path) as file:
        place = file["gas/temperature"].id.get_chunk_info(0).byte_offset
    with path.open("r+b") as file:
        file.seek(place)
        file.write(b"junk")


def from_the_future(path):
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 2


@pytest.mark.parametrize(
    ("spoil", "options", "complaint"),
    [
        (Path.unlink, "--resume", "but no checkpoint.h5 to resume from"),
        (damage, "--resume", "checkpoint.h5: it is damaged"),
        (lambda path: os.truncate(path, 3000), "--resume", "checkpoint.h5: it is damaged"),
        (lambda path: shutil.copy("out/snapshot_0000.h5", path), "--resume", "or not a checkpoint"),
        (from_the_future, "--resume", "format_version is 2, and this argot reads 1"),
        (Path.exists, "", "continue with --resume"),
        (Path.exists, "--resume --force", "choose one"),
        (Path.exists, "--resume --checkpoint-interval nan", "checkpoint interval"),
    ],
)
def test_what_cannot_be_resumed_is_refused_and_kept(argot, spoil, options, complaint):
    stop_after(3)
    spoil(Path("out/checkpoint.h5"))
    before = files()
    status, out, err = argot(f"{RUN} {options}")
    assert (status, out, err.count("\n"), complaint in err) == (2, "", 1, True), err
    assert files() == before


@pytest.mark.filterwarnings("ignore::argot_rtl.BudgetWarning")
def test_a_checkpoint_of_version_1_still_resumes_with_long_rays(argot):
    assert KEPT.with_name(f"checkpoint_version_{checkpoint_file.FORMAT_VERSION}.h5").exists()
    Path("out").mkdir()
    shutil.copyfile(KEPT, "out/checkpoint.h5")
    edit("nside = 1", 'nside = 1\nmethod = "beams"')
    status, _, err = argot(f"{RUN} --resume")
    assert status == 2
    assert 'radiation.method has changed from "long-rays" to "beams"' in err
    assert files() == {"checkpoint.h5": KEPT.read_bytes()}

    edit("nside = 1", 'nside = 1\nmethod = "long-rays"')
    argot_rtl.run("box.toml", "unbroken")
    Path("box.toml").write_text(TOML)
    stop_after(5, resume=True, keep=False)  # The new checkpoint must resume too.
    assert "# resumed after step 4\n" in Path("out/run.log").read_text()
    argot_rtl.run("box.toml", "out", resume=True, keep=False)
    last = argot_rtl.read_snapshot("out/snapshot_0002.h5").configuration["radiation"]
    assert (last["method"], last["frequencies"]) == ("long-rays", 32)
    ours, theirs = (Table.read(f"{folder}/history.ecsv") for folder in ("out", "unbroken"))
    # Another processor rounds differently.
    for name in ours.colnames:
        known = 0 if name.endswith(("volume", "time", "redshift")) else 4
        assert np.isnan(ours[name][:known]).all()
        assert_allclose(ours[name][known:], theirs[name][known:], rtol=1e-2)


@pytest.mark.filterwarnings("ignore::argot_rtl.BudgetWarning")
def test_keys_that_are_left_out_on_resuming_are_the_checkpoint_s():
    edit("nside = 1", 'nside = 1\nMethod = "long-rays"\nfrequencies = 8')
    whole = argot_rtl.run("box.toml").snapshots[-1]
    stop_after(2)
    Path("box.toml").write_text(TOML)
    resumed = argot_rtl.run("box.toml", "out", resume=True).snapshots[-1]
    assert resumed.configuration == whole.configuration
    assert_array_equal(resumed.temperature, whole.temperature)
    edit("nside = 1", 'nside = 1\nmethod = "long-rays"')
    assert (argot_rtl.run("box.toml").snapshots[-1].temperature != whole.temperature).all()


def test_every_kind_of_spectrum_has_the_fingerprint_that_the_release_gave_it():
    """Renaming a spectrum's class or field would make users' checkpoints impossible to resume."""
    spectra = [
        {"monochromatic": "3e-11 erg"},
        {"blackbody": "1e5 K"},
        {"power_law": 1.5},
        {"tabulated": {"energy": ["3e-11 erg", "9e-11 erg"], "luminosity": [2, 1]}},
    ]
    tables = tomllib.loads(TOML)
    tables["sources"] = [tables["sources"][0] | {"spectrum": each} for each in spectra]
    released = "sha256:895bc03ff3e8a3fb6c90fb903d9fa4cc33b4578982ea4325617a1e31e29ab356"
    assert fingerprint(parse(tables).setup)["a source's spectrum"] == released


def test_a_key_that_the_checkpoint_lacks_is_noticed(monkeypatch):
    before = {**ADDED_KEYS, "output.times": [1.0]}
    now = {**before, "gas.colour": "red"}
    assert difference(before, now, 0.0) == "the checkpoint does not record gas.colour"
    monkeypatch.setitem(ADDED_KEYS, "gas.colour", "red")
    assert difference(before, now, 0.0) is None
    monkeypatch.setitem(ADDED_KEYS, "gas.colour", "blue")
    assert difference(before, now, 0.0) == 'gas.colour has changed from "blue" to "red"'


@pytest.mark.parametrize("trouble", [None, MemoryError])
def test_a_stop_waits_for_the_profiles_and_keeps_its_own_error(monkeypatch, trouble):
    """The first output's profiles are held back until Ctrl-C has come, a step later."""
    stopping, profiles, readers = Event(), Digest._profiles, set()

    def slowly(digest, gas):
        assert stopping.wait(60)
        if trouble:
            raise trouble
        return profiles(digest, gas)

    def log(line):
        if line.split()[0] == "2":
            Timer(0.1, stopping.set).start()
            raise KeyboardInterrupt

    monkeypatch.setattr(Backend, "leaves_host_idle", True)
    monkeypatch.setattr(Digest, "_profiles", slowly)
    monkeypatch.setattr(
        Digest, "_sources_near_the_slices", lambda *_: readers.add(current_thread())
    )
    with pytest.raises(KeyboardInterrupt):
        argot_rtl.run("box.toml", "out", log=log)
    assert len(json.loads(Path("out/report.html").read_text())["outputs"]) == (not trouble)
    assert readers == {main_thread()}


@pytest.mark.parametrize("trouble", [None, OSError, KeyboardInterrupt])
def test_writing_in_the_background_loses_nothing(unbroken, monkeypatch, trouble):
    """The first snapshot is held back until the run has gone on by a step."""
    went_on, write = Event(), recorder.write_snapshot
    steps = checkpoint_file.read_checkpoint(Path("unbroken/checkpoint.h5")).steps
    first = next(number for number, step in enumerate(steps, 1) if step.output == 0)
    assert steps[first].output is None

    def slowly(path, snapshot):
        assert went_on.wait(60)
        if trouble is OSError:
            raise OSError("the disk is full")
        write(path, snapshot)

    def log(line):
        if line.split()[0] == str(first + 1):
            went_on.set()
            if trouble is KeyboardInterrupt:
                raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(trouble) if trouble else nullcontext():
        patch.setattr(Backend, "leaves_host_idle", True)
        patch.setattr(recorder, "write_snapshot", slowly)
        argot_rtl.run("box.toml", "out", log=log)
    if trouble:
        saved = checkpoint_file.read_checkpoint(Path("out/checkpoint.h5")).steps
        assert len(saved) == (first if trouble is OSError else first + 1)
        argot_rtl.run("box.toml", "out", resume=True)
    assert results() == unbroken
