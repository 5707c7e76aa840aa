"""One value of a JSON request."""

import pytest

from app.core.errors import Refusal
from app.fields import Boolean, Code, Conventions, Date, Number, convert_one

QUANTITY = Number("reportedQuantity", "Reported quantity", minimum=0)


def refusal_of(field, raw):
    with pytest.raises(Refusal) as raised:
        convert_one(field, raw, Conventions())
    return raised.value


@pytest.mark.parametrize(
    ("field", "raw", "value"),
    [
        (QUANTITY, "1.250", "1.25"),
        (QUANTITY, 1.234, "1.234"),
        (QUANTITY, 12, "12"),
        (QUANTITY, None, None),
        (Code("code", "Code"), 6222021234567890123, "6222021234567890123"),
        (Boolean("frozen", "Frozen"), False, False),
    ],
)
def test_values(field, raw, value):
    assert convert_one(field, raw, Conventions()) == value


def test_a_refusal_names_the_field_in_either_language():
    refusal = refusal_of(QUANTITY, -1)
    assert (refusal.status, refusal.code, refusal.params["field"]) == (
        400,
        "IMPORT_TYPE_MISMATCH",
        QUANTITY.name,
    )
    assert refusal.describe("en-US").startswith(
        "The value of reportedQuantity cannot be used: -1 is too small"
    )
    assert refusal.describe("zh-CN").startswith("“reportedQuantity”的值无法使用：-1 太小")


def test_a_required_value_cannot_be_cleared():
    assert refusal_of(Code("code", "Code", required=True), " ").code == "IMPORT_REQUIRED_MISSING"


def test_nothing_is_assumed():
    assert "send the exact value" in refusal_of(Date("day", "Day"), 46085).describe()
