"""Units: astropy's, and those of cosmology, which hold h or are comoving."""

import logging
import re
import warnings
from dataclasses import dataclass
from functools import lru_cache
from math import isclose
from typing import Any

from astropy import units

from argot_rtl.errors import InputError

# astropy would read these as thousandths, which is 1e9 from what is nearly always meant.
_LOWER_CASE_MEGA = re.compile(r"\b[cp]?m(yr|pc)")
_COMOVING = re.compile(r"(?i:\(comoving\)|\bcomoving\b)|\bc(?=[kMG]pc)|(?<=pc)cm(?![a-z])")
_PROPER = re.compile(r"(?i:\((proper|physical)\)|\b(proper|physical)\b)|\bp(?=[kMG]pc)")
_SPELLINGS = {
    r"[$]|\\(rm|mathrm|,)": " ",
    r"\^\{(.*?)\}": r"^\1",
    r"[{}]": " ",
    r"\b(photons|phot)\b": "ph",
    r"^(atoms|particles|H)\b(?=\W+[cm])": "",
    r"\bsec\b": "s",
    r"\bcc\b": "cm3",
    r"\bM_?sol\b": "Msun",
    r"^dimensionless$": "",
    r"^/": "1/",
    "−": "-",
}
_LOGARITHM = re.compile(r"\W*(dex|log|lg|ln|mag)", re.I)
_NO_LOGARITHMS = "give the values themselves, and not their logarithms"
# In another letter case these are no unit, or one that no key takes: PC is a petacoulomb.
_ANY_CASE = {
    name.lower(): name
    for names in (
        "pc kpc Mpc Gpc ckpc cMpc pkpc pMpc cm",
        "s yr kyr Myr Gyr eV keV erg K g Msun sr",
    )
    for name in names.split()
}
_GROUP = re.compile(r"(?<!\w)\(([A-Za-z][^()]*)\)(?:(?:\^|\*\*)?(-?\d+))?")
_LITTLE_H = ("h", "littleh")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Frame:
    """What a configuration says of its cosmology. What it leaves out is None."""

    redshift: float | None = None
    h: float | None = None
    comoving_box: bool = False
    """If so, a length or a mass density that says neither comoving nor proper is ambiguous."""


@lru_cache(maxsize=256)
def factor(given: Any, wanted: str, frame: Frame) -> float:
    """Return what turns a number in one unit into proper cgs. An error lacks its subject."""
    unit, comoving = _parse(given)
    plain, h_power = _without_h(unit)
    for candidate, power in (unit, 0), (plain, h_power):  # An h is an hour wherever that fits.
        for each in candidate, candidate / units.photon:
            if each.is_equivalent(wanted):
                scale = float(each.to(wanted))
                return scale * _cosmological(given, wanted, power, comoving, frame)
    if not wanted:
        raise InputError(f"is in {given}, but must be a plain number")
    found = f"is in {given}" if str(given) else "has no unit"
    hint = ""
    if wanted == "cm-3" and plain.is_equivalent("g cm-3"):
        hint = ". For a mass density, use gas.mass_density"
    raise InputError(f"{found}: it needs {wanted} or a unit that converts to it{hint}")


def agreed(name: str, stated: Any, own: Any) -> Any:
    """Return the unit of data that states its `own`, or that the user has `stated`, or both."""
    try:
        return _agreed(name, stated, own)
    except InputError as error:
        raise InputError(f"{name} {error}") from None


def _agreed(name: str, stated: Any, own: Any) -> Any:
    if stated is None or own is None or not str(own):
        return stated if stated is not None else own or ""
    try:
        # Some programs put a title in lower case, and no file means a thousandth of a parsec.
        theirs, their_frame = _parse(own.replace("mpc", "Mpc") if isinstance(own, str) else own)
    except InputError:
        if _LOGARITHM.match(str(own)):
            raise InputError(f"is in {own}: {_NO_LOGARITHMS}") from None
        # Such as "code units": only the user knows.
        _log.warning("%s has the unknown unit %r, and is read as %r", name, str(own), str(stated))
        return stated
    ours, our_frame = _parse(stated)
    (ours, our_h), (theirs, their_h) = _without_h(ours), _without_h(theirs)
    ratios = [ours / theirs * units.photon**power for power in (-1, 0, 1)]
    same = any(each.is_equivalent("") and isclose(each.to(""), 1, rel_tol=1e-6) for each in ratios)
    if not same or our_h != their_h or {our_frame, their_frame} == {True, False}:
        raise InputError(f"is said to be in {str(stated)!r}, but its own unit is {str(own)!r}")
    return own if our_frame is None and their_frame is not None else stated


