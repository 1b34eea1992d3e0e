import pytest
from click.testing import CliRunner

from nemoclaw.main import main


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A machine with no agent and no answers."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("NEMOCLAW_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def nemoclaw():
    def run(*arguments, **options):
        return CliRunner().invoke(main, arguments, prog_name="nemoclaw", catch_exceptions=False, **options)

    return run
