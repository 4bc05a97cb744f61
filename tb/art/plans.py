"""What argot_planner must make of a job's settings, in Python's unbounded integers."""

from itertools import accumulate, combinations

from argot_rtl.spec.dma import DWORD_BYTES, TRANSFER_DWORDS_WIDTH
from argot_rtl.spec.memory import BEAT_ADDRESS_WIDTH, BEAT_BYTES, LANE_BYTES
from argot_rtl.spec.records import DIRECTIONS_WIDTH, MESH_WIDTH, OCTANTS, RING_WIDTH
from argot_rtl.spec.registers import JobError
from tb.support.stimulus import packed


def counts_of(job):
    return [job["directions"] >> 32 * octant & 2**32 - 1 for octant in range(OCTANTS)]


def blocks_of(config, job):
    return config.blocks([job[f"mesh_{axis}"] for axis in "xyz"])


def products_of(config, job):
    """Return the number of blocks, and of the planes of rays in a ring along x and along y.

    A ray waits for the visits of a face of blocks or of a line, and one more is being written.
    """
    x, y, z = blocks_of(config, job)
    most = max(counts_of(job))
    return {"blocks": x * y * z, "planes_x": (y * z + 1) * most, "planes_y": (z + 1) * most}


def plan_of(config, job):
    """Return the plan's fields, the bytes of each region, and the rows of the longest ring.

    A bench that stands in for the multipliers puts their results into the job.
    """
    blocks, job = blocks_of(config, job), products_of(config, job) | job
    planes = job["planes_x"], job["planes_y"], 2 * max(counts_of(job))
    rows = [planes[axis] * config.side * (blocks[axis] > 1) for axis in range(3)]
    kept_rows = [each % 2**RING_WIDTH for each in rows]
    row_bytes = config.side * -(-4 * config.bands // LANE_BYTES) * LANE_BYTES
    rings = [kept_rows[axis] * row_bytes * config.tracks(axis) for axis in range(3)]
    starts = accumulate(rings[:2], initial=job["board_rays"])
    starts = (
        each // BEAT_BYTES % 2**BEAT_ADDRESS_WIDTH for each in starts
    )  # An empty ring may wrap.
    plan = {
        "blocks": packed(blocks, MESH_WIDTH),
        "ring_rows": packed(kept_rows, RING_WIDTH),
        "rings": packed(starts, BEAT_ADDRESS_WIDTH),
    }
    sizes = job["blocks"] * config.block_bytes, job["table_bytes"], sum(rings)
    return (
        plan,
        dict(zip(("board_cells", "board_table", "board_rays"), sizes, strict=True)),
        max(rows),
    )


def error_of(config, job, window):
    """Return the first thing that is wrong with a job."""
    if not all(0 < job[f"mesh_{axis}"] < 2**MESH_WIDTH for axis in "xyz"):
        return JobError.MESH_SIZE
    counts = counts_of(job)
    in_range = all(0 < count < 2**DIRECTIONS_WIDTH for count in counts)
    if not in_range or sum(counts) >= job["table_bytes"] // BEAT_BYTES:
        return JobError.DIRECTIONS
    _, sizes, rows = plan_of(config, job)
    on_board = (job[name] % BEAT_BYTES for name in (*sizes, "table_bytes"))
    on_pcie = (job[f"gpu_{name}"] % DWORD_BYTES for name in ("cells", "table", "result"))
    if any(on_board) or any(on_pcie):
        return JobError.ALIGNMENT
    regions = [(job[name], job[name] + size) for name, size in sizes.items()]
    overlap = any(max(a[0], b[0]) < min(a[1], b[1]) for a, b in combinations(regions, 2))
    too_long = rows >> RING_WIDTH or sizes["board_cells"] // DWORD_BYTES >> TRANSFER_DWORDS_WIDTH
    outside = max(end for _, end in regions) > window
    return JobError.BOARD_RANGE if overlap or too_long or outside else JobError.NONE
