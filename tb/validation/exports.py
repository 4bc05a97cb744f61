"""Every module, exported alone, compiles on all three tools. `make package` runs this."""

import pytest

from argot_rtl import export
from tb.structure.test_export import argot, assert_compiles_alone, in_an_empty_folder  # noqa: F401


@pytest.mark.parametrize("top", export.modules())
def test_an_export_compiles_alone(argot, top):  # noqa: F811
    assert_compiles_alone(argot, top, "pes=1x2x1,side=4,bands=2")
