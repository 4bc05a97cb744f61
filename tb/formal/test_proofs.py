"""Every proof holds for all time, and reaches all its covers."""

import os

import pytest

from tb.formal.catalogue import PROOFS
from tb.formal.prover import HERE, ProofError


def tool_seconds():
    times = os.times()
    return times.children_user + times.children_system


LONG = pytest.mark.signoff, pytest.mark.timeout(0)  # Each tool has a limit of its own.


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=LONG if each.long else ()) for name, each in PROOFS.items()]
)
def test_proof(name, folder, tmp_path, request):
    prover, start = PROOFS[name].prover(folder, tmp_path), tool_seconds()
    prover.build(only=PROOFS[name].rules)
    try:
        counts = {
            "assertions": prover.prove(),
            "covers": prover.cover() if PROOFS[name].covered else 0,
        }
    except ProofError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    seconds = round(tool_seconds() - start, 1)
    record = {"name": name, "engine": prover.engine, **counts, "seconds": seconds}
    request.node.user_properties.append(("proof", record))


def test_every_file_of_properties_is_proved_and_covered():
    assert {path.stem for path in (HERE / "proofs").iterdir()} == {
        proof.top for proof in PROOFS.values() if proof.covered
    }
