import re
from pathlib import Path

from msgspec.structs import fields

from app.core.settings import Settings

MANUAL = Path(__file__).parents[2] / "docs/operations.md"


def test_the_manual_lists_every_setting_with_its_default():
    listed = dict(re.findall(r"^\| `([A-Z_]+)` \|(.*?)\|", MANUAL.read_text(), re.MULTILINE))
    assert set(listed) == {field.encode_name for field in fields(Settings)}
    for field in fields(Settings):
        if isinstance(field.default, int | float | str) and field.default != "":
            assert listed[field.encode_name].strip().lower() == f"`{field.default}`".lower()
