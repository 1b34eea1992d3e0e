import pytest

from tests.unit.blueprint.samples import FILES, write_files


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """The blueprint cache of this test alone. No proxy of the developer's comes between it and its servers."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return tmp_path / "cache/nemoclaw/blueprints"


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path / "site", FILES)
