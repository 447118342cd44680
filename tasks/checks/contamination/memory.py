"""Items that a model has memorised. These findings belong to the model, and are no flaw of the item.

The probes follow Golchin and Surdeanu's guided instruction and Deng et al.'s slot guessing.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from itemlint.config.models import ModelConfig
from itemlint.config.root import Config
from itemlint.finding import CODE, Finding
from itemlint.item import Item
from itemlint.tasks.checks.base import Check, Context, NotAskedFor, Outcome
from itemlint.tasks.checks.contamination.puzzles import Puzzle, choice_uses, halves, masked_choice
from itemlint.tasks.checks.prompts import prompt
from itemlint.tasks.llm.request import Answer, Caller, NoAnswer, Request, fingerprint

COMPLETION = "memory_completion"
MASKED_CHOICE = "memory_masked_choice"

# The share of the hidden words that must come back, in order. benchmarks/memorisation.py measures what it flags.
MEMORISED = 0.8
FEWEST_PAIRS = 10  # for the test of guided against unguided

_QUOTED = 200


async def run(context: Context) -> Outcome:
    if not context.config.contamination.probe:
        raise NotAskedFor("Name models in contamination.probe to test what they have memorised.")
    items = context.benchmark.items
    uses = choice_uses(items)
    findings: list[Finding] = []
    tests = []
    for model in _probed_models(context.config):
        probe = _Probe(model, context.benchmark.name, context.llm, uses)
        completions = await context.llm.each(items, probe.complete, f"{model.name}: completion")
        findings += completions + await context.llm.each(items, probe.unmask, f"{model.name}: masked choice")
        tests.append({"model": model.name, **_guidance_test(completions)})
    return Outcome(findings, {"guidance_tests": pl.DataFrame(tests)})


def _probed_models(config: Config) -> list[ModelConfig]:
    known: dict[str, ModelConfig] = {model.name: model for model in (*config.judges, *config.models)}
    return [known[name] for name in dict.fromkeys(config.contamination.probe)]


@dataclass(frozen=True)
class _Probe:
    model: ModelConfig
    benchmark: str
    llm: Caller
    uses: Counter[str]

    async def complete(self, item: Item) -> Finding:
        return await self._try(item, COMPLETION, halves(item), ("guided", "unguided"))

    async def unmask(self, item: Item) -> Finding:
        return await self._try(item, MASKED_CHOICE, masked_choice(item, self.uses), ("masked",))

    async def _try(self, item: Item, check_id: str, puzzle: Puzzle | None, ways: Sequence[str]) -> Finding:
        if puzzle is None:
            reason = "Too little of the item could be hidden to tell memory from a guess."
            return Finding(item.item_id, check_id, "unchecked", reason, model=self.model.name)
        prompts = [prompt(f"memory_{way}").replace("{benchmark}", self.benchmark) for way in ways]
        answers = [await self._ask(item, check_id, system, puzzle) for system in prompts]
        for answer in answers:
            if isinstance(answer, NoAnswer):
                return answer.finding(item.item_id, check_id, CODE)._replace(model=self.model.name)
        replies = [answer for answer in answers if isinstance(answer, Answer)]
        if not any(reply.value.strip() for reply in replies):
            reason = f"{self.model.name} gave no text. If it reasons first, raise its reasoning_tokens."
            return Finding(item.item_id, check_id, "unchecked", reason, model=self.model.name)
        overlaps = [round(puzzle.overlap(reply.value), 4) for reply in replies]
        score = max(overlaps)
        best = replies[overlaps.index(score)].value
        return Finding(
            item.item_id,
            check_id,
            "flagged" if score >= MEMORISED else "clear",
            f'{self.model.name} gave back {score:.0%} of the hidden words: "{" ".join(best.split())[:_QUOTED]}"',
            score,
            details={"hidden": puzzle.hidden.strip(), "reply": best, **dict(zip(ways, overlaps, strict=True))},
            model=self.model.name,
            fingerprint=fingerprint(self.model, prompts),
            request_hashes=tuple(reply.request_hash for reply in replies),
        )

    async def _ask(self, item: Item, check_id: str, system: str, puzzle: Puzzle) -> Answer[str] | NoAnswer:
        """The item is sent bare and last, where a base model goes on with it as a chat model does."""
        return await self.llm.ask(
            Request(
                self.model,
                check_id,
                item.item_id,
                system,
                puzzle.shown,
                str,
                puzzle.max_tokens,
                accept_truncated=True,
            )
        )


def _guidance_test(completions: Sequence[Finding]) -> dict[str, object]:
    """Wilcoxon's signed-rank test, one-sided: does naming the benchmark bring more of its text back?"""
    from scipy.stats import wilcoxon

    rows = [(found.details["guided"], found.details["unguided"]) for found in completions if found.details]
    pairs = pl.DataFrame(rows, {"guided": pl.Float64, "unguided": pl.Float64}, orient="row")
    gains = (pairs["guided"] - pairs["unguided"]).round(4).to_numpy()
    p_value = None
    if len(gains) >= FEWEST_PAIRS:
        p_value = float(wilcoxon(gains[gains != 0], alternative="greater").pvalue) if gains.any() else 1.0
    means = {f"{way}_overlap": pairs[way].mean() for way in pairs.columns}
    return {"n_completed": len(gains), **means, "p_value": p_value}


CHECK = Check("memory", "contamination", run, lambda _: (COMPLETION, MASKED_CHOICE), is_flaw=False)
