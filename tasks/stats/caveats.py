"""What a reader must know before trusting the leaderboard."""

from itemlint.config.statistics import StatisticsConfig
from itemlint.tasks.stats.matrix import ScoreMatrix
from itemlint.tasks.warehouse.workspace import Workspace

_MOST_NAMES = 5


def caveats(workspace: Workspace, matrix: ScoreMatrix, config: StatisticsConfig) -> list[str]:
    found = (
        _left_out(workspace),
        _small_overlap(workspace, matrix, config.min_coverage)
        or _few_items(workspace, matrix, config.min_coverage),
        _unlike_setups(workspace),
        _thin_variants(workspace),
    )
    return [message for message in found if message]


def _listed(workspace: Workspace, sql: str) -> str:
    names = workspace.query(sql).to_series().to_list()
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more


def _left_out(workspace: Workspace) -> str:
    models = _listed(
        workspace,
        """
        select format('{} ({:t,} of {:t,} items)', model, n_answered, n_answered + n_missing)
        from model_coverage where not ranked order by model
        """,
    )
    return models and (
        f"Not ranked, for too few scored answers in the default variant: {models}. "
        "See model_coverage; a lower statistics.min_coverage admits thinner models."
    )


def _small_overlap(workspace: Workspace, matrix: ScoreMatrix, min_coverage: float) -> str:
    typical = workspace.query("select quantile_disc(n_answered, 0.5) from model_coverage where ranked").item()
    if typical is None or len(matrix.scores) >= max(1, min_coverage * typical):
        return ""
    return (
        f"The ranked models have {len(matrix.scores):,} items in common, though the typical one answered "
        f"{typical:,}, and rankings rest on the common ones. See model_coverage; raise statistics.min_coverage to "
        "leave out the models with gaps."
    )


def _few_items(workspace: Workspace, matrix: ScoreMatrix, min_coverage: float) -> str:
    """As after a run with a limit on the items, which leaves all models equally thin."""
    n_keyed = workspace.query("select count(answer) from items").item()
    if not matrix.models or len(matrix.scores) >= min_coverage * n_keyed:
        return ""
    return (
        f"Rankings and the fix ladder rest on {len(matrix.scores):,} of the {n_keyed:,} items that have a key, "
        "since the models did not answer the rest. See model_coverage."
    )


def _unlike_setups(workspace: Workspace) -> str:
    parts = _listed(
        workspace, "select distinct unnest(split(setup_differences, ', ')) from setup_pairs order by all"
    )
    return parts and (
        f"The ranked models were run under different setups ({parts}), so the ranking is not like for like. "
        "See like_for_like in leaderboard and model_comparisons."
    )


def _thin_variants(workspace: Workspace) -> str:
    runs = _listed(
        workspace,
        """
        select distinct format('{} under {}', model, variant)
        from predictions anti join variant_scores using (model, variant)
        where variant <> 'default' order by all
        """,
    )
    return runs and f"Left out of variant_scores, for too few answers to compare with another variant: {runs}."
