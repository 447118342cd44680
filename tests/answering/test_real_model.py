import pytest

from itemlint.config.root import Config
from itemlint.tasks.answering.answer import answer_benchmark
from tests.support import build
from tests.support.llm_server import with_engine
from tests.support.statistics import audited

CAPITALS = {
    "Norway": "Oslo",
    "Kenya": "Nairobi",
    "Peru": "Lima",
    "Japan": "Tokyo",
    "Egypt": "Cairo",
    "Spain": "Madrid",
    "Cuba": "Havana",
    "Greece": "Athens",
}


@pytest.mark.real_model
def test_a_small_model_goes_through_order_variants(ollama, tmp_path):
    cities = list(CAPITALS.values())
    items = [
        build.item(country, f"What is the capital of {country}?", cities[n // 4 * 4 :][:4], key=n % 4)
        for n, country in enumerate(CAPITALS)
    ]
    # One thread, since Ollama's threads wait for each other and stall on a busy machine.
    config = Config(
        models=[{**ollama, "max_tokens": 16, "params": {"num_thread": 1}}], variants={"orders": 3}, concurrency=1
    )
    bench = build.benchmark(items)
    bench = with_engine(lambda llm: answer_benchmark(bench, config, llm), bench, config, tmp_path)[0]
    row = audited(bench).table("variant_sensitivity").row(0, named=True)
    print(row, bench.warnings)
    assert (row["kind"], row["n_variants"], row["n"]) == ("order", 4, len(items))
    assert not bench.predictions["unparsed"].all()
