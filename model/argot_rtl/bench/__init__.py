"""`argot bench`: the speed and the memory of each engine, beside a baseline."""
