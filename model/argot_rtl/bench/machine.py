"""Name the hardware and the software that a measurement ran on."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from argot_rtl import cuda


def describe() -> dict[str, str]:
    """Return a few lines, by their titles."""
    from llvmlite import binding

    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    features = binding.get_host_cpu_features()
    vectors = [name for name in ("avx512f", "avx2", "fma", "sve", "neon") if features.get(name)]
    details = ", ".join([binding.get_host_cpu_name(), *vectors])
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    packages = ", ".join(f"{name} {version(name)}" for name in ("argot-rtl", "numba", "numpy"))
    return {
        **_gpu(),
        "processor": f"{model[1] if model else platform.machine()} ({details})",
        "machine": f"{os.cpu_count()} logical cores, {memory / 1e9:.0f} GB, {platform.system()}",
        "load at the start": f"{os.getloadavg()[0]:.1f}",
        "software": f"Python {platform.python_version()}, {packages}",
    }


def _gpu() -> dict[str, str]:
    if cuda.problem():
        return {}
    from argot_rtl.cuda import device

    return {"GPU": f"{device.name()}, numba-cuda {version('numba-cuda')}"}
