import pytest

from tests.robots.fleet import add_master_data


@pytest.fixture
def admin(org):
    """An administrator whose organisation has the templates' example master data."""
    add_master_data(org)
    return org.admin
