"""Against stand-ins for apt-get, sudo and brew that only write down how they were called."""

import os
import shutil

import pytest

from app.local.errors import LocalError
from app.local.packages import Package, ensure_installed

TOOL = Package("Tool", lambda: shutil.which("tool"), "tool-deb", "tool-formula")


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    directory, calls = tmp_path / "bin", tmp_path / "calls"
    directory.mkdir()
    for needed in ("env", "ln"):
        (directory / needed).symlink_to(shutil.which(needed))
    calls.touch()
    monkeypatch.setenv("PATH", str(directory))

    def add(name, script):
        (directory / name).write_text(f'#!/bin/sh\necho {name} "$@" >> "{calls}"\n{script}\n')
        (directory / name).chmod(0o755)

    add("sudo", 'exec "$@"')
    add.installs = f'[ "$1" = install ] && ln -s env "{directory}/tool"'
    add.calls = lambda: [line for line in calls.read_text().splitlines() if not line.startswith("sudo")]
    add.used_sudo = lambda: "sudo" in calls.read_text()
    return add


def test_apt_installs_what_is_missing_once_though_its_update_fails(stand_ins):
    stand_ins("apt-get", stand_ins.installs)
    ensure_installed([TOOL], ask=False)
    ensure_installed([TOOL], ask=False)
    update, install = stand_ins.calls()
    assert update.startswith("apt-get update")
    assert {"install", "--no-install-recommends", "tool-deb"} < set(install.split())
    assert stand_ins.used_sudo() == (os.geteuid() != 0)


def test_homebrew_is_used_where_there_is_no_apt(stand_ins):
    stand_ins("brew", stand_ins.installs)
    ensure_installed([TOOL], ask=False)
    assert (stand_ins.calls(), stand_ins.used_sudo()) == (["brew install tool-formula"], False)


def test_with_nobody_to_ask_the_commands_are_only_shown(stand_ins, capsys):
    stand_ins("apt-get", stand_ins.installs)
    with pytest.raises(LocalError, match="Run them"):
        ensure_installed([TOOL], ask=True)
    assert "tool-deb" in capsys.readouterr().out
    assert stand_ins.calls() == []


def test_a_failed_installation_is_reported(stand_ins):
    stand_ins("apt-get", "exit 100")
    with pytest.raises(LocalError, match="Could not install Tool"):
        ensure_installed([TOOL], ask=False)
