# The writing judge as BenchMarker (arXiv 2602.06221) runs it: a model decides all 19 rules, in a call for each.
# That takes 19 calls an item where the default takes one. Measure what it buys before you pay for it:
#
#   itemlint calibrate LABELS --config paper.yaml --judge MODEL
#   itemlint run paper.yaml --benchmark PATH --judge MODEL
#
# The prompts are itemlint's own, so the figures will not be the paper's.

writing:
  decided_by: judge
  rules_per_call: 1

# The paper also picks the best model for each rule. To do so, calibrate each candidate, and name the winners:
#
# judges:
#   - {name: usual, model: openai/gpt-4.1-mini}
#   - {name: careful, model: openai/gpt-4.1}
# writing:
#   decided_by: usual
#   rules_per_call: 1
#   rules:
#     single_best_answer: {decided_by: careful}
#     plausible_distractors: {decided_by: careful}
