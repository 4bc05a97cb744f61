"""What the benches of rules of the AXI modules share."""

from argot_rtl.spec.axi import LENGTH_WIDTH, NARROW_BYTES

WIDE_BYTES = 2 * NARROW_BYTES
LONGEST_BURST = 2**LENGTH_WIDTH
"""In beats."""


def expect(w, port, layout, **fields):
    """Expect the fields of a struct to have these values."""
    for name, value in fields.items():
        w[w(port).field(layout, name)] = value


def halves(address, length):
    """Return which half of a wide beat each beat of a narrow burst is: 1 for the upper."""
    first = address // NARROW_BYTES
    return [beat % 2 for beat in range(first, first + length + 1)]


def wide_command(address, length):
    """Return the burst of wide beats that covers a narrow one, as it crosses the clocks."""
    first, last = address // WIDE_BYTES, (address + length * NARROW_BYTES) // WIDE_BYTES
    return first << LENGTH_WIDTH | last - first


def command_crosses(w, channel):
    """Expect the wide side's address and length to be those that leave a channel's FIFO."""
    command = w(f"axi_{channel}_fifo.out_data_o")
    w[f"wide_{channel}addr_o"] = w[command[LENGTH_WIDTH:]] * WIDE_BYTES
    w[f"wide_{channel}len_o"] = command[:LENGTH_WIDTH]


def fifo_crosses(w, channel, source, sink):
    """Expect a channel's FIFO to be reset with the two sides, and to shake the wide one's hand."""
    fifo = f"axi_{channel}_fifo."
    w.join(fifo + "in_", f"{source}_")
    w.join(fifo + "out_", f"{sink}_")
    w.join(fifo + ("in_" if source == "wide" else "out_"), f"wide_{channel}")
