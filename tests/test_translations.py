"""Every marked message has one Chinese translation with the same placeholders, and none is left over."""

import re
from collections import defaultdict
from pathlib import Path

import pytest
from babel.messages import extract, pofile

ROOT = Path(__file__).parent.parent
SOURCES = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
PLACEHOLDER = re.compile(r"\{\w+\}|%\(\w+\)s")


@pytest.fixture(scope="module")
def marked():
    options = {"**.html": {"trimmed": "true", "newstyle_gettext": "true", "silent": "false"}}
    return {
        (context, message if isinstance(message, str) else message[0])
        for package in ("app", "jobs")
        for _, _, message, _, context in extract.extract_from_dir(ROOT / package, SOURCES, options)
    }


@pytest.fixture(scope="module")
def translated():
    found = defaultdict(set)
    for path in (ROOT / "app/core/locale/zh-CN").glob("*.po"):
        with path.open("rb") as file:
            for message in pofile.read_po(file, locale="zh_CN", abort_invalid=True):
                if message.id:
                    pair = (message.id, message.string)
                    english, chinese = (part[0] for part in pair) if message.pluralizable else pair
                    found[message.context, english].add(chinese)
    return found


def test_every_message_is_translated(marked, translated):
    assert [message for message in marked if not any(translated.get(message, ()))] == []


def test_no_translation_is_left_over(marked, translated):
    assert set(translated) - marked == set()


def test_catalogues_agree(translated):
    assert {message: chinese for message, chinese in translated.items() if len(chinese) > 1} == {}


def test_translations_keep_their_placeholders(translated):
    assert [
        english
        for (_, english), choices in translated.items()
        for chinese in choices
        if set(PLACEHOLDER.findall(english)) != set(PLACEHOLDER.findall(chinese))
    ] == []
