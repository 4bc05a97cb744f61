"""A simulated memory finds each access's region, in whatever order the regions were mapped."""

import itertools

import pytest

from argot_rtl.cosim.address_space import AddressSpace, StrayAccessError

SPANS = range(2, 5), range(5, 6), range(9, 12)


@pytest.mark.parametrize("order", list(itertools.permutations(SPANS)))
def test_every_access_near_adjacent_and_separate_regions(order):
    space = AddressSpace()
    for span in order:
        space.map(str(span), span.start, len(span), fill=span.start)
    for start, stop in itertools.combinations(range(15), 2):
        wanted = set(range(start, stop))
        touched = [span for span in SPANS if wanted & set(span)]
        found = space.overlaps(start, stop - start)
        assert (found and found.name) == (str(touched[0]) if touched else None)
        if touched and wanted <= set(touched[0]):
            assert space.read(start, stop - start) == bytes([touched[0].start] * (stop - start))
        else:
            with pytest.raises(StrayAccessError, match="no region holds"):
                space.read(start, stop - start)
