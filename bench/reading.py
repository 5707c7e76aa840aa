"""What the second look adds to calamine's own reading: `python bench/reading.py FILE…`."""

import gc
import sys
import time
import timeit
from pathlib import Path

from app.sheets.first_look import open_values
from app.sheets.opening import open_sheets
from app.sheets.request import MOST_ROWS, Limits, TableRequest


def compare(path: Path) -> str:
    content, request = path.read_bytes(), TableRequest(Limits.for_rows(MOST_ROWS), headers={})
    looks = (
        lambda: open_values(content).get_sheet_by_index(0).to_python(),
        lambda: open_sheets(content, request)[0].load(),
    )
    first, both = (min(timeit.repeat(look, gc.collect, time.process_time, 5, 1)) * 1000 for look in looks)
    return f"{path.name}: first look {first:.0f} ms, second look {both - first:.0f} ms"


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(compare(Path(argument)))
