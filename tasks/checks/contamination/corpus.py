"""Items found in a training corpus. The scan itself runs once for all benchmarks: see tasks/corpus/."""

from itemlint.tasks.checks.base import Check, Context, NotAskedFor, Outcome


def run(context: Context) -> Outcome:
    if not context.corpus_findings:
        raise NotAskedFor("Give --corpus PATH to look for the items in training text.")
    return Outcome(context.corpus_findings)


CHECK = Check("corpus", "contamination", run)
