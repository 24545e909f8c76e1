from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotate.domain import Scale
from annotate.engine.acceptance.explanation import Parts


@pytest.mark.parametrize(
    ("scale", "shown"),
    [
        ("0-4", "2.00 +0.30 +0.06 +0.00 +0.64 3"),
        ("1,1.5,2,2.5,3", "2.00 +0.15 +0.03 +0.00 +0.32 2.5"),
        ("A1,A2,B1,B2", "3.00 +0.30 +0.06 +0.00 +0.64 B2 (counts as 4)"),
        ("0,1,2,5", "3.00 +0.30 +0.06 +0.00 +0.64 5 (counts as 4)"),
    ],
)
def test_the_parts_are_in_the_scales_own_numbers(scale, shown):
    assert " ".join(Parts(2.0, 0.3, 0.06, -0.001).as_sum(Scale.parse(scale), 3)) == shown


@given(
    st.tuples(*[st.floats(-5, 5)] * 4),
    st.sampled_from(["1-6", "-2-2", "0,10,20,30", "0,0.125,0.25,0.375"]),
    st.integers(0, 3),
)
def test_the_parts_add_up_as_printed(parts, scale, point):
    *added, score = map(Decimal, Parts(*parts).as_sum(Scale.parse(scale), point))
    assert sum(added) == score == Scale.parse(scale).numbers[point]
