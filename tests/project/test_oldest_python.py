"""Debian 12 ships Python 3.11.2, and a run under a later one cannot show its faults."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
# It matches too much before 3.11.5 (CPython issue 100061), unless its last alternative is (?!).
POSSESSIVE_GROUP = re.compile(r"(?<!\|\(\?!\))\)(?:[*+?]|\{[\d,]+\})\+")


def test_no_pattern_repeats_a_group_possessively():
    sources = [path for package in ("app", "jobs", "db") for path in (ROOT / package).rglob("*.py")]
    assert [path for path in sources if POSSESSIVE_GROUP.search(path.read_text(encoding="utf-8"))] == []
