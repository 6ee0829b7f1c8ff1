import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["SDL_VIDEODRIVER"] = "dummy"

settings.register_profile(
    "quick",
    max_examples=30,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference traces and third-party data, which sits beside the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    """Stands in for the user's folder of settings."""
    folder = tmp_path_factory.mktemp("settings")
    monkeypatch.setattr("typer.get_app_dir", lambda name: str(folder))
    return folder


@pytest.fixture(scope="session", autouse=True)
def _no_real_data_cache(tmp_path_factory):
    """Fixtures that outlive a test do not see the user's cache either."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HCAI_DATA", str(tmp_path_factory.mktemp("no-data")))
        yield


@pytest.fixture(autouse=True)
def data_cache(tmp_path_factory, monkeypatch):
    """Stands in for the user's cache of public data sets, in subprocesses too."""
    folder = tmp_path_factory.mktemp("data")
    monkeypatch.setenv("HCAI_DATA", str(folder))
    return folder


@pytest.fixture
def hcai(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, and returns what it printed. A failure raises SystemExit."""
    from hcai_bench.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["hcai", *map(str, arguments)])
        try:
            main()
        except SystemExit as exit:
            if exit.code:
                raise
        return capsys.readouterr().out

    return run
