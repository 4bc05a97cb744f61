"""argot_sweep against its block diagram, with one of each part and with several."""

import random
from itertools import pairwise
from math import prod

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.records import PASS, PLAN, VISIT
from tb.support.draws import chance, near
from tb.support.hollow import ALL_MODULES
from tb.support.wires import Wires, random_word

FACE_PAIR = 0b11


def sizes():
    """Return the tracks and the ray buffers of each axis, and the number of block movers."""
    pes, ports = [settings()[f"Pes{axis}"] for axis in "XYZ"], settings()["MemoryPorts"]
    tracks = [prod(pes) // count for count in pes]
    units = prod(pes) if prod(pes) % 2 else prod(pes) // 2
    return tracks, [min(ports, each) for each in tracks], min(ports, units)


def control(w, awake, two_way):
    visit, started = w("visits.visit_data_o"), w.before("start_i")
    w["*.start_i"], w["*.blocks_i"] = started, w("plan_i").field(PLAN, "blocks")
    w.spread(visit, VISIT, "parts.")
    w["visits.start_i"] = "parts.done_o"
    w["sequencer.walking_i"] = "visits.busy_o"
    w["sequencer.visit_block_i"] = visit.field(VISIT, "block")
    w["sequencer.visit_turns_i"] = two_way and w[visit.field(VISIT, "steps")] == 0
    w.join("sequencer.geometry_", "geometry.")
    w["geometry.visit_i"], w["geometry.last_cell_i"] = visit, "parts.last_cell_o"
    working = "parts", "sequencer", "crossbar", *(f"axis[{axis}].router" for axis in range(3))
    w["busy_o"] = awake and (started or any(w[f"{each}.busy_o"] for each in working))


def passes(w):
    w.join("geometry.pass_", "passes.in_")
    w.join("fabric.pass_", "passes.out_")
    if w["sequencer.hold_passes_o"]:
        w["geometry.pass_ready_i"] = w["passes.in_valid_i"] = 0
    waited = w.before("passes.out_valid_o")
    bank = w.before(w("passes.out_data_o").field(PASS, "bank"))
    w["sequencer.fabric_busy_i"] = w.before("fabric.busy_o") | waited
    w["sequencer.bank_busy_i"] = w.before("fabric.bank_busy_o") | waited << bank


def cells(w, movers, first_client, clients):
    """Give the movers the bank that is not swept. Each bank keeps the size of its part."""
    w["fabric.cell_bank_i"], w["fabric.cell_paired_i"] = not w["sequencer.bank_o"], "ragged_i"
    parts = [w("fabric.last_cell_i").part(bank, 2) for bank in (0, 1)]
    moved = 1 - w.before("sequencer.bank_o")
    for bank, part in enumerate(parts):
        loaded = w.before("sequencer.load_o") and bank == moved
        w[part] = w.before("parts.last_cell_o" if loaded else part)
    names = [f"mover[{index}].mover." for index in range(movers)]
    w["sequencer.mover_busy_i"] = any(w[name + "busy_o"] for name in names)
    for index, name in enumerate(names):
        w.join(name + "memory_", "crossbar.client_", (first_client + index, clients))
        for port in "write", "read", "index", "data":
            w[w(f"fabric.cell_{port}_i").part(index, movers)] = f"{name}cell_{port}_o"
        w[name + "cell_data_i"] = w("fabric.cell_data_o").part(index, movers)
        w[name + "paired_i"] = "ragged_i"
        w[name + "fresh_i"] = w[w("visits.visit_data_o").field(VISIT, "octant")] == 0
        source = "parts.last_cell_o" if w.before("sequencer.load_o") else name + "last_cell_i"
        w[name + "last_cell_i"] = w.before(
            parts[moved] if w.before("sequencer.store_o") else source
        )


def rays(w, axis, awake, first_client, clients):
    """Return whether the axis's ray buffers take rays from both faces."""
    tracks, buffers, _ = sizes()
    router, share = f"axis[{axis}].router.", (sum(tracks[:axis]), sum(tracks))
    linked, rows = w[w("linked_i")[axis]], w("plan_i").field(PLAN, "ring_rows").part(axis, 3)
    ends = w[w("ends_i").part(axis, 3)] if linked else FACE_PAIR
    w[w("visits.ends_i").part(axis, 3)] = w[router + "ends_i"] = ends
    w[router + "linked_i"], w[router + "ring_rows_i"] = linked and awake, rows
    outside = {"leaving_": "fabric.outer_out_", "entering_": "fabric.outer_in_"}
    for stream, far in (outside | {"sent_": "sent_", "received_": "received_"}).items():
        w.join(router + stream, far, share)

    bounds = [index * tracks[axis] // buffers[axis] for index in range(buffers[axis] + 1)]
    for index, (low, high) in enumerate(pairwise(bounds)):
        name = f"axis[{axis}].buffer[{index}].rays."
        w.join(name + "memory_", "crossbar.client_", (first_client + index, clients))
        w[name + "rings_i"] = w("plan_i").field(PLAN, "rings").part(axis, 3)
        w[name + "ring_rows_i"] = rows
        facing = {"in_data": "leaving_data", "in_valid": "kept_valid", "in_ready": "kept_ready"}
        facing |= {f"out_{each}": f"fetched_{each}" for each in ("data", "valid", "ready")}
        for own, far in facing.items():
            for face in 0, 1:
                side = w.named(router + far).part(face, 2)
                each = side.width // tracks[axis]
                w.wire(w.named(name + own).part(face, 2), side[low * each : high * each])
    walls = w("visits.visit_data_o").field(VISIT, "walls").part(axis, 3)
    return ends == FACE_PAIR and w[walls] != FACE_PAIR


def diagram(w):
    _, buffers, movers = sizes()
    geometry, awake = sum(buffers), w.before("rst_ni") and w.before("rst_ni", 2)
    clients = geometry + 1 + movers
    w["*.rst_ni"], w["crossbar.rst_ni"] = w.before("rst_ni", 2), w["rst_ni"] and awake
    w.join("memory_", "crossbar.memory_")
    w.join("geometry.memory_", "crossbar.client_", (geometry, clients))
    for port in "write", "writedata":
        w[w(f"crossbar.client_{port}_i").part(geometry, clients)] = 0
    two_way = [rays(w, axis, awake, sum(buffers[:axis]), clients) for axis in range(3)]
    control(w, awake, any(two_way))
    passes(w)
    cells(w, movers, geometry + 1, clients)


def stimulus():
    """Make many first visits of an octant, in which one axis alone lacks walls."""
    if chance(0.4):
        return {}
    walls = VISIT.largest("walls") ^ random.randrange(4) << 2 * random.randrange(3)
    return {"visits.visit_data_o": random_word(VISIT, steps=0, walls=walls), "linked_i": near(0, 3)}


@cocotb.test(timeout_time=1, timeout_unit="us")
async def the_wires_follow_the_diagram(dut):
    await Wires(dut).check(diagram, stimulus)


@pytest.mark.simulators("icarus")
@pytest.mark.parametrize(("x", "y", "z", "ports"), [(1, 1, 1, 1), (3, 1, 2, 2)])
def test_sweep_wiring(bench, x, y, z, ports):
    parameters = {"PesX": x, "PesY": y, "PesZ": z, "Bands": ports, "MemoryPorts": ports}
    bench.run("argot_sweep", parameters, hollow=ALL_MODULES)
