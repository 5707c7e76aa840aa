import stat
import zipfile

import pytest
from click.testing import CliRunner

from app.cli import main
from app.local.instance import SECRET_KEY, Instance
from app.local.servers import Postgres
from tests.local.test_servers import fetch


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def stored_name(instance):
    with Postgres(instance.database, durable=False) as postgres:
        return fetch(postgres.url, "SELECT name FROM supplier")


def contents(directory):
    return {path: path.stat().st_mtime_ns for path in directory.rglob("*") if path.name != "instance.lock"}


@pytest.fixture(scope="module", autouse=True)
def own_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        for name in ("DATABASE_URL", SECRET_KEY):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    instance = Instance(tmp_path_factory.mktemp("original data"))
    with Postgres(instance.database, durable=False) as postgres:
        fetch(postgres.url, "CREATE TABLE supplier AS SELECT '苏州精密' AS name")
    return instance


@pytest.fixture(scope="module")
def archive(original, tmp_path_factory):
    path = tmp_path_factory.mktemp("backups") / "monday.zip"
    assert run("backup", path, "--data-dir", original.directory).exit_code == 0
    return path


def test_a_backup_is_private_and_leaves_nothing_beside_it(archive):
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600
    assert list(archive.parent.iterdir()) == [archive]


def test_restore_replaces_data_only_when_told_and_keeps_the_old(original, archive, tmp_path):
    target = Instance(tmp_path)
    old_secret = target.secrets()[SECRET_KEY]

    refused = run("restore", archive, "--data-dir", tmp_path)
    assert (refused.exit_code, "--replace" in refused.output) == (1, True)
    assert target.secrets()[SECRET_KEY] == old_secret

    assert run("restore", archive, "--data-dir", tmp_path, "--replace").exit_code == 0
    assert stored_name(target) == "苏州精密"
    assert target.secrets() == original.secrets()
    [kept] = tmp_path.glob("replaced-*/secrets.json")
    assert old_secret in kept.read_text()


def cut_short(data, _path):
    return data[: len(data) // 2]


def one_byte_changed(data, _path):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path.read_bytes()


def another_zip(_data, path):
    return zipped(path, {"notes.txt": "hello"})


def no_secret(_data, path):
    return zipped(path, {"secrets.json": "{}", "database.dump": ""})


def not_a_dump(_data, path):
    return zipped(path, {"secrets.json": f'{{"{SECRET_KEY}": "x"}}', "database.dump": "not a dump"})


@pytest.mark.parametrize("damage", [cut_short, one_byte_changed, another_zip, no_secret, not_a_dump])
def test_a_damaged_archive_changes_nothing(original, archive, tmp_path, damage):
    damaged = tmp_path / "damaged.zip"
    damaged.write_bytes(damage(archive.read_bytes(), damaged))
    before = contents(original.directory)

    result = run("restore", damaged, "--data-dir", original.directory, "--replace")

    assert (result.exit_code, "othing was changed" in result.output) == (1, True)
    assert contents(original.directory) == before


def test_restore_refuses_a_directory_in_use(original, archive):
    with original.claim():
        result = run("restore", archive, "--data-dir", original.directory, "--replace")
    assert (result.exit_code, "already running" in result.output) == (1, True)


def test_an_empty_directory_is_not_backed_up(tmp_path):
    result = run("backup", tmp_path / "backup.zip", "--data-dir", tmp_path / "mistyped")
    assert (result.exit_code, "no data" in result.output) == (1, True)
    assert list(tmp_path.iterdir()) == []


def test_another_database_is_not_mistaken_for_the_instance(monkeypatch, tmp_path):
    monkeypatch.setenv("DATABASE_URL", Postgres(tmp_path).url)
    result = run("backup", tmp_path / "backup.zip")
    assert (result.exit_code, "pg_dump" in result.output) == (1, True)
