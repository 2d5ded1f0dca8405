"""The formatting of values in messages."""

import pytest

from scenec.errors import approximately


@pytest.mark.parametrize(("number", "text"), [(213.4, "210"), (12_600, "13000"), (0.04567, "0.046"), (5, "5")])
def test_a_rounded_number_has_no_exponent(number, text):
    assert approximately(number) == text
