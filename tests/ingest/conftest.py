import csv
import io
import json

import pytest

from itemlint.config.benchmark import BenchmarkConfig
from itemlint.home import Home
from itemlint.tasks.ingest.items import read_items
from itemlint.tasks.ingest.load import load_benchmark
from itemlint.tasks.ingest.validation import check_bounds


@pytest.fixture
def write(tmp_path):
    """Saves bytes or text as they are, a list of rows as CSV, a list of dicts as JSON Lines, and a dict as JSON."""

    def save(name, content):
        if isinstance(content, dict):
            content = json.dumps(content, indent=1)
        elif isinstance(content, list) and isinstance(content[0], dict):
            content = "".join(json.dumps(row) + "\n" for row in content)
        elif isinstance(content, list):
            csv.writer(text := io.StringIO()).writerows(content)
            content = text.getvalue()
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return save


@pytest.fixture
def read(tmp_path):
    return lambda path, **settings: read_items(BenchmarkConfig(path=str(path), **settings), Home(tmp_path / "home"))


@pytest.fixture
def load(tmp_path):
    """`load_benchmark` without the import of Great Expectations."""

    def run(path=None, **settings):
        config = BenchmarkConfig(name="bench", path=path and str(path), **settings)
        return load_benchmark(config, Home(tmp_path / "home"), validate=check_bounds)

    return run
