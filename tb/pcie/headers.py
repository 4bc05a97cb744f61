"""Random headers, each as argot_card has it and as a TLP of cocotbext-pcie, which can encode it."""

import random

from cocotbext.pcie.core.tlp import TlpType
from cocotbext.pcie.core.utils import PcieId
from cocotbext.pcie.xilinx.us.tlp import Tlp_us

from argot_rtl.spec.card import BAR_ANSWER, BAR_BYTES, BAR_REQUEST, BarKind
from argot_rtl.spec.pcie import COMPLETION_HEADER, REQUEST_HEADER, CompletionStatus
from tb.support.draws import one_bit
from tb.support.stimulus import any_size

_MEMORY = {
    (False, False): TlpType.MEM_READ,
    (False, True): TlpType.MEM_READ_64,
    (True, False): TlpType.MEM_WRITE,
    (True, True): TlpType.MEM_WRITE_64,
}
_UNSUPPORTED = TlpType.IO_READ, TlpType.IO_WRITE, TlpType.MEM_READ_LOCKED, TlpType.FETCH_ADD


def _fields(layout):
    return layout.unpack(random.getrandbits(layout.width))


def _length():
    return random.choice([1, 1024, one_bit(10), one_bit(10) | 1, any_size(10), any_size(10)])


def _address():
    """Many have only one bit set above 4 GiB."""
    low = random.getrandbits(30) << 2
    return random.choice([0, one_bit(32), one_bit(32), random.getrandbits(32)]) << 32 | low


def _byte_count():
    return random.choice([4096, one_bit(12), one_bit(12), random.randrange(1, 4096)])


def _tlp(kind, **fields):
    tlp = Tlp_us()
    tlp.fmt_type = kind
    for name, value in fields.items():
        setattr(tlp, name, value)
    return tlp


def _echoed(header):
    names = {"tag": "tag", "tc": "traffic_class", "attr": "attributes"}
    requester = PcieId.from_int(header["requester"])
    return {theirs: header[ours] for theirs, ours in names.items()} | {"requester_id": requester}


def _completion(header, **fields):
    kind = TlpType.CPL_DATA if header["dwords"] else TlpType.CPL
    fields |= {name: header[name] for name in ("status", "byte_count", "lower_address", "tag")}
    return _tlp(kind, length=header["dwords"], **fields)


def request():
    """Return a request of the card's."""
    header = _fields(REQUEST_HEADER) | {"dwords": _length(), "address": _address()}
    kind = _MEMORY[bool(header["write"]), header["address"] >= 2**32]
    fields = {"first_be": 15, "last_be": 15 * (header["dwords"] > 1), "length": header["dwords"]}
    return header, _tlp(kind, address=header["address"], tag=header["tag"], **fields)


def completion():
    """Return a completion of such a request."""
    header = _fields(COMPLETION_HEADER) | {"byte_count": _byte_count()}
    header["dwords"] = _length() * (random.random() < 0.8)
    return header, _completion(header, ep=header["poisoned"])


def bar_request():
    """Return a request of the host's."""
    address = _address()
    header = _fields(BAR_REQUEST) | {"dwords": _length(), "address": address % BAR_BYTES}
    header["kind"] = random.choice(list(BarKind))
    kind = _MEMORY[header["kind"] == BarKind.WRITE, address >= 2**32]
    if header["kind"] == BarKind.UNSUPPORTED:
        kind, address = random.choice(_UNSUPPORTED), address % 2**32
    fields = {f"{end}_be": header[f"{end}_enables"] for end in ("first", "last")}
    fields |= {"address": address, "length": header["dwords"], "bar_id": header["bar"]}
    return header, _tlp(kind, **fields, **_echoed(header))


def bar_answer():
    """Return the card's answer to such a request."""
    header = _fields(BAR_ANSWER) | {"byte_count": _byte_count()}
    header |= {"status": CompletionStatus.SUCCESS, "dwords": _length()}
    if random.random() < 0.3:
        header |= {"status": random.choice(list(CompletionStatus)[1:]), "dwords": 0}
    return header, _completion(header, **_echoed(header))
