"""Decides the config's gates. Whatever is not known counts against a gate."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl

from itemlint.config.gates import GateConfig
from itemlint.config.root import Config
from itemlint.finding import FAMILIES
from itemlint.tasks.warehouse.store import Store

log = logging.getLogger(__name__)

_FLAW = """
with checks as (
    select sum(n_error + n_deferred) as n_cut_short, min(unchecked_reason) as hint
    from check_rates
    where benchmark = $1 and $2 in (family, 'any')
        and check_id in (select check_id from findings where benchmark = $1 and is_flaw)
)

select flaw_rates.n_items, n_items_rejected, n_checked, n_flagged, coalesce(n_cut_short, 0) > 0, hint,
    if(n_checks_run < n_checks, format(' ({} of its {} checks ran)', n_checks_run, n_checks), '')
from flaw_rates join benchmarks using (benchmark), checks
where benchmark = $1 and flaw = $2
"""

# A check about models has a row for each, and each must pass. Its row without a model only fills the gaps.
_CHECK = """
select n_items, n_items_rejected, n_checked, n_flagged, n_error + n_deferred > 0, unchecked_reason,
    coalesce(' for ' || model, '')
from check_rates join benchmarks using (benchmark)
where benchmark = $1 and check_id = $2
qualify model is not null or count(model) over () = 0
order by model
"""


class Measure(NamedTuple):
    n_items: int
    n_rejected: int
    n_checked: int
    n_flagged: int
    cut_short: bool
    hint: str | None
    remark: str


class Verdict(NamedTuple):
    passed: bool
    reason: str
    n_checked: int | None = None
    n_flagged: int | None = None


def check_gates(store: Store, config: Config, audited: Sequence[str]) -> list[str]:
    """Fills `gate_results`, and returns a message for each failure. `audited` finished their audit in this run."""
    names = [benchmark.name for benchmark in config.benchmarks]
    rows: list[dict[str, Any]] = []
    for gate in config.gates:
        gated = [name for name in names if name in gate.benchmarks or not gate.benchmarks]
        if not gated:
            log.warning("The gate on %s holds for none of this run's benchmarks.", gate.flaw or gate.check)
        for name in gated:
            verdict = _decide(store, config, gate, name) if name in audited else Verdict(False, "its audit failed.")
            word = "passed" if verdict.passed else "failed"
            rows.append(
                gate.model_dump(include={"flaw", "max_rate", "max_count"})
                | {"benchmark": name, "check_id": gate.check, "passed": verdict.passed}
                | {"n_checked": verdict.n_checked, "n_flagged": verdict.n_flagged}
                | {"message": f"{name} {word} the gate on {gate.flaw or gate.check}: {verdict.reason}"}
            )
    if rows:
        store.append({"gate_results": pl.DataFrame(rows, infer_schema_length=None)})
    return [row["message"] for row in rows if not row["passed"]]


def _decide(store: Store, config: Config, gate: GateConfig, benchmark: str) -> Verdict:
    measures = store.query(_FLAW if gate.flaw else _CHECK, benchmark, gate.flaw or gate.check)
    verdicts = [_against(gate, Measure(*row)) for row in measures.iter_rows()]
    verdict = min(verdicts, key=lambda verdict: verdict.passed, default=Verdict(False, "no such check ran.", 0, 0))
    if not verdict.passed and gate.flaw in FAMILIES and gate.flaw not in config.checks and verdict.n_checked:
        return verdict._replace(reason=f"only people's labels were counted. Add {gate.flaw} to --checks.")
    return _over_families(store, config, benchmark, verdict) if gate.flaw == "any" and verdict.passed else verdict


def _over_families(store: Store, config: Config, benchmark: str, passed: Verdict) -> Verdict:
    """`any` counts an item as checked once a single family has, so its own coverage hides the others' gaps."""
    rates = store.query("select flaw, n_checked from flaw_rates where benchmark = ?", benchmark)
    n_checked = dict(rates.iter_rows())
    if missing := [family for family in config.checks if not n_checked[family]]:
        reason = f"{' and '.join(missing)} went unchecked. Set that up, or leave it out of `checks`."
        return passed._replace(passed=False, reason=reason)
    thin = [
        f"{family} was checked on {n_checked[family]:,}"
        for family in config.checks
        if n_checked[family] < n_checked["any"]
    ]
    remark = f" Of the {n_checked['any']:,} items, {' and '.join(thin)}." if thin else ""
    return passed._replace(reason=passed.reason + remark)


def _against(gate: GateConfig, measure: Measure) -> Verdict:
    n_items, n_rejected, n_checked, n_flagged, cut_short, hint, remark = measure
    rate = n_flagged / max(n_checked, 1)
    found = f"{n_flagged:,} of {n_checked:,} items ({rate:.2%}) are flagged{remark}"
    passed = False
    if cut_short:
        reason = f"checks failed or were put off{remark}. Run again, with no sample, until the audit is complete."
    elif not n_checked:
        reason = f"it was not checked. {hint or ''}".strip()
    elif gate.max_rate is not None and rate > gate.max_rate:
        reason = f"{found}, and the limit is {gate.max_rate * 100:g}%."
    elif gate.max_count is not None and n_flagged > gate.max_count:
        reason = f"{found}, and the limit is {gate.max_count:,}."
    elif n_checked / n_items < gate.min_coverage:
        reason = f"only {n_checked:,} of {n_items:,} items were checked. If that is as meant, lower `min_coverage`."
    elif n_checked / (n_items + n_rejected) < gate.min_coverage:
        reason = f"{n_rejected:,} of its rows could not be read, and so not checked. See rejected_rows."
    else:
        passed, reason = True, f"{found}."
    return Verdict(passed, reason, n_checked, n_flagged)