def is_comoving(text: str) -> bool:
    """Return whether a text names a comoving unit."""
    return bool(_COMOVING.search(_recased(text)))


def is_length(given: Any) -> bool:
    """Return whether a unit is one of length, in any frame."""
    return is_unit(given) and bool(_without_h(_parse(given)[0])[0].is_equivalent("cm"))


def is_unit(text: Any) -> bool:
    """Return whether a text is a unit of any kind."""
    try:
        _parse(text)
    except InputError:
        return False
    return True


def _parse(given: Any) -> tuple[Any, bool | None]:
    """Return an astropy unit, and whether it is comoving, if it says."""
    if isinstance(given, units.UnrecognizedUnit | units.FunctionUnitBase):
        given = str(given)
    if isinstance(given, units.UnitBase):
        return given, None
    if not isinstance(given, str):
        raise InputError(f"needs a unit that is a text, not {given!r}")
    if match := _LOWER_CASE_MEGA.search(given):
        raise InputError(f"is in m{match[1]}, a thousandth of a {match[1]}: write M{match[1]}")
    text, comoving = _COMOVING.subn("", _recased(given))
    text, proper = _PROPER.subn("", text)
    if comoving and proper:
        raise InputError(f"is in {given}, which is both comoving and proper")
    for spelling, plain in _SPELLINGS.items():
        text = re.sub(spelling, plain, text.strip())
    text = text.replace("littleh", "h")
    try:
        with warnings.catch_warnings(action="ignore", category=units.UnitsWarning):
            unit = units.Unit(_GROUP.sub(_multiplied_out, text))
    except ValueError as error:
        hint = re.search(r"Did you mean [^?]*\?", str(error))
        raise InputError(
            f"has the unknown unit {given!r}. {hint[0] if hint else ''}".strip()
        ) from None
    if not isinstance(unit, units.UnitBase):
        raise InputError(f"is in {given}: {_NO_LOGARITHMS}")
    return unit, bool(comoving) if comoving or proper else None


def _multiplied_out(group: re.Match[str]) -> str:
    """Rewrite (Mpc/h)^3: astropy reads no slash within brackets, and no power of them."""
    if "/" not in group[1] and not group[2]:
        return group[0]
    unit = units.Unit(group[1]) ** int(group[2] or 1)
    product = " ".join(f"{base}^({n})" for base, n in zip(unit.bases, unit.powers, strict=True))
    return f"({product})" if "/" in _GROUP.sub("", group.string[: group.start()]) else product


def _recased(text: str) -> str:
    return re.sub("[A-Za-z]+", lambda word: _ANY_CASE.get(word[0].lower(), word[0]), text)


def _without_h(unit: Any) -> tuple[Any, float]:
    """Return a unit with no h, and the power of h that it had."""
    for base, power in zip(unit.bases, unit.powers, strict=True):
        if base.name in _LITTLE_H:
            return unit / base**power, float(power)
    return unit, 0


def _h_among_divisors(text: str) -> bool:
    """Find "g/cm3 h2". astropy divides by all that follows a slash, and most people by one unit."""
    bare = re.sub(r"\*\*|\([^()]*\)", "^", _PROPER.sub("", _COMOVING.sub("", _recased(text))))
    divisors = [re.findall("[A-Za-z]+", each) for each in bare.split("/")[1:]]
    return any(len(names) > 1 and {*names} & {*_LITTLE_H} for names in divisors)


def _cosmological(
    given: Any, wanted: str, h_power: float, comoving: bool | None, frame: Frame
) -> float:
    cgs = units.Unit(wanted)
    lengths = dict(zip(cgs.bases, cgs.powers, strict=True)).get(units.cm, 0)
    if h_power and _h_among_divisors(str(given)):
        raise InputError(f"is in {given}, which may divide or multiply by h: put h first")
    if h_power and frame.h is None:
        raise InputError(f"is in {given}, which needs cosmology.h")
    if (frame.h or frame.comoving_box) and re.search(r"\b[cp]pc", str(given)):
        raise InputError(
            f'is in {given}, a fraction of a parsec: write "comoving pc" or "proper pc"'
        )
    if comoving and not lengths:
        raise InputError(f"is in {given}, but only what holds a length can be comoving")
    if comoving and frame.redshift is None:
        raise InputError(f"is in {given}, which needs cosmology.redshift")
    doubtful = h_power or (frame.comoving_box and wanted in ("cm", "g cm-3"))
    if comoving is None and lengths and frame.redshift and doubtful:
        raise InputError(
            f"is in {given}, which may be comoving or proper: "
            f'write "comoving {given}" or "proper {given}"'
        )
    expansion = 1 + (frame.redshift or 0) if comoving else 1
    return float((frame.h or 1) ** h_power / expansion**lengths)
