import pytest

from tests.support.ledger import Ledger


@pytest.fixture
def ledger(org):
    return Ledger(org)


@pytest.fixture
def line(ledger):
    return ledger.contract_line()
