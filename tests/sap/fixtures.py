"""Shared with the browser tests, through the top conftest."""

from contextlib import closing

import pytest

from tests.sap.plant import Plant
from tests.sap.simulated import running_simulator
from tests.support.site import Site


@pytest.fixture(scope="session")
def simulator():
    with running_simulator() as sap:
        yield sap


@pytest.fixture
def sap(simulator):
    simulator.control("reset")
    yield simulator
    simulator.control("release")


@pytest.fixture(scope="session")
def sap_site(simulator, databases, redis, tmp_path_factory):
    """Its lookup timer is an hour, so that it never adds to what a test counts."""
    settings = simulator.settings | {"stale_seconds": 3600}
    with closing(Site(databases.migrated(), redis.url, tmp_path_factory.mktemp("sap"), **settings)) as site:
        site.start_worker()
        site.start_web()
        yield site


@pytest.fixture
def plant(sap_site, sap):
    return Plant(sap_site, sap)
