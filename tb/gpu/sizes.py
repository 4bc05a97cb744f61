"""These tests run on a real GPU, and at their smallest in numba's simulator."""

import os

SIMULATED = os.environ.get("NUMBA_ENABLE_CUDASIM") == "1"


def either(real, simulated):
    return simulated if SIMULATED else real
