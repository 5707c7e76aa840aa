"""The xlsx cells that calamine would lose: errors, formulas without a result, and reshaped numbers.

Each is swapped for a text mark before calamine reads the sheet, and put back afterwards. So calamine still
works out where the cell is, and a sheet with none of them is only searched.
"""

import os
import re
from collections.abc import Iterator
from html import unescape

from app.sheets.cells import UNCALCULATED_PREFIX, Cell, ErrorValue, FormattedNumber, Uncalculated
from app.sheets.grid import Grid
from app.sheets.number_formats import Effect, effect_of
from app.sheets.xlsx_sheet import SheetXml, attributes


class Marks:
    def __init__(self, sheet: SheetXml, formats: list[str], recalculates_on_load: bool) -> None:
        self._sheet = sheet
        self._reshaping = {
            b"%d" % style: code for style, code in enumerate(formats) if effect_of(code) is Effect.RESHAPES
        }
        self._cell = sheet.pattern(rb"<~c\b([^>/]*)>(.*?)</~c>")
        self._value = sheet.pattern(rb"<~v\b[^>/]*(?:/>|>([^<]*))")
        self._formula = sheet.pattern(rb"<~f\b[^>]*>([^<]*)")
        # Libraries that cannot calculate store 0 for every formula, and ask the spreadsheet to do it.
        self._zero_is_no_result = (
            recalculates_on_load
            and sheet.has_formulas
            and not sheet.pattern(rb"</~f>\s*<~v>(?!0?(?:\.0)?<)").search(sheet.xml)
        )
        self._prefix = os.urandom(8).hex()
        self._originals: dict[Cell, Cell] = {}

    def marked_xml(self) -> bytes:
        xml, pieces, done = self._sheet.xml, [], 0
        template = self._sheet.tag(b'<~c%s t="str"><~v>%s</~v></~c>')
        for cell in self._suspects():
            named = attributes(cell[1])
            if (original := self._lost_value(named, cell[2])) is not None:
                mark = f"{self._prefix}{len(self._originals)}"
                self._originals[mark] = original
                place = b' r="%s"' % named[b"r"] if b"r" in named else b""
                pieces += [xml[done : cell.start()], template % (place, mark.encode())]
                done = cell.end()
        return b"".join([*pieces, xml[done:]]) if pieces else xml

    def restore(self, grid: Grid, shared_strings: bytes) -> None:
        if self._originals:
            original = self._originals.get
            grid.rows = [list(map(original, row, row)) for row in grid.rows]
        if any(UNCALCULATED_PREFIX.encode() in part for part in (self._sheet.xml, shared_strings)):
            grid.rows = [list(map(_flagged_again, row)) for row in grid.rows]

    def _suspects(self) -> Iterator[re.Match[bytes]]:
        xml, opening = self._sheet.xml, self._sheet.tag(b"<~c")
        starts = {
            xml.rfind(opening, 0, hit.start())
            for sign in self._signs()
            for hit in self._sheet.pattern(sign).finditer(xml)
        }
        return filter(None, (self._cell.match(xml, start) for start in sorted(starts)))

    def _signs(self) -> Iterator[bytes]:
        yield rb"""t=["']e["']"""
        if self._reshaping:
            yield rb"""s=["'](?:%s)["'][^>/]*>""" % b"|".join(self._reshaping)
        if self._zero_is_no_result:
            yield rb"<~f\b"
        elif self._sheet.has_formulas:
            yield rb"<~f\b[^>]*+>(?:[^<]*+</~f>)?+(?!\s*<~v>[^<])"

    def _lost_value(self, named: dict[bytes, bytes], body: bytes) -> Cell | None:
        kind, stored = named.get(b"t", b"n"), self._value.search(body)
        value = (stored[1] or b"").strip() if stored else b""
        if formula := self._formula.search(body):
            has_result = value or (stored and kind == b"str") or kind == b"inlineStr"
            if not has_result or self._zero_is_no_result:
                return Uncalculated("=" + unescape(formula[1].decode()).strip().removeprefix("="))
        if kind == b"e":
            return ErrorValue(unescape(value.decode()) or "#N/A")
        if kind == b"n" and value and (code := self._reshaping.get(named.get(b"s", b""))):
            try:
                return FormattedNumber(float(value), code)
            except ValueError:
                return None
        return None


def _flagged_again(cell: Cell) -> Cell:
    if isinstance(cell, str) and cell.startswith(UNCALCULATED_PREFIX):
        return Uncalculated(cell.removeprefix(UNCALCULATED_PREFIX))
    return cell
