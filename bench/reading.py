"""What the second look at a clean workbook adds to calamine's own reading of it."""

import gc
from collections.abc import Callable, Iterator
from functools import partial
from timeit import timeit

from app.sheets.first_look import open_values
from app.sheets.opening import open_sheets
from app.sheets.request import MOST_ROWS, Limits, TableRequest
from bench.results import Result, duration, medians
from bench.rig import Rig

ROWS = 10_000


def second_look(rig: Rig) -> Iterator[Result]:
    content, request = rig.order_book(ROWS).read_bytes(), TableRequest(Limits.for_rows(MOST_ROWS), headers={})
    looks: dict[str, Callable[[], object]] = {
        "first": lambda: open_values(content).get_sheet_by_index(0).to_python(),
        "both": lambda: open_sheets(content, request)[0].load(),
    }
    seconds = medians(9, {name: partial(timeit, look, gc.collect, number=1) for name, look in looks.items()})
    first, second = seconds["first"], seconds["both"] - seconds["first"]
    yield Result(
        f"second look at {ROWS:,} clean rows",
        f"{duration(second)}; first look {duration(first)}",
        "no more than the first",
        second <= first,
    )
