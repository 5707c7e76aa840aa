import asyncio

import pytest
from click.testing import CliRunner

from app.cli import main


@pytest.fixture
def run(site):
    def invoke(*arguments, input=None, fails=False):
        async def in_thread():
            return await asyncio.to_thread(CliRunner().invoke, main, arguments, input, site.environment)

        result = site.run(in_thread())
        assert result.exit_code == int(fails), result.output
        return result.output

    return invoke


def test_a_user_is_added_changed_and_listed(run, org):
    name = f"{org.name}-王芳"
    run("user", "add", name, "--role", "planner", "--role", "Approver", "--org", org.name)
    assert "already taken" in run("user", "add", name.upper(), "--role", "Sales", fails=True)
    assert run("user", "roles", name) == "Approver, Planner\n"
    assert run("user", "roles", name, "--role", "Sales") == "Sales\n"
    assert "10 to 200" in run("user", "password", name, input="short\n", fails=True)
    run("user", "password", name, input="long enough to keep\n")
    assert run("user", "link", name).startswith(f"{org.site.url}/login/link/")
    run("user", "disable", name)
    assert run("user", "list", "--org", org.name).split()[4:] == [name, org.name, "Sales", "disabled"]
    assert "is disabled" in run("user", "link", name, fails=True)
    run("user", "enable", name)
    assert "no user named" in run("user", "link", "nobody", fails=True)
    actions = ("USER_CREATED", "USER_ROLES_CHANGED", "PASSWORD_CHANGED", "USER_DISABLED", "USER_ENABLED")
    assert [len(org.audit(action)) for action in actions] == [1] * 5


def test_a_token_is_printed_alone_and_revoked_by_its_id(run, org):
    name = org.admin.user.name
    [token] = run("token", "create", name, "--label", "nightly").splitlines()
    assert token.startswith("wb_")
    listed = run("token", "list")
    assert token not in listed
    token_id = next(line.split()[0] for line in listed.splitlines() if line.endswith("nightly"))
    run("token", "revoke", token_id)
    assert "nightly" not in run("token", "list", name)
