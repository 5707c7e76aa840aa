import re
from pathlib import Path

import click

from app.cli import main

DOCS = Path(__file__).parents[2] / "docs"


def commands(group=main, prefix=""):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def test_the_manual_lists_every_command_and_no_other():
    table = (DOCS / "commands.md").read_text().partition("\n## ")[0]
    listed = set()
    for cell in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE):
        first, *others = re.findall(r"`([a-z-]+(?: [a-z]+)?)", cell)
        group = "".join(first.rpartition(" ")[:2])
        listed |= {first, *(group + name for name in others)}
    assert listed == dict(commands()).keys()


def test_the_manual_mentions_every_option():
    mentioned = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", "".join(map(Path.read_text, DOCS.glob("*.md")))))
    options = [(name, each) for name, command in commands() for each in command.params]
    assert [
        (name, each.opts)
        for name, each in options
        if isinstance(each, click.Option) and not mentioned & set(each.opts)
    ] == []
