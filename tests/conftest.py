import os
import sys
import tempfile
from pathlib import Path

import pytest

from itemlint.home import Home  # importing the package switches the libraries' telemetry off

# Dozens of processes import the same large libraries. Compiling those anew in each would double the run's time.
sys.dont_write_bytecode = False
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# Prefect reads these when it is first imported. No test may meet the developer's own server or profile.
_PREFECT_HOME = tempfile.TemporaryDirectory(prefix="itemlint-tests-")
for _name in [name for name in os.environ if name.startswith(("PREFECT_API", "ITEMLINT_"))]:
    del os.environ[_name]
os.environ |= {"PREFECT_HOME": _PREFECT_HOME.name, "PREFECT_PROFILES_PATH": f"{_PREFECT_HOME.name}/profiles.toml"}

pytest_plugins = [f"tests.support.{name}" for name in ("browser", "llm_server", "ollama", "flows")]

SHARED_DATA = Path(__file__).parent.parent.parent / "shared" / "data"


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("operations", "flows", "cli"))
    items.sort(key=lambda item: item.path.name != "test_serve.py")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real benchmarks. It is no part of the project, so tests that need it skip without it."""
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return SHARED_DATA


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")
