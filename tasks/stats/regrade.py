"""The ranked models' scores under the two fixes that change grades: the normalized grader and corrected keys."""

import numpy as np
import polars as pl

from itemlint.config.benchmark import Grader
from itemlint.tasks.grading.grade import grade_answers
from itemlint.tasks.stats.matrix import Floats, ScoreMatrix
from itemlint.tasks.warehouse.workspace import Workspace

NORMALIZED = "normalized"
CORRECTED = "corrected"

# Only people's keys: one drawn from the models' answers would grade them against themselves.
_CORRECTIONS = """
select item_id, first(suggested_answer order by check_id <> family, check_id) as corrected
from findings
join items using (item_id)
where source = 'human' and family = 'label_error' and suggested_answer is distinct from answer
    and suggested_answer is not null
group by item_id
"""

_ANSWERS = f"""
with corrections as ({_CORRECTIONS})

select item_id, model, prediction, unparsed, score, len(choices) = 0 as open_ended, answer, corrected
from predictions
join items using (item_id)
left join corrections using (item_id)
semi join ranked_scores using (item_id, model)
where variant = 'default' and score is not null and (len(choices) = 0 or corrected is not null)
order by item_id, model, epoch
"""


def regrade(workspace: Workspace, matrix: ScoreMatrix, grader: Grader) -> dict[frozenset[str], Floats]:
    """The score matrix under each set of the two fixes. NaN where an answer cannot be graded against a new key."""
    answers = workspace.query(_ANSWERS)
    has_new_key = pl.col("corrected").is_not_null()
    corrected = answers.filter(has_new_key).with_columns(answer="corrected")
    corrected = corrected.with_columns(score=_scores(workspace, corrected, grader))
    if n_lost := corrected.filter(pl.col("score").is_null())["item_id"].n_unique():
        workspace.warn(
            f"{n_lost} items with a corrected key have predictions that hold a score and no answer, so the fix "
            "ladder drops them where it corrects keys. Give the models' answers to have them graded again."
        )
    both = pl.concat([answers.filter(~has_new_key), corrected])
    return {
        frozenset(): matrix.scores,
        frozenset({CORRECTED}): _overlay(matrix, corrected),
        frozenset({NORMALIZED}): _overlay(matrix, _forgiven(workspace, answers)),
        frozenset({NORMALIZED, CORRECTED}): _overlay(matrix, _forgiven(workspace, both)),
    }


def corrected_items(workspace: Workspace) -> list[str]:
    return workspace.query(_CORRECTIONS)["item_id"].to_list()


def _scores(workspace: Workspace, answers: pl.DataFrame, grader: Grader) -> pl.Series:
    """Against `answer`. NULL where only a score was logged."""
    graded, warnings = grade_answers(
        answers.with_columns(prediction=pl.when("open_ended").then("prediction")), grader
    )
    workspace.warn(*warnings)
    by_letter = (pl.col("prediction") == pl.col("answer")).cast(pl.Float64)
    score = pl.when("unparsed").then(0.0).when("open_ended").then(graded).otherwise(by_letter)
    return answers.select(score).to_series()


def _forgiven(workspace: Workspace, answers: pl.DataFrame) -> pl.DataFrame:
    """The normalized grader only adds credit, so that it cannot undo a grader that accepts more."""
    accepted = _scores(workspace, answers, "normalized") == 1
    return answers.with_columns(score=pl.when(accepted & pl.col("open_ended")).then(1.0).otherwise("score"))


def _overlay(matrix: ScoreMatrix, answers: pl.DataFrame) -> Floats:
    if answers.is_empty():
        return matrix.scores
    cells = answers.group_by("item_id", "model").agg(pl.col("score").fill_null(np.nan).mean())
    rows = cells["item_id"].replace_strict(matrix.item_ids, np.arange(len(matrix.item_ids)))
    columns = cells["model"].replace_strict(matrix.models, np.arange(len(matrix.models)))
    scores = matrix.scores.copy()
    scores[rows.to_numpy(), columns.to_numpy()] = cells["score"].to_numpy()
    return scores
