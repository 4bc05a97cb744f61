"""The C++ compiler, for tests that build a small program."""

import shutil

from argot_rtl.cosim import tools


def cxx():
    # Verilator needs one, and conda's has a prefix.
    names = "c++", "x86_64-conda-linux-gnu-c++", "aarch64-conda-linux-gnu-c++"
    return next(filter(None, (shutil.which(each, path=tools.search_path()) for each in names)))
