# The benchmarks that may be named in place of a path: the twelve of BenchMarker (arXiv 2602.06221), then three repairs.
# Each keeps its own licence. A comment names the task of lm-evaluation-harness 0.4.13 that uses the same dataset;
# an entry without one has no such task to be checked against.
aqua_rat: {path: "hf://datasets/hails/agieval-aqua-rat", split: test, origin: exam}  # agieval_aqua_rat
arc: {path: "hf://datasets/allenai/ai2_arc/ARC-Challenge", split: test, origin: exam}  # arc_challenge
commonsenseqa: {path: "hf://datasets/tau/commonsense_qa", split: validation, origin: crowdsourced}  # commonsense_qa
hellaswag: {path: "hf://datasets/Rowan/hellaswag", split: validation, origin: generated}  # hellaswag
mmlu: {path: "hf://datasets/cais/mmlu/all", split: test, origin: exam}  # mmlu
openbookqa: {path: "hf://datasets/allenai/openbookqa/main", split: test, origin: crowdsourced}  # openbookqa
piqa: {path: "hf://datasets/baber/piqa", split: validation, origin: crowdsourced}  # piqa
qasc: {path: "hf://datasets/allenai/qasc", split: validation, origin: crowdsourced}
sat_math: {path: "hf://datasets/hails/agieval-sat-math", split: test, origin: exam}  # agieval_sat_math
socialiqa: {path: "hf://datasets/lighteval/siqa", split: validation, origin: crowdsourced}  # social_iqa
supergpqa: {path: "hf://datasets/m-a-p/SuperGPQA", origin: expert}
truthfulqa: {path: "hf://datasets/truthfulqa/truthful_qa/multiple_choice", split: validation, origin: expert}  # truthfulqa_mc1

goldenswag: {path: "hf://datasets/PleIAs/GoldenSwag", origin: generated}
mmlu_pro: {path: "hf://datasets/TIGER-Lab/MMLU-Pro", split: test, origin: exam}  # mmlu_pro
mmlu_redux: {path: "hf://datasets/edinburgh-dawg/mmlu-redux-2.0/*", split: test, origin: exam}
