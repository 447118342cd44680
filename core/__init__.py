"""itemlint: a nightly audit of multiple-choice LLM benchmarks."""

import gc
import os

# The libraries read these while they are imported, and every itemlint module is imported after this one.
for _name, _value in {
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
    "LITELLM_OFFLINE_MODE": "true",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
}.items():
    os.environ.setdefault(_name, _value)

# At Python's default, the collector walks those imports' objects, and the calls in flight, again and again.
gc.set_threshold(max(gc.get_threshold()[0], 50_000))
