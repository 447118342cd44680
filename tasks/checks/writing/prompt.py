"""What a writing judge is sent, and how its reply is read."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from itemlint.config.models import ModelConfig
from itemlint.config.writing import Rule
from itemlint.item import Item
from itemlint.tasks.checks.prompts import as_data, lettered, object_schema, prompt
from itemlint.tasks.llm.request import Request, fingerprint

PURPOSE = "writing"

# A rule's examples double its text. With all 19 rules they would add about 900 tokens to every call.
MAX_RULES_WITH_EXAMPLES = 5
MAX_REASON_CHARACTERS = 160
REPLY_TOKENS_PER_RULE = 80

# The reason comes first, so that the verdict is written after it.
_VERDICT_SCHEMA = object_schema(
    reason={"type": "string", "maxLength": MAX_REASON_CHARACTERS},
    verdict={"type": "string", "enum": ["pass", "fail"]},
)


class Verdict(NamedTuple):
    fails: bool
    reason: str


@dataclass(frozen=True)
class Prompt:
    """One judge and the rules that it is asked about together."""

    judge: ModelConfig
    rules: Mapping[str, Rule]

    def request(self, item: Item) -> Request[dict[str, Verdict]]:
        return Request(
            model=self.judge,
            purpose=PURPOSE,
            item_id=item.item_id,
            system=self._system,
            user=self._show(item),
            parse=self._parse,
            max_tokens=REPLY_TOKENS_PER_RULE * (len(self.rules) + 1),
            schema=self._schema,
        )

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.judge, self._system, self._schema)

    @cached_property
    def _system(self) -> str:
        with_examples = len(self.rules) <= MAX_RULES_WITH_EXAMPLES
        lines = [_describe(rule_id, rule, with_examples) for rule_id, rule in self.rules.items()]
        return prompt(PURPOSE).format(rules="\n".join(lines))

    @cached_property
    def _schema(self) -> dict[str, Any]:
        verdicts = {rule_id: {"$ref": "#/$defs/v"} for rule_id in self.rules}
        return object_schema(**verdicts) | {"$defs": {"v": _VERDICT_SCHEMA}}

    def _show(self, item: Item) -> str:
        shown: dict[str, object] = {"passage": item.passage} if item.passage else {}
        shown["stem"] = item.question
        if item.choices:
            shown["choices"] = lettered(item, range(len(item.choices)))
        if any(rule.needs == "key" for rule in self.rules.values()):
            shown["key"] = item.answer
        return as_data(**shown)

    def _parse(self, reply: Any) -> dict[str, Verdict]:
        if not isinstance(reply, dict):
            raise ValueError("expected a JSON object with a verdict per rule")
        return {rule_id: _verdict(rule_id, reply.get(rule_id)) for rule_id in self.rules}


def rules_of(request: Request[Any]) -> list[str]:
    """The ids of the rules that a `Prompt`'s request covers."""
    return list((request.schema or {})["properties"])


def _describe(rule_id: str, rule: Rule, with_examples: bool) -> str:
    text = f"{rule_id}: fails if {rule.fails_when}"
    if rule.passes_when:
        text += f"; passes if {rule.passes_when}"
    if with_examples:
        text += "".join(f"\n  An item that {verdict}: {example}" for verdict, example in rule.examples.items())
    return text


def _verdict(rule_id: str, entry: Any) -> Verdict:
    if not isinstance(entry, dict):
        raise ValueError(f"no verdict on {rule_id}")
    verdict, reason = str(entry.get("verdict")).strip().lower(), entry.get("reason")
    if verdict not in ("pass", "fail") or not isinstance(reason, str):
        raise ValueError(f"expected a reason and a verdict of pass or fail on {rule_id}")
    return Verdict(verdict == "fail", reason.strip())
