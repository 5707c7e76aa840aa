"""A personal value appears in no mask and no issue."""

import msgspec
import pytest

from app.fields import Code, Country, Date, Email, Number, Phone, Text
from tests.fields.outcomes import only_issue, outcome


def personal(kind):
    return kind("field", "Field", personal=True)


@pytest.mark.parametrize(
    ("kind", "value", "mask"),
    [
        (Email, "sales@example.com", "s******@example.com"),
        (Email, "li@example.com", "******@example.com"),
        (Email, "call me @ 5550 0100", "******"),
        (Phone, "+86 21 5550 0100", "******0100"),
        (Phone, "55500100", "******"),
        (Code, "91310000MA1FL0000X", "91******0X"),
        (Code, "12345678", "******"),
        (Text, "张三", "******"),
        (Text, "The arm stalls under load", "T******"),
        (Date, "2026-03-04", "******"),
        (Number, "12", "******"),
    ],
)
def test_a_mask_hides_the_value_and_cannot_be_uploaded(kind, value, mask):
    assert personal(kind).mask(value) == mask
    assert outcome(personal(kind), mask) == (None, ["error masked"])


def test_a_blank_stays_blank():
    assert personal(Text).mask(None) is None


@pytest.mark.parametrize(
    ("kind", "value"), [(Text, "5* service, ****** price"), (Code, "A*1"), (Text, "****")]
)
def test_an_asterisk_is_not_a_mask(kind, value):
    assert outcome(personal(kind), value) == (value, [])


def test_only_personal_fields_refuse_masks():
    assert outcome(Text("note", "Note"), "T******") == ("T******", [])


@pytest.mark.parametrize(
    ("kind", "cell", "secret"),
    [
        (Date, "03/04/1987", "1987"),
        (Number, "77 acres", "acres"),
        (Number, 77.123456, "77"),
        (Country, "Germny", "DE"),
        (Code, "77–77", "77"),
        (Email, "Private <x@example.com>", "rivate"),
    ],
)
def test_an_issue_holds_nothing_of_the_value(kind, cell, secret):
    issue = only_issue(personal(kind), cell)
    assert secret not in msgspec.json.encode(issue.params).decode()
    assert "******" in issue.params["value"]
