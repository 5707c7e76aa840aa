"""Near matches, among few candidates and among very many."""

import random

import pytest

from app.fields.suggestions import near_matches, suggest

CODES = ["SUP-001", "SUP-002", "000123", "Acme-East", "示例精密"]


@pytest.mark.parametrize(
    ("value", "nearest"),
    [
        ("sup_001", "SUP-001"),
        ("SUP-O02", "SUP-002"),
        ("123", "000123"),
        ("acme eats", "Acme-East"),
        ("示例精蜜", "示例精密"),
    ],
)
def test_the_nearest_comes_first(value, nearest):
    assert near_matches(value, CODES)[0] == nearest


@pytest.mark.parametrize("value", ["ZZZ", "", "-"])
def test_nothing_near_gives_nothing(value):
    assert near_matches(value, CODES) == []


def test_three_matches_for_the_first_hundred_values():
    found = suggest(
        [f"SUP-{number // 2}x" for number in range(300)], [f"SUP-{number}" for number in range(200)]
    )
    assert list(found) == [f"SUP-{number}x" for number in range(100)]
    assert max(map(len, found.values())) == 3


def test_slips_are_found_among_very_many():
    codes = [f"SKU-{number:09}" for number in random.Random(1).sample(range(10**9), 20_000)]
    slips = {}
    for at, code in enumerate(codes[:13]):
        slips[code[:at] + "x" + code[at + 1 :]] = code
        slips[code.removeprefix("SKU-")] = code
        slips[code + "-v2"] = code
    assert {value: near[0] for value, near in suggest(slips, codes).items()} == slips
