"""A model of the twelve channels around a PE, which checks its claims and reservations."""

import random
from collections import deque

import cocotb
from cocotb.triggers import RisingEdge

from tb.support.pins import read

FACES = range(6)


def _bits(flags):
    return sum(bool(flag) << face for face, flag in enumerate(flags))


class Faces:
    """Offers `inbound` rays and room for outbound ones, with probability `supply` per cycle.

    A ray is on its face's data port only while it is claimed. Otherwise the port holds random bits.
    """

    def __init__(self, dut, inbound, supply):
        self.dut, self.supply = dut, supply
        self.inbound = [deque(rays) for rays in inbound]
        self.outbound = [[] for _ in FACES]
        self.task = cocotb.start_soon(self._serve())

    async def _serve(self):
        dut, width = self.dut, len(self.dut.out_data_o)
        claimed, reserved = [deque() for _ in FACES], [0] * len(FACES)
        claimable = reservable = 0
        while True:
            claimable |= _bits(rays and random.random() < self.supply for rays in self.inbound)
            reservable |= _bits(random.random() < self.supply for _ in FACES)
            dut.in_claimable_i.value, dut.out_reservable_i.value = claimable, reservable
            heads = (rays[0] if rays else random.getrandbits(width) for rays in claimed)
            dut.in_data_i.value = sum(ray << face * width for face, ray in enumerate(heads))

            await RisingEdge(dut.clk_i)
            claim, reserve = read(dut.in_claim_o), read(dut.out_reserve_o)
            take, send = read(dut.in_ready_o), read(dut.out_valid_o)
            assert not claim & ~claimable, "claimed a ray that was not there"
            assert not reserve & ~reservable, "reserved room that was not there"
            claimable, reservable = claimable & ~claim, reservable & ~reserve
            for face in FACES:
                if take >> face & 1:
                    assert claimed[face], f"took an unclaimed ray from face {face}"
                    claimed[face].popleft()
                if claim >> face & 1:
                    claimed[face].append(self.inbound[face].popleft())
                if send >> face & 1:
                    assert reserved[face], f"sent a ray to face {face} with no reservation"
                    self.outbound[face].append(read(dut.out_data_o))
                reserved[face] += (reserve >> face & 1) - (send >> face & 1)
