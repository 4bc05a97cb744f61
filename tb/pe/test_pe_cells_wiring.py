"""argot_pe_cells against its block diagram: who has each port of each RAM, and with which bits."""

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.records import BAND
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires


def inputs(w, name):
    """One RAM holds this input of both banks, without the bits that the arithmetic ignores."""
    bands, dropped, ram = settings()["Bands"], 24 - settings()["Significand"], f"{name}s."
    w[ram + "write_i"] = w["cell_write_i"] and not w["cell_sums_only_i"]
    w[ram + "read_i"] = "cell_read_i"
    w[ram + "address_i"] = w["cell_bank_i"] << w("cell_address_i").width | w["cell_address_i"]
    w[ram + "second_read_i"], w[ram + "second_address_i"] = f"{name}_read_i", f"{name}_address_i"
    for band in range(bands):

        def own(port, band=band):
            return w(port).part(band, bands)

        w[own(ram + "write_data_i")] = own("cell_data_i").field(BAND, name)[dropped:]
        w[own("cell_data_o").field(BAND, name)] = w[own(ram + "read_data_o")] << dropped
        w[own(f"{name}_o")] = w[own(ram + "second_data_o")] << dropped


def sums(w):
    """Each bank has a RAM of all its A and then all its B. The cell port comes first at it."""
    bands, rams = settings()["Bands"], ["bank[0].sums.", "bank[1].sums."]
    top = w("cell_address_i").width
    for bank, ram in enumerate(rams):
        for way in "read", "write":
            address = w(f"sums_{way}_address_i")
            by_port = w[f"cell_{way}_i"] and w["cell_bank_i"] == bank
            w[f"{ram}{way}_i"] = by_port or (w[f"sums_{way}_i"] and w[address[top]] == bank)
            w[f"{ram}{way}_address_i"] = "cell_address_i" if by_port else address[:top]
    for half, name in enumerate("ab"):
        read = [w(ram + "read_data_o").part(half, 2) for ram in rams]
        written = [w(ram + "write_data_i").part(half, 2) for ram in rams]
        w[f"{name}_o"] = read[w.before(w("sums_read_address_i")[top])]
        w[written[0]] = w[written[1]] = f"{name}_i"
        for band in range(bands):
            new, old = (w(f"cell_data_{end}").part(band, bands).field(BAND, name) for end in "io")
            w[old] = read[w["cell_bank_i"]].part(band, bands)
            if w["cell_write_i"]:
                w[written[w["cell_bank_i"]].part(band, bands)] = new


def diagram(w):
    inputs(w, "depth")
    inputs(w, "source")
    sums(w)


@cocotb.test(timeout_time=1, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    await Wires(dut).check(diagram, cycles=400)


@pytest.mark.rules
@pytest.mark.parametrize(("bands", "address", "bits"), [(1, 6, 24), (3, 9, 18)])
def test_pe_cells_wiring(bench, bands, address, bits):
    parameters = {"Bands": bands, "CellAddressWidth": address, "Significand": bits}
    bench.run("argot_pe_cells", parameters, hollow=ALL_MODULES)
