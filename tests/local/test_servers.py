import asyncio
import os
import signal
import stat

import asyncpg
import pytest
import redis
from arq import create_pool
from arq.connections import RedisSettings

from app.local.errors import LocalError
from app.local.servers import Postgres, Redis
from tests.support.site import wait_until


def fetch(url, query):
    async def run():
        connection = await asyncpg.connect(url)
        try:
            return await connection.fetchval(query)
        finally:
            await connection.close()

    return asyncio.run(run())


def awkward(parent):
    """Too long for a socket's path, and with characters that a URL or a shell would misread."""
    return parent / "my 数据 ?#'" / ("x" * 120)


@pytest.fixture(scope="module")
def own_postgres(tmp_path_factory):
    with Postgres(awkward(tmp_path_factory.mktemp("servers")), durable=False) as server:
        yield server


def test_postgres_knows_unicode_and_makes_databases(own_postgres):
    fetch(own_postgres.url, 'CREATE DATABASE "second one"')
    url = own_postgres.url_for("second one")
    assert fetch(url, "SELECT lower('É') || lower('Ж' COLLATE \"und-x-icu\")") == "éж"


def test_postgres_is_closed_to_other_users(own_postgres):
    assert fetch(own_postgres.url, "SHOW listen_addresses") == ""
    for directory in (own_postgres.sockets, own_postgres.directory):
        assert stat.S_IMODE(directory.stat().st_mode) == 0o700


def test_postgres_keeps_its_data_through_a_kill_and_a_stop(own_postgres):
    url = own_postgres.url
    fetch(url, "CREATE TABLE kept AS SELECT 7 AS number")
    fetch(url, "CHECKPOINT")
    os.kill(own_postgres.pid, signal.SIGKILL)
    own_postgres.start()
    assert fetch(url, "SELECT number FROM kept") == 7
    own_postgres.stop()
    with pytest.raises(OSError):
        fetch(url, "SELECT 1")
    own_postgres.start()
    assert fetch(url, "SELECT number FROM kept") == 7


def test_redis_url_suits_both_clients(tmp_path):
    async def write(url):
        pool = await create_pool(RedisSettings.from_dsn(url))
        await pool.set("bell", "rung")
        await pool.aclose()

    with Redis(awkward(tmp_path)) as server, redis.from_url(server.url) as client:
        asyncio.run(write(server.url))
        assert client.get("bell") == b"rung"
        assert client.config_get("port") == {"port": "0"}
    assert not server.sockets.exists()


def test_a_frozen_server_left_behind_is_replaced(tmp_path):
    abandoned = Redis(tmp_path)
    abandoned.start()
    os.kill(abandoned.pid, signal.SIGSTOP)
    with Redis(tmp_path) as server, redis.from_url(abandoned.url) as client:
        assert client.info()["process_id"] == server.pid != abandoned.pid
    assert not abandoned.running


def test_a_server_kept_running_comes_back_by_itself(tmp_path):
    with Redis(tmp_path).kept_running() as server:
        killed = server.pid
        os.kill(killed, signal.SIGKILL)
        wait_until(lambda: server.pid != killed and (server.sockets / "redis.sock").exists())
        assert server.running
    assert not server.running


def test_a_server_that_cannot_start_says_why(tmp_path):
    server = Postgres(tmp_path)
    server.cluster.mkdir()
    with pytest.raises(LocalError, match=r"(?s)did not start.*postgresql\.conf"):
        server.start()
