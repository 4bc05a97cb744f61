"""argot_transfers, with a hollow page walker: every descriptor and error, in its exact cycle."""

import random
from dataclasses import dataclass
from itertools import combinations, product

import cocotb
import pytest

from argot_rtl.cosim.runner import settings
from argot_rtl.spec.dma import DESCRIPTOR, KERNEL_STATUS, PIECE_BYTES, DmaError, Route
from argot_rtl.spec.shell import TRANSFER_REQUEST, TRANSFER_RESPONSE
from argot_rtl.spec.shell_registers import (
    MAX_PAGE_SHIFT,
    MIN_PAGE_SHIFT,
    PAGE_ENTRY_BYTES,
    PAGE_LIST,
    PAGE_LISTS,
    PAGED_BASE,
    PAGED_OFFSET_WIDTH,
    paged_address,
)
from tb.support.case_lists import follow, next_case
from tb.support.draws import carry_into, chance
from tb.support.hollow import ALL_MODULES
from tb.support.stimulus import any_size
from tb.support.wires import random_word

BASE = 2**63 - 2**39 + 0x9A5C_3640
"""About half of the board's offsets carry into every high bit of the address."""
PIECES, PIECE_ID, PEEK_ID, LIST_BYTES = 8, 0, 1, 2**PAGED_OFFSET_WIDTH
SHIFTS = range(MIN_PAGE_SHIFT, MAX_PAGE_SHIFT + 1)
MOMENTS = "idle", "select", "check", "send", "offer", "sent", "collect", "collected", "fence"
UPSETS = "reset", "abort", "channel down", "failure", "bad entry"


@dataclass
class Job:
    """A transfer, the page list that its address selects, and what happens to it on its way."""

    address: int
    size: int
    pages: int = 2**32 - 1
    page_shift: int = MIN_PAGE_SHIFT
    most_pieces: int = 100
    """It is aborted when so many have been sent."""
    answers: float = 0.7
    """The chance that a status comes in a cycle."""
    moment: str = ""
    upsets: tuple[str, ...] = ()


