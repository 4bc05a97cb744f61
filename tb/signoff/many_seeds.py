"""A bench's cocotb tests, once for each of several seeds in one simulation.

A simulation takes about as long to start as most benches take to run. Each test gets the stimulus
that `make sim` gives it with that seed.
"""

import gc
import random
from copy import copy
from functools import wraps
from hashlib import sha1
from importlib import import_module

from cocotb.regression import TestGenerator as _Generator

from argot_rtl.cosim.runner import settings


def _with_seed(test, seed):
    @wraps(test.func)
    async def seeded(*arguments, **options):
        random.seed(seed + int(sha1(test.fullname.encode()).hexdigest(), 16))  # as cocotb does
        await test.func(*arguments, **options)

    again = copy(test)
    again.func, again.name = seeded, f"seed {seed}: {test.name}"
    return again


def _all_tests():
    found = vars(import_module(settings()["bench"])).values()
    tests = [
        test for each in found if isinstance(each, _Generator) for test in each.generate_tests()
    ]
    return [_with_seed(test, seed) for seed in settings()["seeds"] for test in tests]


globals().update({test.name: test for test in _all_tests()})
# cocotb makes objects in every cycle, so by default a tenth of the time goes to collecting them.
gc.freeze()
gc.set_threshold(20_000)
