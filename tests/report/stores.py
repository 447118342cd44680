"""Published stores for the report to read, and a visit to it."""

from contextlib import closing, contextmanager

from itemlint.config.root import Config
from itemlint.finding import Finding
from itemlint.home import Home
from itemlint.tasks.stats.compute import add_statistics
from tests.support import build
from tests.support.stores import quick_store

CONFIG = Config(statistics={"resamples": 400})

ITEMS = [build.item(f"q{number}", category=("even", "odd")[number % 2]) for number in range(100)]
LEAKED = range(40)
# The crammer knows the leaked items and few others, so it falls from first to last without them.
CRAMMED = {
    "crammer": "A" * 60 + "B" * 40,
    "scholar": "B" * 50 + "A" * 50,
    "student": "B" * 60 + "A" * 40,
    "novice": "C" * 70 + "A" * 30,
}


def said(check_id, items, flagged=(), status="clear", **rest):
    """A finding on every item: flagged at the given positions, else `status`."""
    return [
        Finding(item.item_id, check_id, "flagged", f"{check_id} saw {item.item_id}.", **rest)
        if position in flagged
        else Finding(
            item.item_id, check_id, status, None if status == "clear" else f"{check_id} is {status}.", **rest
        )
        for position, item in enumerate(items)
    ]


def audited(bench, findings=None, **tables):
    space = build.workspace(bench, findings, CONFIG)
    add_statistics(space, bench, CONFIG)
    space.add(tables)
    return space


def publish(root, *spaces, status="complete", message=None, config=CONFIG, **logs):
    home = Home(root)
    with quick_store(home, config, "audit") as store:
        for space in spaces:
            with closing(space):
                store.save(space)
        store.append(logs)
        store.publish(status, message)
    return home


@contextmanager
def visit(page, path):
    """Opens a report with no network. Fails if it asks for anything, logs anything, or throws."""
    trouble = []
    page.context.set_offline(True)
    page.on("request", lambda request: request.url.startswith(path.as_uri()) or trouble.append(request.url))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.goto(path.as_uri())
    yield
    assert trouble == []
