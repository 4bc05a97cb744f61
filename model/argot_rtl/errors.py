"""The package's exceptions."""


class InputError(ValueError):
    """The caller's data or options cannot be used. The message is one line and names the cause."""


class HardwareError(RuntimeError):
    """The accelerator reported an error, or did not finish."""


class GpuError(RuntimeError):
    """There is no GPU to use, or too little memory on it. The message is one line."""
