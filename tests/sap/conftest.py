import pytest

from tests.sap.simulated import running_simulator


@pytest.fixture(scope="session")
def simulator():
    with running_simulator() as sap:
        yield sap


@pytest.fixture
def sap(simulator):
    simulator.control("reset")
    yield simulator
    simulator.control("release")
