"""The report in a real browser, with no network."""

import re

import polars as pl
import pytest
from playwright.sync_api import expect

from itemlint.finding import Finding
from itemlint.tasks.report.build import build_report
from tests.report.stores import CRAMMED, ITEMS, LEAKED, audited, publish, said, visit
from tests.support import build

TYPED = [
    '</script><img src=x onerror="document.title=1">',
    "<!-- <script> <b>bold</b> &amp; &lt;",
    "[red]warm[/red] **bold** {{ 7 * 7 }} ${1} \\u003c",
    "=1+1",
    "  two spaces,\ta tab and\na line 😀 مرحبا ",
    "__proto__",
]
NAME = "<i>\"&'</i> #?=%41"


def odd_benchmark():
    items = [build.item(text, text, TYPED, category=text, passage=text) for text in TYPED]
    items.append(build.item("open", "Say\u202e it\x00", (), None, reference=TYPED[1]))
    found = [
        Finding(text, "odd", "flagged", text, source=f"judge:{text}", details={text: text, "nan": float("nan")})
        for text in TYPED
    ]
    reply = pl.when(pl.col("item_id") == "open").then(pl.lit(TYPED[0])).otherwise("prediction")
    answers = build.predictions(items, dict.fromkeys(TYPED[:3], "A" * 7)).with_columns(prediction=reply)
    bench = build.benchmark(items, NAME, predictions=answers, warnings=TYPED)
    return audited(bench, {"shortcut": found})


def leaky_benchmark():
    findings = {
        "contamination": said("corpus", ITEMS, LEAKED),
        "duplicate": said("twin", ITEMS, [98, 99]),
        "shortcut": said("guess", ITEMS, status="unchecked"),
        "label_error": [Finding("q50", "doubt", "flagged", "Most chose B.", suggested_answer="B")],
    }
    return audited(build.benchmark(ITEMS, "leaky", CRAMMED), findings)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    return build_report(publish(home, odd_benchmark(), leaky_benchmark(), status="incomplete", message=TYPED[0]))


@pytest.fixture
def report(path, page):
    with visit(page, path):
        yield page


def choose(report, **filters):
    for name, value in filters.items():
        report.locator(f"#filters [name={name}]").select_option(value)


def open_first(report):
    report.locator(".item > summary").first.click()
    return report.locator(".item[open]")


def test_text_shows_as_typed_and_makes_no_element(report):
    choose(report, benchmark=NAME)
    for text in TYPED:
        choose(report, category=text)
        item = open_first(report)
        assert item.locator(".choice .typed").all_inner_texts() == TYPED
        for part in (".stem", ".passage", ".finding > p"):
            assert item.locator(part).first.inner_text() == text
    assert report.locator("main img, main script, main b:text('bold'), main i:not(:empty)").count() == 0
    assert report.title() == "Audit of 2 benchmarks · itemlint"
    expect(report.locator("header .alert li")).to_have_text(TYPED[0])
    expect(report.locator("#warnings")).to_contain_text(TYPED[2])
    expect(report.locator(".board .name").first).to_have_text(min(TYPED[:3]))


def test_a_reply_is_text_and_hidden_characters_are_spelled_out(report):
    report.get_by_label("Search").fill("open")
    item = open_first(report)
    assert item.locator(".stem").inner_text() == "Say\\u202e it\\u0000"
    assert item.locator(".camps dt .typed").inner_text() == TYPED[0]


def test_the_policy_stops_markup_even_if_it_got_in(path, page):
    page.goto(path.as_uri())
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>in</b>'")
    broken = path.with_name("broken.html")
    broken.write_text(
        path.read_text("utf-8").replace("<main>", f"<main>{TYPED[0]}<script>document.title=2</script>"), "utf-8"
    )
    page.goto(broken.as_uri())
    assert page.title().startswith("Audit of")


@pytest.mark.parametrize(
    ("filters", "count"),
    [
        ({"benchmark": "leaky"}, "1–25 of 100 items"),
        ({"flaw": "duplicate"}, "2 items"),
        ({"check": "corpus", "category": "odd"}, "20 items"),
        ({"benchmark": "leaky", "flaw": "none"}, "1–25 of 57 items"),
        ({"flaw": "unknown"}, "1 item"),
    ],
)
def test_filters_narrow_the_list_and_survive_a_reload(report, filters, count):
    choose(report, **filters)
    expect(report.locator("#matches")).to_have_text(count)
    report.reload()
    expect(report.locator("#matches")).to_have_text(count)


@pytest.mark.parametrize(
    ("search", "count"), [("SAMPLE q9", 11), ('"q9 sample"', 0), ("most chose", 1), ("=1+1", 6), (".*", 0)]
)
def test_search_takes_words_literally(report, search, count):
    report.get_by_label("Search").fill(search)
    expect(report.locator(".item")).to_have_count(count)


def test_an_unchecked_flaw_is_not_offered_as_having_no_items(report):
    choose(report, benchmark="leaky", flaw="shortcut")
    expect(report.locator("#found")).to_contain_text("not checked")


def test_an_item_shows_its_key_the_answers_and_the_evidence(report):
    choose(report, check="doubt")
    item = open_first(report)
    rows = [re.sub(r"\s+", "", row) for row in item.locator(".choice").all_inner_texts()]
    assert rows == ["AredKey2", "BgreenSuggestedkey1", "Cblue1", "Dblack"]
    item.get_by_text("Which model gave which answer").click()
    expect(item.locator(".camps dd").first).to_have_text("crammer scholar")
    item.get_by_text("1 check did not run").click()
    expect(item.get_by_text("guess is unchecked.")).to_be_visible()


def test_a_heat_map_cell_leads_to_its_items_and_back(report):
    report.locator("#checks tr", has_text="odd").get_by_role("link").click()
    expect(report.locator("#matches")).to_have_text("6 items")
    expect(report.locator("#filters [name=benchmark]")).to_have_value(NAME)
    expect(report.locator("#filters")).to_be_in_viewport()
    report.go_back()
    expect(report.locator("#checks")).to_be_in_viewport()


def test_the_keyboard_searches_moves_opens_and_turns_pages(report):
    report.keyboard.press("/")
    report.keyboard.type("sample")
    report.get_by_role("button", name="Next").first.press("Enter")
    expect(report.locator("#matches")).to_have_text("26–50 of 100 items")
    report.keyboard.press("ArrowDown")
    report.keyboard.press("Enter")
    expect(report.locator(".item").nth(1).locator(".choice")).to_have_count(4)


def test_the_rank_chart_follows_the_chosen_benchmark_and_flaw(report):
    report.locator("#ranking select").select_option("leaky")
    expect(report.locator("#ladder [data-benchmark]:visible h3")).to_have_text("leaky")
    panel = report.locator("#ranking [data-benchmark=leaky]")
    panel.get_by_label("Contamination").check()
    expect(panel.locator(".moves.significant:visible .name")).to_have_text(
        ["scholar", "student", "novice", "crammer"]
    )
    panel.get_by_label("Duplicate").check()
    expect(panel.locator(".moves.chance:visible .name").first).to_have_text("crammer")


def test_a_narrow_window_needs_no_sideways_scrolling(report):
    report.set_viewport_size({"width": 340, "height": 700})
    open_first(report)
    assert report.evaluate("document.documentElement.scrollWidth") == 340
