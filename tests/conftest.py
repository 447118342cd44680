from pathlib import Path

import pytest

import itemlint  # noqa: F401  (switches the libraries' telemetry off before a test imports one)

pytest_plugins = [f"tests.support.{name}" for name in ("browser", "llm_server", "ollama")]

SHARED_DATA = Path(__file__).parent.parent.parent / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real benchmarks. It is no part of the project, so tests that need it skip without it."""
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return SHARED_DATA
