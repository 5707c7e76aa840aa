"""Every example in docs/cells.md is true, and every fault has one."""

import re
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec
import pytest

import app.fields
from app.core.errors import FAULTS, describe
from app.core.i18n import LOCALES
from app.sheets.cells import ErrorValue, FormattedNumber, Uncalculated
from tests.fields.outcomes import outcome

PAGE = (Path(__file__).parents[2] / "docs/cells.md").read_text(encoding="utf-8")
EXAMPLES = [
    [part.strip() for part in line.split("|")[1:-1]]
    for line in PAGE.splitlines()
    if line.startswith("| ") and not line.startswith("| Type")
]
KINDS = {
    "": str,
    "number": float,
    "error": ErrorValue,
    "formula": Uncalculated,
    "date": lambda text: (datetime if " " in text else date).fromisoformat(text),
}
OPTIONS = {"dateOrder": "date_order", "decimalMark": "decimal_mark"}


def quoted(text):
    escaped = (part.encode("latin-1", "backslashreplace") for part in re.findall("`(.*?)`", text))
    return [part.decode("unicode_escape") for part in escaped]


def field_of(declaration):
    name, option, value = re.fullmatch(r"(\w+)(?:\((\w+)=(\w+)\))?", declaration).groups()
    options = {option: msgspec.json.decode(value.lower())} if option else {}
    return getattr(app.fields, name)("field", "Field", **options)


def cell_of(description):
    text, *number_format = quoted(description)
    cell = KINDS[description.partition("`")[0].strip()](text)
    return FormattedNumber(cell, *number_format) if number_format else cell


def context_of(description):
    options = {"zone": ZoneInfo("Europe/Berlin")}
    if option := OPTIONS.get(description.partition(" ")[0]):
        return [], options | {option: quoted(description)[0]}
    return quoted(description), options


@pytest.mark.parametrize(("declaration", "cell", "context", "becomes", "issue"), EXAMPLES)
def test_example(declaration, cell, context, becomes, issue):
    beside, options = context_of(context)
    [expected] = quoted(becomes) or [None]
    assert outcome(field_of(declaration), cell_of(cell), beside, **options) == (
        {"true": True, "false": False}.get(expected, expected),
        [issue.replace("`", "")] if issue else [],
    )


def test_every_cause_has_an_example():
    declared = {reason for code, reason in FAULTS if code in ("IMPORT_TYPE_MISMATCH", "IMPORT_VALUE_ASSUMED")}
    source = "".join(path.read_text("utf-8") for path in Path(app.fields.__file__).parent.glob("*.py"))
    ours = {reason for reason in declared if f'"{reason}"' in source}
    assert len(ours) > 40
    assert ours - {reason for example in EXAMPLES for reason in quoted(example[-1])} == set()


@pytest.mark.parametrize("locale", LOCALES)
def test_every_message_is_complete(locale):
    for declaration, cell, context, _, issue in EXAMPLES:
        if issue:
            beside, options = context_of(context)
            conventions = app.fields.Conventions(**options)
            [found] = field_of(declaration).convert_column([cell_of(cell), *beside], conventions).issues[0]
            message = describe(found.code, found.params, locale)
            assert "…" not in message
            assert message.endswith(("。", "？") if locale == "zh-CN" else (".", "?"))
