import numpy as np
import pytest

from annotate.domain import Rubric, Scale, Trait
from annotate.files.numbers import number

RUBRIC = Rubric((Trait(Scale.parse("0-4")),))


@pytest.mark.parametrize("cell", ["1200.5", "1200,5", "1,200.5", "1.200,5", "1 200,5", "1\u202f200.50"])
def test_a_number_is_read_however_its_thousands_are_marked(cell):
    assert number(cell, RUBRIC) == 1200.5


def test_a_lone_point_marks_decimals_and_a_date_is_no_number():
    assert number("1.200", RUBRIC) == 1.2 and number("1.200.000", RUBRIC) == 1_200_000
    assert np.isnan(number("1.200.5", RUBRIC)) and np.isnan(number("12.10.2026", RUBRIC))
