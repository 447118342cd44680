# The Great Expectations suite that each batch of items must meet. A row that fails goes to `rejected_rows`
# with the reason under `meta`. The columns are the measures in tasks/ingest/validation.py.
# `itemlint preview` applies the same bounds without the library, so only this type of expectation may be used.
name: items
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: question_chars, min_value: 1}
    meta: {reason: the question is empty}
  - type: expect_column_values_to_be_between
    kwargs: {column: item_chars, max_value: 1000000}
    meta: {reason: "the item is longer than the limit of 1,000,000 characters"}
  - type: expect_column_values_to_be_between
    kwargs: {column: n_choices, min_value: 2}
    meta: {reason: a multiple-choice item needs at least two choices}
  - type: expect_column_values_to_be_between
    kwargs: {column: n_choices, max_value: 500}
    meta: {reason: the item has more than the limit of 500 choices}
  - type: expect_column_values_to_be_between
    kwargs: {column: choice_chars, min_value: 1}
    meta: {reason: every choice is empty}
