import stat
from contextlib import contextmanager

import click
import pytest

from app.cli.connection import connect
from app.cli.environment import load_settings
from app.local.instance import ADDRESS, DATA_DIR, SECRET_KEY, TOKEN, Instance


@pytest.fixture(autouse=True)
def no_settings(machine, monkeypatch):
    monkeypatch.setattr("os.environ", machine.environment)


@contextmanager
def announced(directory):
    instance = Instance(directory)
    with instance.claim():
        urls = {"DATABASE_URL": f"postgresql:///{directory.name}", "REDIS_URL": "unix:///own"}
        instance.announce(urls | instance.secrets() | {ADDRESS: "http://127.0.0.1:1", TOKEN: "wb_own"})
        yield instance


def test_the_running_instance_is_found_and_its_secret_is_private(tmp_path, monkeypatch):
    monkeypatch.setenv("REDIS_URL", "unix:///another-program")
    monkeypatch.setenv("WEIGHBRIDGE_WORKER_JOBS", "9")
    with announced(tmp_path / "one") as instance:
        with announced(tmp_path / "stopped-since"):
            pass
        settings = load_settings()
        secret = instance.secrets()[SECRET_KEY]
        holders = [path for path in instance.directory.rglob("*.json") if secret in path.read_text()]
        assert [stat.S_IMODE(path.stat().st_mode) for path in holders] == [0o600, 0o600]
    assert (settings.database_url, settings.redis_url) == ("postgresql:///one", "unix:///own")
    assert (settings.secret_key, settings.worker_jobs) == (secret, 9)


def test_between_two_running_instances_nothing_is_guessed(tmp_path, monkeypatch):
    with announced(tmp_path / "one"), announced(tmp_path / "two"):
        with pytest.raises(click.ClickException, match=DATA_DIR):
            load_settings()
        monkeypatch.setenv(DATA_DIR, str(tmp_path / "one"))
        assert load_settings().database_url == "postgresql:///one"


def test_with_no_instance_the_way_out_is_named():
    with pytest.raises(click.ClickException, match=r"weighbridge up.*DATABASE_URL"):
        load_settings()


def test_a_database_url_borrows_nothing_from_the_instance(tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgresql:///production")
    with announced(tmp_path / "one"), pytest.raises(click.ClickException, match=SECRET_KEY):
        load_settings()


def test_the_instances_token_is_not_offered_to_another_server(tmp_path, monkeypatch):
    monkeypatch.setenv("WEIGHBRIDGE_URL", "http://127.0.0.1:2")
    with announced(tmp_path / "one"), pytest.raises(click.ClickException, match=TOKEN), connect(False):
        pass
