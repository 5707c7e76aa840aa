"""Picks a sheet's header row: by the headers that are known or, failing that, by the shape of the rows."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from app.sheets.cells import Cell
from app.sheets.grid import Grid, is_filled
from app.sheets.headers import normalise_header
from app.sheets.request import ROWS_SEARCHED

COLUMNS_SEARCHED = 300
LONGEST_HEADER = 120
_NUMBER_OR_DATE = re.compile(r"[\W_]*\d[\d\W年月日]*")
_CAPTION = re.compile(r"[:：]")


class Candidate(NamedTuple):
    """How much a row looks like a header."""

    position: int
    known: int
    labels: int
    over_values: int
    adjoins_next: bool
    score: float
    certain: bool


def known_fields(row: Sequence[Cell], headers: dict[str, str]) -> set[str]:
    texts = (cell for cell in row if isinstance(cell, str) and 0 < len(cell) <= LONGEST_HEADER)
    return {headers[key] for key in map(normalise_header, texts) if key in headers}


def find_header(grid: Grid, headers: dict[str, str]) -> Candidate:
    best = assess(grid, 0, headers)
    for position in range(1, min(len(grid.rows), ROWS_SEARCHED)):
        if best.certain and best.known > max(2, len(grid.column_numbers) / 2):
            break
        if _displaces(candidate := assess(grid, position, headers), best):
            best = candidate
    return best


def assess(grid: Grid, position: int, headers: dict[str, str]) -> Candidate:
    row, below = grid.rows[position][:COLUMNS_SEARCHED], grid.rows[position + 1 : position + 4]
    filled = [index for index, cell in enumerate(row) if is_filled(cell)]
    values = [index for index in filled if is_value(row[index])]
    labels = _labels(row, sorted(set(filled) - set(values)))
    known = len(known_fields([row[index] for index in labels], headers))
    over_values = sum(is_value(other[index]) for other in below[:1] for index in labels)
    over_nothing = sum(not any(is_filled(other[index]) for other in below) for index in labels)
    adjoins_next = bool(below) and grid.row_numbers[position + 1] == grid.row_numbers[position] + 1
    # A letterhead alternates captions and their values, so at most half of its cells are known headers.
    certain = known > 1 and (known > len(filled) / 2 or _has_known_neighbours(row, labels, headers))
    score = len(labels) + known * (1 if certain else 0.5) + over_values - over_nothing / 2 - len(values)
    score -= 0 if adjoins_next else abs(score) / 4
    return Candidate(position, known, len(labels), over_values, adjoins_next, score, certain)


def _displaces(later: Candidate, best: Candidate) -> bool:
    """Rows of data can look much like their header, so a later row must be clearly better."""
    if later.certain and (later.known > best.known or not best.certain):
        return True
    if best.certain and (best.known > 2 or later.over_values < 2 or later.labels <= best.labels):
        return False
    if best.adjoins_next and not later.over_values:
        return later.labels > 1.5 * best.labels and later.score > best.score + 0.5
    return later.score > max(best.score * 1.25, best.score + 0.5)


def is_value(cell: Cell) -> bool:
    return not isinstance(cell, str) or bool(_NUMBER_OR_DATE.fullmatch(cell[:LONGEST_HEADER]))


def _labels(row: list[Cell], texts: list[int]) -> list[int]:
    """Leaves out long text, and a letterhead's "Supplier:" with whatever follows it."""
    short = [index for index in texts if len(str(row[index])) <= LONGEST_HEADER]
    captions = {index for index in short if _CAPTION.search(str(row[index]))}
    open_ended = {index for index in captions if str(row[index]).rstrip(" *")[-1] in ":："}
    if len(open_ended) == len(short) > 1 and short[1] == short[0] + 1:
        return short
    answers = {later for index, later in pairwise(short) if index in open_ended}
    return [index for index in short if index not in captions and index not in answers]


def _has_known_neighbours(row: list[Cell], labels: list[int], headers: dict[str, str]) -> bool:
    known = {index for index in labels if known_fields([row[index]], headers)}
    return any(index + 1 in known for index in known)
