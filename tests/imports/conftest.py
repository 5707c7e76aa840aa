from types import SimpleNamespace

import pytest

from app.importers.registry import IMPORTERS
from tests.imports.samples import SAMPLES


def prepared(org, type):
    SAMPLES[type].prepare(org)
    return SimpleNamespace(type=type, importer=IMPORTERS[type], sample=SAMPLES[type], org=org, user=org.admin)


@pytest.fixture(params=IMPORTERS)
def each(request, org):
    """Each importer in turn, in a new organisation that has what its rows refer to."""
    return prepared(org, request.param)


@pytest.fixture
def buyer(org):
    return prepared(org, "purchase-order").org.client("SupplyChain")
