"""How a cocotb test learns the parameters of the design that it runs on."""

import json
import os
from functools import cache

SETTINGS_VARIABLE = "ARGOT_BENCH_SETTINGS"
"""The environment variable in which a bench passes its settings to the simulator, as JSON."""

_parsed = cache(json.loads)


def settings() -> dict[str, object]:
    """Inside a simulation, return the design's parameters and the keywords of `bench.run`."""
    return dict(_parsed(os.environ[SETTINGS_VARIABLE]))
