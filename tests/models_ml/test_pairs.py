import pytest

from models_ml.pairs.extract import find_pairs


def found(text):
    return [(text[slice(*pair.full)], text[slice(*pair.abbreviation)]) for pair in find_pairs(text)]


@pytest.mark.parametrize(
    "text",
    [
        "We use a remote terminal unit (RTU) here.",
        "We use RTU (remote terminal unit) boxes.",
        "The remote terminal unit [RTU] failed.",
        "The remote terminal unit - RTU - failed.",
        "RTU - remote terminal unit",
        "The RTU, or remote terminal unit, failed.",
        "The remote terminal unit, or RTU, failed.",
        "RTU stands for remote terminal unit.",
        "RTU, short for remote terminal unit, is old.",
        "RTU is an acronym for remote terminal unit.",
        "The remote terminal unit, RTU for short, failed.",
    ],
)
def test_table_1(text):
    assert found(text) == [("remote terminal unit", "RTU")]
