import pytest
from click.testing import CliRunner

from app.cli import main


@pytest.fixture
def weighbridge(site, org, tmp_path, monkeypatch):
    """Runs a client command in this process, as an administrator of the shared site."""
    monkeypatch.chdir(tmp_path)
    defaults = {"WEIGHBRIDGE_URL": site.url, "WEIGHBRIDGE_TOKEN": org.admin.token, "LC_ALL": "C.UTF-8"}

    def run(*arguments, **environment):
        arguments = [str(argument) for argument in arguments]
        return CliRunner().invoke(main, arguments, env=defaults | environment, catch_exceptions=False)

    return run
