"""Items whose file names one key in one column and another in a second."""

from itemlint.finding import Finding
from itemlint.tasks.checks.base import Check, Context, Outcome

CHECK_ID = "key_conflict"


def run(context: Context) -> Outcome:
    return Outcome(
        [
            Finding(item.item_id, CHECK_ID, "flagged" if item.key_conflict else "clear", item.key_conflict)
            for item in context.benchmark.items
            if item.key_conflict or item.answer is not None
        ]
    )


CHECK = Check(CHECK_ID, "label_error", run)
