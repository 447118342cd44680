# The audit that `itemlint run` does with no arguments. It needs no key and no network.
#
# Everything here is made up for the example. The items are model-written, with flaws planted: wrong keys,
# repeats, bad writing, and twelve science items that the corpus leaks. The six "models" do not exist: their
# answers were drawn at random, and made-up-crammer was given the leaked items.

benchmarks:
  - path: science.jsonl
    predictions: science_predictions.csv
    origin: generated
  - path: everyday.jsonl
    predictions: everyday_predictions.csv
    origin: generated

contamination:
  corpus: corpus

# To have a model judge the rules that code cannot, set its key in the environment and name it:
# judges:
#   - model: openai/gpt-4.1-mini

schedule:
  cron: "0 2 * * *"
  timezone: UTC