def dwords_below(limit):
    return 4 * random.randrange(limit // 4)


def in_a_list(offset):
    return paged_address(random.randrange(PAGE_LISTS), offset)


def requests():
    """Yield transfers on both sides of every limit. Each is aborted once it has been judged."""
    for index, bit in product(range(PAGE_LISTS), range(32)):
        # With one bit of the number of pages set, the list is on, and the transfer's page is in it.
        page = min(2**bit, LIST_BYTES >> MIN_PAGE_SHIFT) - 1
        yield Job(paged_address(index, page << MIN_PAGE_SHIFT), 4, 2**bit, most_pieces=0)
        shift = random.choice(SHIFTS) ^ 1 << bit
        yield Job(paged_address(index, 0), 4, page_shift=shift, most_pieces=0)
    for shift in range(32):
        yield Job(in_a_list(dwords_below(LIST_BYTES)), 4, page_shift=shift, most_pieces=0)


def ranges():
    """Yield transfers that end at the last page of a list, or just after it, and malformed ones."""
    for shift, beyond, pages_over in product([*SHIFTS, *[MIN_PAGE_SHIFT] * 20], (0, 4), (0, 1)):
        pages = random.randrange(2**34, LIST_BYTES) >> shift
        size = 4 * random.choice([any_size(32), random.getrandbits(32)])
        address = in_a_list((pages << shift) + beyond - size)
        yield Job(address, size, pages + pages_over, shift, most_pieces=0)
    for bit in range(32):
        end = LIST_BYTES + random.choice([0, 4]) * (bit > 0)
        yield Job(in_a_list(end - (4 << bit)), 4 << bit, most_pieces=0)
        yield Job(in_a_list(4096 << bit % 28), 4, random.randint(1, 1 << bit % 28), most_pieces=0)
    for bit in range(PAGED_OFFSET_WIDTH, 64):
        yield Job(in_a_list(0) ^ 1 << bit, 4, page_shift=0, most_pieces=0)
    for low, size, pages, shift in product(range(4), (0, 4), (0, 1), (0, MIN_PAGE_SHIFT)):
        yield Job(in_a_list(low), size, pages, shift, most_pieces=0)


def contiguous():
    """Yield transfers whose addresses and lengths carry into each of their bits."""
    for bit in range(PIECE_BYTES.bit_length() - 1, 64):
        before = 4 + dwords_below(PIECE_BYTES)
        after = random.choice([0, 4, PIECE_BYTES, dwords_below(2 * PIECE_BYTES)])
        yield Job(carry_into(bit, 64) - before, before + after, pages=0)
    for bit in range(32):
        before = 4 * any_size(17)
        address, size = carry_into(32, 64) - before, 4 << bit
        yield Job(address, size + random.choice([0, before]), pages=0, most_pieces=2)
        yield Job(address, size + before + 4, pages=0, most_pieces=2 if bit < 17 else 3)
    for bit in 16, 32, 63:
        yield Job(carry_into(bit, 64) - 8, 8, pages=0)


def paged():
    """Yield transfers across the ends of pages of each size, and some whose statuses are slow."""
    for shift, after in product(SHIFTS, (0, 4, None, None, None)):
        page = 1 << shift
        before = 4 + dwords_below(page)
        offset = carry_into(random.randrange(shift, PAGED_OFFSET_WIDTH - 1), PAGED_OFFSET_WIDTH - 1)
        size = before + (dwords_below(min(2 * page, 2 * PIECE_BYTES)) if after is None else after)
        yield Job(in_a_list(offset - before), size, page_shift=shift)
    for pages in 0, 0, 2**32 - 1:
        yield Job(in_a_list(0), 2**33, pages, most_pieces=PIECES + 3, answers=0)


def upset():
    """Yield short transfers, which meet each upset and each pair of them at each moment."""
    events = [*combinations(UPSETS, 1), *combinations(UPSETS, 1), *combinations(UPSETS, 2)]
    for moment, upsets in product(MOMENTS, events):
        address = in_a_list(4096 - 4 * random.randint(1, 2))
        pages = 0 if "bad entry" not in upsets and chance(0.2) else 2
        yield Job(address, 8, pages, moment=moment, upsets=upsets, answers=0.9)


class Transfers:
    """The promises of the module. `script` follows a transfer, and `rules` adds all the rest."""

    def __init__(self):
        self.w, self.walk = None, dict.fromkeys(("directory_i", "first_i", "last_i"))
        self.error = self.failure = DmaError.NONE
        self.sent, self.fence, self.most_flying = None, None, 0
        self.done = self.page_ends = False
        self.become_idle()

    def become_idle(self):
        self.moment, self.steps = "idle", self.script()
        self.flying, self.peeking, self.started, self.unfenced = 0, False, False, False

    def rules(self, w):
        self.w, busy, aborts = w, self.moment != "idle", w["abort_i"]
        w["busy_o"] = busy
        w["transfer_o"] = TRANSFER_RESPONSE.pack(
            settling=not w["channel_up_i"],
            ready=not busy and not aborts,
            done=self.done and not aborts,
            error=self.error,
        )
        status = KERNEL_STATUS.unpack(w["status_data_i"])
        peek_ends = w["status_valid_i"] and status["id"] == PEEK_ID
        piece_ends = w["status_valid_i"] and not peek_ends
        w["walker.answer_i"], w["walker.word_i"] = peek_ends and status["done"], "status_word_i"
        w["walker.page_ready_i"] = self.page_ends
        for name, value in self.walk.items():
            w[f"walker.{name}"] = value
        w["walker.rst_ni"] = w["walker.peek_ready_i"] = w["descriptor_valid_o"] = 0
        w["descriptor_data_o"] = None

        lost = busy and self.started and not w["channel_up_i"]
        self.failure = status["error"] * (w["status_valid_i"] and not status["done"])
        self.sent, self.done, self.page_ends = None, False, False
        self.moment = next(self.steps)
        self.error = self.error or (DmaError.CHANNEL_RESET if lost else self.failure)
        self.flying += (self.sent == PIECE_ID) - piece_ends
        self.most_flying = max(self.most_flying, self.flying)
        self.peeking = self.sent == PEEK_ID or (self.peeking and not peek_ends)
        self.started |= self.sent is not None
        self.unfenced |= piece_ends and status["done"]
        if lost or self.done:
            self.done = True
            self.become_idle()
        if not w["rst_ni"]:
            self.error, self.done, self.page_ends = DmaError.NONE, False, False
            self.become_idle()

    def script(self):
        """Each `yield` ends a cycle, and names the next one."""
        w = self.w
        while not (request := TRANSFER_REQUEST.unpack(w["transfer_i"]))["valid"] or w["abort_i"]:
            yield "idle"
        self.error = self.failure = DmaError.NONE
        address, size = request["pcie_address"], 4 * request["dwords"]
        yield "select"
        index, offset = divmod(address % (PAGE_LISTS * LIST_BYTES), LIST_BYTES)
        page_list = PAGE_LIST.unpack(w[w("page_lists_i").part(index, PAGE_LISTS)])
        shift, is_paged = page_list["page_shift"], address >= PAGED_BASE and page_list["pages"] > 0
        self.walk["directory_i"] = page_list["directory"]
        yield "measure"
        # The walker gets these whether it is needed or not, and keeps them until the next transfer.
        last_byte = (offset + size - 1) % (2 * LIST_BYTES)
        self.walk |= {"first_i": offset >> shift % 32, "last_i": last_byte >> shift % 32}
        yield "compare"
        yield "check"
        fits = shift in SHIFTS and offset + size <= min(page_list["pages"] << shift, LIST_BYTES)
        refusals = (
            DmaError.ZERO_LENGTH * (size == 0),
            DmaError.MISALIGNED * (address % 4 != 0),
            DmaError.BAD_PAGE_LIST * (is_paged and not fits),
        )
        self.failure = next(filter(None, refusals), DmaError.NONE)
        yield from self.send(request, is_paged, 2 ** (shift if is_paged and fits else SHIFTS[-1]))
        yield from self.collect()
        if self.unfenced:
            yield "fence"
            while not self.offer(PEEK_ID, Route.PEEK, self.fence, 0, 4):
                yield "fence"
            yield from self.collect()
        self.done = True
        yield "idle"

    def send(self, request, is_paged, page_bytes):
        """Offer each piece once its page has been known for three cycles. Peeks go first."""
        w, step, known_for = self.w, min(page_bytes, PIECE_BYTES), 0
        address, board = request["pcie_address"], BASE + request["board_offset"]
        end = address + 4 * request["dwords"]
        while address < end or not request["dwords"]:
            yield "offer" if known_for >= 3 else "sent" if known_for < 0 else "send"
            w["walker.rst_ni"] = is_paged
            if is_paged and w["walker.bad_o"]:
                self.failure = self.failure or DmaError.BAD_PAGE_LIST
            if self.error or w["abort_i"]:
                return
            prepared = known_for >= 3
            known_for = known_for + 1 if w["walker.page_valid_o"] or not is_paged else 0
            if w["walker.peek_valid_o"]:
                size = w["walker.peek_entries_o"] * PAGE_ENTRY_BYTES
                self.offer(PEEK_ID, Route.PEEK, w["walker.peek_address_o"], 0, size)
            elif prepared and self.flying < PIECES:
                size, page = min(end - address, step - address % step), w["walker.page_o"]
                pcie = (page << MIN_PAGE_SHIFT) + address % page_bytes if is_paged else address
                read, write = (Route.READ, pcie, board), (Route.WRITE, board, pcie)
                if self.offer(PIECE_ID, *(read if request["to_board"] else write), size):
                    self.fence, known_for = pcie + size - 4, -1
                    self.page_ends = address % page_bytes >= page_bytes - step
                    address, board = address + size, board + size

    def collect(self):
        yield "collect"
        while self.flying or self.peeking:
            yield "collect"

    def offer(self, identity, route, source, destination, size):
        """Expect a descriptor in this cycle, and say whether the channel takes it."""
        w, where = self.w, {"source": source % 2**64, "destination": destination % 2**64}
        w["descriptor_data_o"] = DESCRIPTOR.pack(
            id=identity, route=route, dwords=size // 4, **where
        )
        w["descriptor_valid_o"] = "channel_up_i"
        if w["channel_up_i"] and w["descriptor_ready_i"]:
            self.sent, w["walker.peek_ready_i"] = identity, identity == PEEK_ID
        return self.sent is not None


class Surroundings:
    """Plays the kernel, the page lists, the walker and the channel, for one job after another."""

    def __init__(self, jobs):
        self.jobs, self.model, self.job = jobs, Transfers(), None
        self.page, self.pieces, self.taken = None, 0, False

    def rules(self, w):
        self.model.rules(w)
        self.pieces += self.model.sent == PIECE_ID
        self.taken |= self.model.moment != "idle"
        if w["walker.page_ready_i"] or self.model.moment == "idle":
            self.page = None

    def stimulus(self):
        model, moment = self.model, self.model.moment
        if not self.job or (self.taken and moment == "idle"):
            self.job, self.pieces, self.taken = next_case(self.jobs), 0, False
        job, upsets = self.job, ()
        if moment == "collect" and not (model.flying or model.peeking):
            moment = "collected"
        if moment == job.moment:
            upsets, job.moment = job.upsets, ""
        stops = self.pieces >= job.most_pieces and moment in ("send", "sent")
        waits = not model.started and moment in ("select", "send", "offer") and chance(0.2)
        return {
            "rst_ni": "reset" not in upsets,
            "abort_i": stops or "abort" in upsets,
            "channel_up_i": "channel down" not in upsets and not waits,
            "descriptor_ready_i": chance(0.95 if upsets else 0.75),
            **self.request(moment),
            **self.walker(moment, upsets),
            **self.status("failure" in upsets),
        }

    def request(self, moment):
        """Give the request and its page list only in the cycles in which they are read."""
        job = self.job
        if moment == "select":
            page_list = random_word(PAGE_LIST, pages=job.pages, page_shift=job.page_shift)
            low = job.address // LIST_BYTES % PAGE_LISTS * PAGE_LIST.width
            others = random.getrandbits(PAGE_LISTS * PAGE_LIST.width)
            return {"page_lists_i": others & ~(2**PAGE_LIST.width - 1 << low) | page_list << low}
        if moment != "idle":
            return {}
        carry = carry_into(random.choice([32, 63, random.randrange(20, 39)]), 64)
        offset = random.choice([random.getrandbits(40), carry - BASE - any_size(12)]) % 2**40
        fields = {"pcie_address": job.address, "dwords": job.size // 4, "board_offset": offset}
        return {"transfer_i": random_word(TRANSFER_REQUEST, valid=chance(0.9), **fields)}

    def walker(self, moment, upsets):
        """Offer a page until it is taken. Half of them lie just below a carry."""
        if self.page is None and chance(0.7):
            width = 64 - MIN_PAGE_SHIFT
            carry = carry_into(random.choice([20, width - 1, random.randrange(2, width)]), width)
            self.page = random.choice([carry - 1, random.getrandbits(width)])
        sends = moment in ("send", "offer", "sent")
        inputs = {
            "walker.page_valid_o": self.page is not None,
            "walker.peek_valid_o": chance(0.08 if sends else 0.5),
            "walker.bad_o": "bad entry" in upsets
            or (chance(0.3) and not (sends and self.job.pages)),
        }
        return inputs | ({} if self.page is None else {"walker.page_o": self.page})

    def status(self, fails):
        """Answer a descriptor, or else fail a stray peek. Any ID but a peek's is a piece's."""
        model, job = self.model, self.job
        piece_id = random.choice([PIECE_ID, PEEK_ID ^ 1 << random.randrange(8)])
        due = [PEEK_ID] * model.peeking + [piece_id] * (model.flying > 0)
        pace = job.answers or 0.2 * (model.flying == PIECES or model.moment == "collect")
        if not (fails or (due and chance(pace))):
            return {"status_valid_i": 0}
        fields = {"id": random.choice(due or [PEEK_ID]), "error": random.randrange(1, 16)}
        status = random_word(KERNEL_STATUS, done=not fails, **fields)
        return {"status_valid_i": 1, "status_data_i": status}


PLANS = {plan.__name__: plan for plan in (upset, paged, contiguous, ranges, requests)}


@cocotb.test(timeout_time=50, timeout_unit="us")
async def every_transfer_is_judged_cut_and_fenced_whatever_meets_it(dut):
    plan = PLANS[settings()["plan"]]
    surroundings = Surroundings(plan())
    await follow(dut, surroundings)
    assert plan is not paged or surroundings.model.most_flying == PIECES


@pytest.mark.rules
@pytest.mark.parametrize("plan", PLANS)
def test_transfers_rules(bench, plan):
    bench.run("argot_transfers", {"WindowBase": f"64'h{BASE:X}"}, hollow=ALL_MODULES, plan=plan)
