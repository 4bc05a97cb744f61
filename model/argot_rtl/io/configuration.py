"""A simulation's configuration: from TOML, or a dict of the same shape, to a checked `Setup`."""

import codecs
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from math import inf
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from argot_rtl.art.checks import real
from argot_rtl.errors import InputError
from argot_rtl.io.gas import KEYS as GAS_KEYS
from argot_rtl.io.gas import expects_helium, read_gas
from argot_rtl.io.tables import Table
from argot_rtl.io.units import COMOVING, Frame
from argot_rtl.simulation.setup import (
    MAX_REDSHIFT,
    Mesh,
    Part,
    Radiation,
    Setup,
    Stepping,
    require_room,
)
from argot_rtl.sources.checks import length, positive, within
from argot_rtl.sources.emitters import PlaneSource, PointSource, Source
from argot_rtl.sources.spectra import Blackbody, Monochromatic, PowerLaw, Spectrum, Tabulated

_TABLES = ("mesh", "gas", "sources", "radiation", "stepping", "cosmology", "output")
_POINT_KEYS, _PLANE_KEYS = ("position", "rate"), ("face", "flux")
_SPECTRA: dict[str, tuple[Callable[[float], Spectrum], str]] = {
    "monochromatic": (Monochromatic, "erg"),
    "blackbody": (Blackbody, "K"),
    "power_law": (PowerLaw, ""),
}
# The keys of [radiation] and [stepping] are the fields of their classes. These have units.
_UNITS = {
    "background": "s-1 cm-2 sr-1",
    "background_heat": "erg",
    "max_step": "s",
}

_Settings = TypeVar("_Settings", Radiation, Stepping)


@dataclass(frozen=True, eq=False)
class Configuration:
    """A configuration that has passed every check."""

    setup: Setup
    record: dict[str, Any]
    """All its keys with the defaults filled in, for JSON."""
    files: tuple[Path, ...]
    """The files that the gas was read from."""


def read_toml(path: Path) -> dict[str, Any]:
    """Return a file's tables. A byte-order mark, no-break spaces and any line ends are fine."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        # A wrong guess is harmless in a comment, and makes a key, a unit or a file unknown.
        text = data.decode("cp1252", errors="replace")
    lines = re.split(r"\r\n?|\n", text.replace("\N{NO-BREAK SPACE}", " "))
    try:
        return tomllib.loads("\n".join(lines))
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        quoted = f": {lines[int(place[1]) - 1][:80]!r}" if place else ""
        raise InputError(f"{path} is not valid TOML: {error}{quoted}") from error


def parse(
    tables: Mapping[str, Any], folder: Path = Path(), part: Part | None = None
) -> Configuration:
    """Check a configuration and convert it to cgs. Names of files are relative to `folder`.

    With `part`, the gas is that of one box of the mesh, and no cube is ever held whole. Only that
    box's cells are checked. The sources and the record are the same for every box.
    """
    root = Table("", tables, _TABLES, folder)
    root.frame, omega_b = _cosmology(root.table("cosmology", ("redshift", "h", "omega_b"), {}))
    mesh = _mesh(root.table("mesh", ("cells", "size")))
    if COMOVING.search(str(root.record["mesh"]["size"])):
        root.frame = replace(root.frame, comoving_box=True)
    box = mesh.box(part(mesh.cells) if part else None)
    gas, radiation = root.table("gas", GAS_KEYS), _settings(root, "radiation", Radiation)
    require_room(box, expects_helium(gas), radiation)

    sources = root.tables("sources", (*_POINT_KEYS, *_PLANE_KEYS, "spectrum", "until"))
    setup = Setup(
        mesh=mesh,
        sources=[_source(table) for table in sources],
        radiation=radiation,
        stepping=_settings(root, "stepping", Stepping),
        redshift=root.frame.redshift or Setup.redshift,
        times=np.atleast_1d(root.table("output", ("times",)).quantity("times", "s")).tolist(),
        gas=read_gas(gas, mesh, box, omega_b),
        part=box if part else None,
    )
    record = {name: root.record[name] for name in _TABLES if name in root.record}
    return Configuration(setup, record, tuple(gas.files.values()))


def _cosmology(table: Table) -> tuple[Frame, float | None]:
    """Return the frame and Ω_b. The limits catch H0 for h, and a percentage for Ω_b."""
    table.number("redshift", "", Setup.redshift)
    redshift, h, omega_b = (
        within(table.path(key), table.number(key, ""), low, high) if key in table else None
        for key, low, high in (("redshift", 0, MAX_REDSHIFT), ("h", 0.1, 2), ("omega_b", 1e-6, 1))
    )
    return Frame(redshift, h), omega_b


def _mesh(table: Table) -> Mesh:
    cells = table.plain("cells")
    size = positive(table.path("size"), table.number("size", "cm"), length)
    real(table.path("cells"), cells)
    with table.blamed():
        cells = Mesh(cells, 1.0).cells
        return Mesh(cells, size / cells[0])


def _source(table: Table) -> Source:
    plane = any(key in table for key in _PLANE_KEYS)
    if plane and any(key in table for key in _POINT_KEYS):
        raise InputError(f"{table.name} needs either position and rate, or face and flux")
    spectrum, until = _spectrum(table), table.number("until", "s", inf)
    if plane:
        face, flux = table.plain("face"), table.number("flux", "s-1 cm-2")
        with table.blamed():
            return PlaneSource(face, flux, spectrum, until)
    position, rate = table.triple("position", "cm"), table.number("rate", "s-1")
    with table.blamed():
        return PointSource(position, rate, spectrum, until)


def _spectrum(source: Table) -> Spectrum:
    kinds = [*_SPECTRA, "tabulated"]
    table = source.table("spectrum", kinds)
    given = [kind for kind in kinds if kind in table]
    if len(given) != 1:
        raise InputError(f"{table.name} needs exactly one of {', '.join(kinds)}")
    if given == ["tabulated"]:
        points = table.table("tabulated", ("energy", "luminosity"))
        energy: Any = points.quantity("energy", "erg")
        luminosity: Any = points.quantity("luminosity", "")
        with points.blamed():
            return Tabulated(energy, luminosity)
    kind, unit = _SPECTRA[given[0]]
    value = table.number(given[0], unit)
    with table.blamed():
        return kind(value)


def _settings(root: Table, name: str, kind: type[_Settings]) -> _Settings:
    """Return a class whose fields all have defaults."""
    table = root.table(name, [field.name for field in fields(kind)], {})
    values: dict[str, Any] = {}
    for field in fields(kind):
        if field.name in _UNITS:
            read = table.triple if isinstance(field.default, tuple) else table.number
            values[field.name] = read(field.name, _UNITS[field.name], field.default)
        else:
            values[field.name] = table.plain(field.name, field.default)
    with table.blamed():
        return kind(**values)
